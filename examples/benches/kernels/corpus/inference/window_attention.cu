#include <cuda_fp16.h>

constexpr int SIDE = 7, TOKENS = SIDE * SIDE, WIDTH = 32;
struct __align__(16) Head { __half v[WIDTH]; };

extern "C" __global__ void __launch_bounds__(64) window_attention(
    const float* __restrict__ bias, const Head* __restrict__ queries, const Head* __restrict__ keys,
    const Head* __restrict__ values, Head* __restrict__ out) {
    __shared__ float near_keys[TOKENS][WIDTH], near_values[TOKENS][WIDTH];
    int first = blockIdx.x * TOKENS, t = threadIdx.x;
    for (int i = t; i < TOKENS * WIDTH; i += 64) {
        int token = i / WIDTH, k = i % WIDTH;
        near_keys[token][k] = __half2float(keys[first + token].v[k]);
        near_values[token][k] = __half2float(values[first + token].v[k]);
    }
    __syncthreads();
    if (t >= TOKENS) return;
    Head own = queries[first + t];
    float query[WIDTH], sum[WIDTH] = {}, top = -INFINITY, total = 0;
    for (int k = 0; k < WIDTH; k++) query[k] = __half2float(own.v[k]) * 0.1767767f;
    for (int j = 0; j < TOKENS; j++) {
        int dy = t / SIDE + SIDE - 1 - j / SIDE, dx = t % SIDE + SIDE - 1 - j % SIDE;
        float score = 0;
        for (int k = 0; k < WIDTH; k++) score += query[k] * near_keys[j][k];
        score += bias[dy * (2 * SIDE - 1) + dx];
        if (score > top) {
            float fade = expf(top - score);
            for (float& part : sum) part *= fade;
            top = score, total *= fade;
        }
        float weight = expf(score - top);
        total += weight;
        for (int k = 0; k < WIDTH; k++) sum[k] += weight * near_values[j][k];
    }
    float scale = 1 / total;
    for (int k = 0; k < WIDTH; k++) own.v[k] = __float2half(sum[k] * scale);
    out[first + t] = own;
}
