__device__ unsigned scramble(unsigned vertex) {
    unsigned mixed = (vertex ^ vertex >> 16) * 0x7feb352du;
    return (mixed ^ mixed >> 15) * 0x846ca68bu;
}

__device__ int choose(unsigned vertex, const unsigned* edges, int first, int end, const unsigned char* colours) {
    unsigned long long used = 0;
    unsigned own = scramble(vertex);
    for (int k = first; k < end; k++) {
        unsigned other = edges[k], colour = colours[other];
        if (colour != 0) used |= 1ull << (colour - 1);
        else if (unsigned its = scramble(other); its > own || (its == own && other > vertex)) return 0;
    }
    return __ffsll(~used);
}

extern "C" __global__ void __launch_bounds__(256) greedy_colouring(
    const int* __restrict__ starts, const unsigned* __restrict__ edges, const unsigned char* __restrict__ colours,
    unsigned char* __restrict__ next, unsigned* __restrict__ waiting, int n) {
    int v = blockIdx.x * blockDim.x + threadIdx.x;
    bool is_waiting = false;
    if (v < n) {
        int colour = colours[v];
        if (colour == 0) colour = choose(v, edges, starts[v], starts[v + 1], colours);
        next[v] = colour;
        is_waiting = colour == 0;
    }
    int count = __popc(__ballot_sync(~0u, is_waiting));
    if (threadIdx.x % 32 == 0 && count > 0) atomicAdd(&waiting[v / 256], count);
}
