#include <cuda_bf16.h>

struct __align__(16) Wide { __nv_bfloat16 v[8]; };
struct __align__(8) Narrow { signed char v[8]; };

extern "C" __global__ void swiglu_quantise(
    int packs, const Wide* __restrict__ input, Narrow* __restrict__ output, float* __restrict__ scales) {
    int row = blockIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x, at = row * packs + column;
    Wide gates = input[2 * row * packs + column], values = input[(2 * row + 1) * packs + column];
    float products[8], greatest = 1e-10f;
#pragma unroll
    for (int k = 0; k < 8; k++) {
        float gate = __bfloat162float(gates.v[k]);
        products[k] = gate / (1 + expf(-gate)) * __bfloat162float(values.v[k]);
        greatest = fmaxf(greatest, fabsf(products[k]));
    }
    for (int d = 16; d > 0; d >>= 1) greatest = fmaxf(greatest, __shfl_xor_sync(~0u, greatest, d));
    float inverse = 127 / greatest;
    Narrow result;
#pragma unroll
    for (int k = 0; k < 8; k++) result.v[k] = roundf(products[k] * inverse);
    output[at] = result;
    if (threadIdx.x % 32 == 0) scales[at / 32] = greatest / 127;
}
