#include <cstdint>

struct Header { uint64_t v[4]; };

__device__ uint64_t rotl(uint64_t x, int n) { return x << n | x >> (64 - n); }

extern "C" __global__ void keccak(
    Header header, const uint64_t* __restrict__ constants, uint64_t* __restrict__ hashes, unsigned n) {
    const int ROTATIONS[24] = {1, 3, 6, 10, 15, 21, 28, 36, 45, 55, 2, 14, 27, 41, 56, 8, 25, 43, 62, 18, 39, 61, 20, 44};
    const int PLACES[24] = {10, 7, 11, 17, 18, 3, 5, 16, 8, 21, 24, 4, 15, 23, 19, 13, 12, 2, 20, 14, 22, 9, 6, 1};
    unsigned nonce = blockIdx.x * blockDim.x + threadIdx.x;
    if (nonce >= n) return;
    uint64_t a[25] = {header.v[0], header.v[1], header.v[2], header.v[3], nonce, 1};
    a[16] = 1ull << 63;
    for (int round = 0; round < 24; round++) {
        uint64_t c[5];
#pragma unroll
        for (int x = 0; x < 5; x++) c[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
#pragma unroll
        for (int k = 0; k < 25; k++) a[k] ^= c[(k + 4) % 5] ^ rotl(c[(k + 1) % 5], 1);
        uint64_t carried = a[1];
#pragma unroll
        for (int k = 0; k < 24; k++) {
            uint64_t old = a[PLACES[k]];
            a[PLACES[k]] = rotl(carried, ROTATIONS[k]);
            carried = old;
        }
#pragma unroll
        for (int row = 0; row < 25; row += 5) {
            for (int x = 0; x < 5; x++) c[x] = a[row + x];
            for (int x = 0; x < 5; x++) a[row + x] = c[x] ^ (~c[(x + 1) % 5] & c[(x + 2) % 5]);
        }
        a[0] ^= constants[round];
    }
    hashes[nonce] = (uint64_t)__byte_perm(a[0], 0, 0x0123) << 32 | __byte_perm(a[0] >> 32, 0, 0x0123);
}
