extern "C" __global__ void pagerank(
    float damping, const unsigned* __restrict__ offsets, const unsigned* __restrict__ sources,
    const unsigned* __restrict__ degrees, const float* __restrict__ ranks, float* __restrict__ next,
    float* change, int n) {
    int v = blockIdx.x * blockDim.x + threadIdx.x;
    float moved = 0;
    if (v < n) {
        float sum = 0;
        for (unsigned e = offsets[v], end = offsets[v + 1]; e < end; e++) {
            unsigned u = sources[e];
            sum += ranks[u] / degrees[u];
        }
        float rank = (1 - damping) / n + damping * sum;
        next[v] = rank;
        moved = fabsf(rank - ranks[v]);
    }
    for (int d = 16; d > 0; d >>= 1) moved += __shfl_xor_sync(~0u, moved, d);
    if (threadIdx.x % 32 == 0) atomicAdd(change, moved);
}
