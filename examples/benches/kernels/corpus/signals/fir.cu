constexpr int BLOCK = 256, MOST_TAPS = 128;

extern "C" __global__ void fir(
    const float* __restrict__ taps, const float* __restrict__ signal, float* __restrict__ filtered, int count,
    int n) {
    __shared__ float weights[MOST_TAPS], tile[BLOCK + MOST_TAPS];
    int t = threadIdx.x, start = blockIdx.x * BLOCK;
    if (t < count) weights[t] = taps[t];
    for (int k = t; k < BLOCK + count - 1; k += BLOCK) tile[k] = start + k < n ? signal[start + k] : 0;
    __syncthreads();
    if (start + t >= n) return;
    float sum = 0;
    for (int k = 0; k < count; k++) sum += tile[t + k] * weights[k];
    filtered[start + t] = sum;
}
