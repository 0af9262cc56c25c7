#include <cuda_fp16.h>

constexpr int PAGE = 16;

struct __align__(8) Half4 { __half2 low, high; };

__device__ float4 widen(Half4 h) {
    float2 low = __half22float2(h.low), high = __half22float2(h.high);
    return {low.x, low.y, high.x, high.y};
}

extern "C" __global__ void paged_attention(
    int most_pages, const int* __restrict__ lengths, const int* __restrict__ page_table,
    const Half4* __restrict__ queries, const Half4* __restrict__ keys, const Half4* __restrict__ values,
    Half4* __restrict__ out) {
    const float SCALE = 0.088388346f;
    int sequence = blockIdx.x, t = threadIdx.x, length = lengths[sequence];
    float4 q = widen(queries[sequence * 128 + t]), mixed = {0, 0, 0, 0};
    q = {q.x * SCALE, q.y * SCALE, q.z * SCALE, q.w * SCALE};
    float top = -INFINITY, total = 0;
    for (int number = 0; number * PAGE < length; number++) {
        int page = page_table[sequence * most_pages + number], slots = min(PAGE, length - number * PAGE);
        for (int slot = 0; slot < slots; slot++) {
            int at = (page * PAGE + slot) * 128 + t;
            float4 k = widen(keys[at]);
            float score = k.x * q.x + k.y * q.y + k.z * q.z + k.w * q.w;
            for (int d = 16; d > 0; d >>= 1) score += __shfl_xor_sync(~0u, score, d);
            float next = fmaxf(top, score), fade = expf(top - next), weight = expf(score - next);
            float4 v = widen(values[at]);
            mixed = {weight * v.x + mixed.x * fade, weight * v.y + mixed.y * fade,
                     weight * v.z + mixed.z * fade, weight * v.w + mixed.w * fade};
            total = total * fade + weight;
            top = next;
        }
    }
    out[sequence * 128 + t] = {__floats2half2_rn(mixed.x / total, mixed.y / total),
                               __floats2half2_rn(mixed.z / total, mixed.w / total)};
}
