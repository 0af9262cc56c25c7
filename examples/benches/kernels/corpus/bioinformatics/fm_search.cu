#include <cstdint>

struct __align__(16) Bucket { unsigned before[4]; uint64_t planes[2]; };
struct Firsts { unsigned v[5]; };

__device__ unsigned rank(const Bucket* index, unsigned base, unsigned row) {
    const Bucket& bucket = index[row / 64];
    uint64_t low = base & 1 ? bucket.planes[0] : ~bucket.planes[0], high = base & 2 ? bucket.planes[1] : ~bucket.planes[1];
    return bucket.before[base] + __popcll(low & high & ((1ull << row % 64) - 1));
}

extern "C" __global__ void fm_search(
    const __grid_constant__ Firsts firsts, unsigned length, const Bucket* __restrict__ index,
    const uint64_t* __restrict__ seeds, uint3* __restrict__ matches, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    uint64_t seed = seeds[i];
    unsigned start = 0, end = firsts.v[4], matched = 0;
    for (; matched < length; matched++) {
        unsigned base = seed >> 2 * matched & 3;
        unsigned low = firsts.v[base] + rank(index, base, start), high = firsts.v[base] + rank(index, base, end);
        if (low >= high) break;
        start = low, end = high;
    }
    matches[i] = {start, end, matched};
}
