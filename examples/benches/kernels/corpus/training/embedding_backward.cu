#include <cuda_bf16.h>

extern "C" __global__ void embedding_backward(
    int width, int padding, const int* __restrict__ tokens, const __nv_bfloat16* __restrict__ grads,
    __nv_bfloat16* table) {
    int token = tokens[blockIdx.x];
    if (token == padding) return;
    const __nv_bfloat16* from = grads + (size_t)blockIdx.x * width;
    __nv_bfloat16* to = table + (size_t)token * width;
    for (int column = threadIdx.x; column < width; column += 256) atomicAdd(&to[column], from[column]);
}
