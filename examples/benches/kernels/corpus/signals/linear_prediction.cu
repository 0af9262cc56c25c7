constexpr int FRAME = 320, ORDER = 12;

extern "C" __global__ void __launch_bounds__(128) linear_prediction(
    const short* __restrict__ samples, float* __restrict__ predictors, int frames) {
    int index = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (index >= frames) return;
    const short* frame = samples + index * FRAME;
    float lags[ORDER + 1] = {};
    for (int at = lane; at < FRAME; at += 32)
        for (int k = 0; k <= ORDER; k++)
            if (at + k < FRAME) lags[k] += float(frame[at]) * frame[at + k];
#pragma unroll
    for (int k = 0; k <= ORDER; k++)
        for (int d = 16; d > 0; d >>= 1) lags[k] += __shfl_xor_sync(~0u, lags[k], d);
    if (lane != 0) return;
    float taps[ORDER], old[ORDER], error = lags[0];
#pragma unroll
    for (int m = 0; m < ORDER; m++) {
        float rest = lags[m + 1];
        for (int k = 0; k < m; k++) rest -= taps[k] * lags[m - k], old[k] = taps[k];
        float reflection = rest / error;
        for (int k = 0; k < m; k++) taps[k] -= reflection * old[m - 1 - k];
        taps[m] = reflection, error *= 1 - reflection * reflection;
    }
    for (int k = 0; k < ORDER; k++) predictors[index * ORDER + k] = taps[k];
}
