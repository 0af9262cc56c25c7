extern "C" __global__ void run_length_decode(
    const unsigned* __restrict__ starts, const unsigned short* __restrict__ symbols,
    unsigned short* __restrict__ out, unsigned count, unsigned n) {
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        unsigned low = 0, high = count;
        while (low < high) {
            unsigned middle = (low + high) / 2;
            if (starts[middle] <= i) low = middle + 1;
            else high = middle;
        }
        out[i] = symbols[low - 1];
    }
}
