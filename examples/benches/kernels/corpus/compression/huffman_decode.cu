constexpr int TABLE_BITS = 10;

struct __align__(2) Entry { unsigned char symbol, length; };

extern "C" __global__ void huffman_decode(
    int symbols, const Entry* __restrict__ table, const unsigned* __restrict__ starts,
    const unsigned* __restrict__ words, unsigned char* __restrict__ out, int streams) {
    __shared__ Entry near[1 << TABLE_BITS];
    for (int k = threadIdx.x; k < 1 << TABLE_BITS; k += 256) near[k] = table[k];
    __syncthreads();
    int stream = blockIdx.x * blockDim.x + threadIdx.x;
    if (stream >= streams) return;
    unsigned at = starts[stream], end = starts[stream + 1], count = 0;
    unsigned long long buffer = 0;
    for (int k = 0; k < symbols; k++) {
        if (count < TABLE_BITS) {
            buffer |= (unsigned long long)(at < end ? words[at++] : 0) << count;
            count += 32;
        }
        Entry entry = near[buffer % (1 << TABLE_BITS)];
        buffer >>= entry.length;
        count -= entry.length;
        out[k * streams + stream] = entry.symbol;
    }
}
