#include <cuda_fp16.h>

struct __align__(16) Channels { __half2 v[4]; };

extern "C" __global__ void depthwise_conv(
    unsigned side, unsigned groups, const Channels* __restrict__ input, const Channels* __restrict__ filters,
    const Channels* __restrict__ bias, Channels* __restrict__ output, unsigned n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    unsigned group = i % groups, pixel = i / groups, x = pixel % side, y = pixel / side % side, image = pixel / side / side;
    Channels own = bias[group];
    float2 sums[4];
    for (int c = 0; c < 4; c++) sums[c] = __half22float2(own.v[c]);
#pragma unroll
    for (int tap = 0; tap < 9; tap++) {
        unsigned u = x + tap % 3 - 1, v = y + tap / 3 - 1;
        if (u >= side || v >= side) continue;
        Channels values = input[((image * side + v) * side + u) * groups + group], weights = filters[tap * groups + group];
        for (int c = 0; c < 4; c++) {
            float2 a = __half22float2(values.v[c]), w = __half22float2(weights.v[c]);
            sums[c].x += a.x * w.x, sums[c].y += a.y * w.y;
        }
    }
    for (int c = 0; c < 4; c++) own.v[c] = __floats2half2_rn(fminf(fmaxf(sums[c].x, 0), 6), fminf(fmaxf(sums[c].y, 0), 6));
    output[i] = own;
}
