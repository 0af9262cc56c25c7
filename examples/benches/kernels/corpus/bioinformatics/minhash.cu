#include <cstdint>

__device__ int encode(unsigned char base) {
    switch (base) {
    case 'A': return 0;
    case 'C': return 1;
    case 'G': return 2;
    case 'T': return 3;
    default: return -1;
    }
}

extern "C" __global__ void minhash(
    int k, int length, const unsigned char* __restrict__ reads, unsigned* __restrict__ sketches, int n) {
    const uint64_t SEEDS[4] = {0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9, 0x94d049bb133111eb, 0xd6e8feb86659fd93};
    int i = blockIdx.x * blockDim.x + threadIdx.x, run = 0;
    if (i >= n) return;
    const unsigned char* read = reads + (size_t)i * length;
    uint64_t mask = (1ull << 2 * k) - 1, forward = 0, reverse = 0;
    unsigned least[4] = {~0u, ~0u, ~0u, ~0u};
    for (int at = 0; at < length; at++) {
        int code = encode(read[at]);
        if (code < 0) {
            run = 0;
            continue;
        }
        forward = (forward << 2 | code) & mask;
        reverse = reverse >> 2 | (uint64_t)(3 - code) << 2 * (k - 1);
        if (++run >= k) {
            uint64_t kmer = min(forward, reverse);
#pragma unroll
            for (int s = 0; s < 4; s++) least[s] = min(least[s], (unsigned)((kmer ^ kmer >> 23) * SEEDS[s] >> 32));
        }
    }
    for (int s = 0; s < 4; s++) sketches[4 * i + s] = least[s];
}
