#include <cfloat>

struct Bounds { float low[3], high[3]; };

extern "C" __global__ void meshlet_bounds(
    const unsigned* __restrict__ starts, const unsigned* __restrict__ indices,
    const float* __restrict__ vertices, Bounds* __restrict__ boxes, float4* __restrict__ spheres) {
    unsigned meshlet = (blockIdx.x * blockDim.x + threadIdx.x) / 16, lane = threadIdx.x % 16;
    unsigned first = starts[meshlet] + lane, end = starts[meshlet + 1];
    Bounds b = {{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}};
    for (unsigned at = first; at < end; at += 16) {
        const float* p = vertices + 3 * indices[at];
        for (int axis = 0; axis < 3; axis++) b.low[axis] = fminf(b.low[axis], p[axis]), b.high[axis] = fmaxf(b.high[axis], p[axis]);
    }
    for (int d = 8; d > 0; d >>= 1)
        for (int axis = 0; axis < 3; axis++) {
            b.low[axis] = fminf(b.low[axis], __shfl_xor_sync(~0u, b.low[axis], d, 16));
            b.high[axis] = fmaxf(b.high[axis], __shfl_xor_sync(~0u, b.high[axis], d, 16));
        }
    float x = 0.5f * (b.low[0] + b.high[0]), y = 0.5f * (b.low[1] + b.high[1]), z = 0.5f * (b.low[2] + b.high[2]), square = 0;
    for (unsigned at = first; at < end; at += 16) {
        const float* p = vertices + 3 * indices[at];
        square = fmaxf(square, (p[0] - x) * (p[0] - x) + (p[1] - y) * (p[1] - y) + (p[2] - z) * (p[2] - z));
    }
    for (int d = 8; d > 0; d >>= 1) square = fmaxf(square, __shfl_xor_sync(~0u, square, d, 16));
    if (lane == 0) {
        boxes[meshlet] = b;
        spheres[meshlet] = {x, y, z, sqrtf(square)};
    }
}
