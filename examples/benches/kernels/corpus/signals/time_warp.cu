constexpr int LANES = 16, EACH = 4;

extern "C" __global__ void time_warp(
    int length, const float* __restrict__ query, const float* __restrict__ series,
    float* __restrict__ distances) {
    int which = (blockIdx.x * blockDim.x + threadIdx.x) / LANES, lane = threadIdx.x % LANES;
    const float* samples = series + (size_t)which * length;
    float own[EACH], costs[EACH], corner = lane == 0 ? 0 : INFINITY;
    for (int k = 0; k < EACH; k++) own[k] = query[lane * EACH + k], costs[k] = INFINITY;
    for (int step = 0; step < length + LANES - 1; step++) {
        float passed = __shfl_up_sync(~0u, costs[EACH - 1], 1, LANES);
        int at = step - lane;
        if (at >= 0 && at < length) {
            float sample = samples[at], above = lane == 0 ? INFINITY : passed, diagonal = corner;
            corner = above;
#pragma unroll
            for (int k = 0; k < EACH; k++) {
                float gap = sample - own[k];
                above = gap * gap + fminf(fminf(above, diagonal), costs[k]);
                diagonal = costs[k];
                costs[k] = above;
            }
        }
    }
    if (lane == LANES - 1) distances[which] = sqrtf(costs[EACH - 1]);
}
