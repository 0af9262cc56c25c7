constexpr unsigned EMPTY = ~0u;

struct __align__(8) Slot { unsigned key, row; };

__device__ unsigned hash(unsigned key) {
    key = (key ^ key >> 16) * 0x85ebca6b;
    key = (key ^ key >> 13) * 0xc2b2ae35;
    return key ^ key >> 16;
}

__device__ int find(const Slot* table, unsigned mask, unsigned key) {
    for (unsigned at = hash(key) & mask;; at = (at + 1) & mask) {
        Slot slot = table[at];
        if (slot.key == EMPTY) return -1;
        if (slot.key == key) return slot.row;
    }
}

extern "C" __global__ void hash_probe(
    const Slot* __restrict__ table, const unsigned* __restrict__ keys, int* __restrict__ rows, int slots,
    int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) rows[i] = find(table, slots - 1, keys[i]);
}
