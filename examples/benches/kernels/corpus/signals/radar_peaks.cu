constexpr int GUARD = 2, TRAINING = 16, REACH = GUARD + TRAINING;

extern "C" __global__ void __launch_bounds__(256) radar_peaks(
    int cells, float threshold, const float2* __restrict__ echoes, float* __restrict__ peaks, unsigned* __restrict__ counts) {
    __shared__ float power[256 + 2 * REACH];
    int row = blockIdx.y, first = blockIdx.x * 256, t = threadIdx.x;
    for (int k = t; k < 256 + 2 * REACH; k += 256) {
        float2 echo = echoes[row * cells + (first + k + cells - REACH) % cells];
        power[k] = echo.x * echo.x + echo.y * echo.y;
    }
    __syncthreads();
    float before = 0, after = 0, own = power[t + REACH];
    for (int k = 0; k < TRAINING; k++) before += power[t + k], after += power[t + REACH + GUARD + 1 + k];
    float noise = fmaxf(before, after) / TRAINING;
    bool is_target = own > threshold * noise;
    for (int k = -GUARD; k <= GUARD; k++) is_target = is_target && power[t + REACH + k] <= own;
    peaks[row * cells + first + t] = is_target ? 10 * log10f(own / noise) : 0;
    int found = __syncthreads_count(is_target);
    if (t == 0 && found > 0) atomicAdd(&counts[row], found);
}
