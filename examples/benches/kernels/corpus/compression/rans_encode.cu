constexpr int SCALE_BITS = 12;

struct __align__(4) Symbol { unsigned short start, frequency; };

extern "C" __global__ void rans_encode(
    const Symbol* __restrict__ table, const unsigned char* __restrict__ text,
    unsigned short* __restrict__ words, uint2* __restrict__ ends, int streams, int length) {
    int stream = blockIdx.x * blockDim.x + threadIdx.x;
    if (stream >= streams) return;
    unsigned state = 1 << 16, written = 0;
    for (int k = length - 1; k >= 0; k--) {
        Symbol symbol = table[text[k * streams + stream]];
        if (state >> (32 - SCALE_BITS) >= symbol.frequency) {
            words[written++ * streams + stream] = state;
            state >>= 16;
        }
        state = (state / symbol.frequency << SCALE_BITS) + state % symbol.frequency + symbol.start;
    }
    ends[stream] = {state, written};
}
