#include <cuda_fp16.h>
#include <cuda_fp8.h>

struct __align__(16) Weights { __nv_fp8x2_e4m3 v[8]; };
struct __align__(16) Halves { __half2 v[8]; };

extern "C" __global__ void __launch_bounds__(256, 4) fp8_gemv(
    const Weights* __restrict__ weights, const float* __restrict__ scales, const Halves* __restrict__ x,
    __half* __restrict__ y, unsigned packs) {
    unsigned row = (blockIdx.x * blockDim.x + threadIdx.x) / 16, lane = threadIdx.x % 16;
    float total = 0;
#pragma unroll 2
    for (unsigned k = lane; k < packs; k += 16) {
        unsigned at = row * packs + k;
        Weights own = weights[at];
        Halves values = x[k];
        float sum = 0;
#pragma unroll
        for (int j = 0; j < 8; j++) {
            float2 w = float2(own.v[j]), v = __half22float2(values.v[j]);
            sum += w.x * v.x;
            sum += w.y * v.y;
        }
        total += scales[at / 8] * sum;
    }
    for (int d = 8; d > 0; d >>= 1) total += __shfl_xor_sync(~0u, total, d, 16);
    if (lane == 0) y[row] = __float2half(total);
}
