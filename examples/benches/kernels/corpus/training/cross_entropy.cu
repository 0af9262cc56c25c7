#include <cfloat>
#include <cuda_fp16.h>

extern "C" __global__ void cross_entropy(
    int classes, const __half* __restrict__ logits, const int* __restrict__ labels,
    float* __restrict__ losses, __half* __restrict__ grads, int rows) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (row >= rows) return;
    int label = labels[row];
    logits += (size_t)row * classes;
    grads += (size_t)row * classes;
    float top = -FLT_MAX, sum = 0;
    for (int c = lane; c < classes; c += 32) {
        float x = __half2float(logits[c]);
        if (x > top) sum *= expf(top - x), top = x;
        sum += expf(x - top);
    }
    for (int d = 16; d > 0; d >>= 1) {
        float other_top = __shfl_xor_sync(~0u, top, d), other_sum = __shfl_xor_sync(~0u, sum, d);
        float next = fmaxf(top, other_top);
        sum = sum * expf(top - next) + other_sum * expf(other_top - next);
        top = next;
    }
    float log_total = top + logf(sum);
    if (lane == 0) losses[row] = log_total - __half2float(logits[label]);
    for (int c = lane; c < classes; c += 32)
        grads[c] = __float2half(expf(__half2float(logits[c]) - log_total) - (c == label ? 1.f : 0.f));
}
