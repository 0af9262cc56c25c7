__device__ bool is_set(const unsigned* bits, unsigned at) { return bits[at >> 5] & 1u << (at & 31); }

extern "C" __global__ void bfs_bottom_up(
    const unsigned* __restrict__ offsets, const unsigned* __restrict__ targets,
    const unsigned* __restrict__ visited, const unsigned* __restrict__ frontier,
    unsigned* __restrict__ parents, unsigned* __restrict__ next, unsigned n) {
    unsigned v = blockIdx.x * blockDim.x + threadIdx.x;
    bool has_parent = false;
    if (v < n && !is_set(visited, v)) {
        for (unsigned e = offsets[v], end = offsets[v + 1]; e < end; e++) {
            unsigned u = targets[e];
            if (is_set(frontier, u)) {
                parents[v] = u;
                has_parent = true;
                break;
            }
        }
    }
    unsigned found = __ballot_sync(~0u, has_parent);
    if (threadIdx.x % 32 == 0 && v < n) next[v / 32] = found;
}
