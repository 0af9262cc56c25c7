#include <cstdint>

using Wide = unsigned __int128;

constexpr int WIDTH = 8;
constexpr uint64_t EPSILON = 0xffffffff;

__device__ uint64_t reduce(uint64_t low, uint64_t high) {
    uint64_t less = low - (high >> 32);
    if (low < high >> 32) less -= EPSILON;
    uint64_t sum = less + (high & EPSILON) * EPSILON;
    return sum < less ? sum + EPSILON : sum;
}

__device__ uint64_t multiply(uint64_t a, uint64_t b) { return reduce(a * b, __umul64hi(a, b)); }

extern "C" __global__ void poseidon(
    const uint64_t* __restrict__ constants, const uint64_t* __restrict__ leaves,
    uint64_t* __restrict__ digests, int rounds, int n) {
    const uint64_t CIRCULANT[WIDTH] = {23, 8, 13, 10, 7, 6, 21, 8};
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    uint64_t state[WIDTH], powers[WIDTH];
    for (int k = 0; k < WIDTH; k++) state[k] = leaves[i * WIDTH + k];
#pragma unroll 1
    for (int round = 0; round < rounds; round++) {
#pragma unroll
        for (int k = 0; k < WIDTH; k++) {
            uint64_t square = multiply(state[k], state[k]);
            powers[k] = multiply(multiply(square, state[k]), multiply(square, square));
        }
#pragma unroll
        for (int row = 0; row < WIDTH; row++) {
            Wide sum = constants[round * WIDTH + row];
            for (int k = 0; k < WIDTH; k++) sum += (Wide)powers[(row + k) % WIDTH] * CIRCULANT[k];
            state[row] = reduce(sum, sum >> 64);
        }
    }
    for (int k = 0; k < 4; k++) digests[i * 4 + k] = state[k];
}
