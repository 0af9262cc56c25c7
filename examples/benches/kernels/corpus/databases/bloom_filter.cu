#include <cstdint>

struct __align__(16) Block { unsigned words[8]; };

__device__ uint64_t rotl(uint64_t x, int n) { return x << n | x >> (64 - n); }

__device__ uint64_t xxhash64(uint64_t key) {
    const uint64_t PRIMES[5] = {0x9e3779b185ebca87, 0xc2b2ae3d27d4eb4f, 0x165667b19e3779f9, 0x85ebca77c2b2ae63, 0x27d4eb2f165667c5};
    uint64_t hash = rotl((PRIMES[4] + 8) ^ rotl(key * PRIMES[1], 31) * PRIMES[0], 27) * PRIMES[0] + PRIMES[3];
    hash = (hash ^ hash >> 33) * PRIMES[1];
    hash = (hash ^ hash >> 29) * PRIMES[2];
    return hash ^ hash >> 32;
}

extern "C" __global__ void bloom_filter(
    const Block* __restrict__ blocks, const uint64_t* __restrict__ keys, bool* __restrict__ may_match,
    unsigned count, int n) {
    const unsigned SALTS[8] = {0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        uint64_t hash = xxhash64(keys[i]);
        Block block = blocks[__umulhi(hash >> 32, count)];
        bool has_all = true;
#pragma unroll
        for (int k = 0; k < 8; k++) has_all = has_all && (block.words[k] >> ((unsigned)hash * SALTS[k] >> 27) & 1);
        may_match[i] = has_all;
    }
}
