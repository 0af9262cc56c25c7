extern "C" __global__ void triangle_count(
    const uint2* __restrict__ edges, const unsigned* __restrict__ offsets,
    const unsigned* __restrict__ targets, unsigned long long* total, int n) {
    unsigned count = 0;
    for (int e = blockIdx.x * blockDim.x + threadIdx.x; e < n; e += gridDim.x * blockDim.x) {
        uint2 edge = edges[e];
        unsigned i = offsets[edge.x], i_end = offsets[edge.x + 1], j = offsets[edge.y], j_end = offsets[edge.y + 1];
        while (i < i_end && j < j_end) {
            unsigned a = targets[i], b = targets[j];
            if (a < b) i++;
            else if (a > b) j++;
            else i++, j++, count++;
        }
    }
    count = __reduce_add_sync(~0u, count);
    if (threadIdx.x % 32 == 0) atomicAdd(total, count);
}
