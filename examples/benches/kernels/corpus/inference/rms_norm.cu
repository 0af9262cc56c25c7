#include <cuda_bf16.h>

struct __align__(16) Pack { __nv_bfloat162 v[4]; };

__device__ float warp_sum(float v) {
    for (int d = 16; d > 0; d >>= 1) v += __shfl_xor_sync(~0u, v, d);
    return v;
}

extern "C" __global__ void rms_norm(
    const Pack* __restrict__ x, const Pack* __restrict__ residual, const Pack* __restrict__ weight,
    float epsilon, Pack* __restrict__ out, int packs) {
    __shared__ float partial[8];
    int row = blockIdx.x * packs, lane = threadIdx.x % 32;
    float squares = 0;
    for (int i = threadIdx.x; i < packs; i += 256) {
        Pack a = x[row + i], b = residual[row + i];
#pragma unroll
        for (int k = 0; k < 4; k++) {
            float2 v = __bfloat1622float2(__hadd2(a.v[k], b.v[k]));
            squares += v.x * v.x + v.y * v.y;
        }
    }
    squares = warp_sum(squares);
    if (lane == 0) partial[threadIdx.x / 32] = squares;
    __syncthreads();
    float scale = rsqrtf(warp_sum(lane < 8 ? partial[lane] : 0) / (packs * 8) + epsilon);
    for (int i = threadIdx.x; i < packs; i += 256) {
        Pack a = x[row + i], b = residual[row + i], w = weight[i];
#pragma unroll
        for (int k = 0; k < 4; k++) {
            float2 v = __bfloat1622float2(__hadd2(a.v[k], b.v[k]));
            a.v[k] = __hmul2(__floats2bfloat162_rn(v.x * scale, v.y * scale), w.v[k]);
        }
        out[row + i] = a;
    }
}
