#include <cuda_fp16.h>

struct __align__(16) Activations { int low[4], high[4]; };

extern "C" __global__ void q4_gemv(
    const uint4* __restrict__ weights, const __half* __restrict__ scales, const Activations* __restrict__ x,
    const float2* __restrict__ x_scales, float* __restrict__ y, int rows, int groups) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (row >= rows) return;
    float total = 0;
    for (int g = lane; g < groups; g += 32) {
        int at = row * groups + g, sum = 0;
        uint4 packed = weights[at];
        unsigned w[4] = {packed.x, packed.y, packed.z, packed.w};
        Activations a = x[g];
#pragma unroll
        for (int k = 0; k < 4; k++) {
            sum = __dp4a((int)(w[k] & 0x0f0f0f0f), a.low[k], sum);
            sum = __dp4a((int)(w[k] >> 4 & 0x0f0f0f0f), a.high[k], sum);
        }
        float2 s = x_scales[g];
        total += __half2float(scales[at]) * (s.x * sum - 8 * s.y);
    }
    for (int d = 16; d > 0; d >>= 1) total += __shfl_xor_sync(~0u, total, d);
    if (lane == 0) y[row] = total;
}
