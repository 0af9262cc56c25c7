#include <cuda_fp16.h>

struct __align__(16) Half8 { __half2 pairs[4]; };

extern "C" __global__ void rope(
    unsigned heads, unsigned head_dim, const unsigned* __restrict__ positions,
    const float2* __restrict__ angles, Half8* __restrict__ q, unsigned n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    unsigned per_head = head_dim / 8, token = i / (heads * per_head), part = i % per_head;
    const float2* turns = angles + positions[token] * (head_dim / 2) + part * 4;
    Half8 values = q[i];
#pragma unroll
    for (int k = 0; k < 4; k++) {
        float2 v = __half22float2(values.pairs[k]), turn = turns[k];
        values.pairs[k] = __floats2half2_rn(v.x * turn.x - v.y * turn.y, v.x * turn.y + v.y * turn.x);
    }
    q[i] = values;
}
