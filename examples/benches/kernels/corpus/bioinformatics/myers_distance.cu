#include <cstdint>

__device__ int advance(uint64_t& plus, uint64_t& minus, uint64_t equal, int above) {
    uint64_t vertical = equal | minus;
    equal |= above < 0;
    uint64_t horizontal = (((equal & plus) + plus) ^ plus) | equal;
    uint64_t up = minus | ~(horizontal | plus), down = plus & horizontal;
    int below = (int)(up >> 63) - (int)(down >> 63);
    up = up << 1 | (above > 0);
    down = down << 1 | (above < 0);
    plus = down | ~(vertical | up);
    minus = up & vertical;
    return below;
}

extern "C" __global__ void myers_distance(
    const uint64_t* __restrict__ masks, int words, const unsigned* __restrict__ reads,
    int2* __restrict__ results, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, score = 128;
    if (i >= n) return;
    uint64_t plus[2] = {~0ull, ~0ull}, minus[2] = {};
    int2 best = {128, 0};
    for (int w = 0; w < words; w++) {
        unsigned word = reads[w * n + i];
        for (int k = 0; k < 16; k++) {
            int base = word >> 2 * k & 3, carry = 0;
            for (int part = 0; part < 2; part++) carry = advance(plus[part], minus[part], masks[2 * base + part], carry);
            score += carry;
            if (score < best.x) best = {score, w * 16 + k};
        }
    }
    results[i] = best;
}
