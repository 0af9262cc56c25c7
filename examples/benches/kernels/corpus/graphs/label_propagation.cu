constexpr unsigned NONE = ~0u;

extern "C" __global__ void label_propagation(
    const unsigned* __restrict__ offsets, const unsigned* __restrict__ targets,
    const unsigned* __restrict__ labels, unsigned* __restrict__ next, unsigned n) {
    unsigned lane = threadIdx.x % 32;
    for (unsigned v = (blockIdx.x * blockDim.x + threadIdx.x) / 32; v < n; v += gridDim.x * blockDim.x / 32) {
        unsigned edge = offsets[v] + lane, label = edge < offsets[v + 1] ? labels[targets[edge]] : NONE;
        unsigned peers = __match_any_sync(~0u, label), votes = label == NONE ? 0 : __popc(peers);
        unsigned most = __reduce_max_sync(~0u, votes), winner = __reduce_min_sync(~0u, votes == most ? label : NONE);
        if (lane == 0) next[v] = most == 0 ? labels[v] : winner;
    }
}
