#include <cuda_fp16.h>

struct __align__(16) Kept { __half v[8]; };

extern "C" __global__ void __launch_bounds__(256) sparse_gemv(
    const Kept* __restrict__ weights, const unsigned short* __restrict__ places, const float* __restrict__ x,
    float* __restrict__ y, int rows, int columns) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32, groups = columns / 16;
    if (row >= rows) return;
    float sum = 0;
    for (int group = lane; group < groups; group += 32) {
        Kept kept = weights[row * groups + group];
        unsigned bits = places[row * groups + group];
        for (int k = 0; k < 8; k++) sum += __half2float(kept.v[k]) * x[group * 16 + k / 2 * 4 + (bits >> 2 * k & 3)];
    }
    for (int d = 16; d > 0; d >>= 1) sum += __shfl_xor_sync(~0u, sum, d);
    if (lane == 0) y[row] = sum;
}
