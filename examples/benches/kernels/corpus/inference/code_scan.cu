constexpr int PARTS = 16;
struct __align__(16) Code { unsigned char v[PARTS]; };

__device__ unsigned long long warp_min(unsigned long long v) {
    for (int d = 16; d > 0; d >>= 1) v = min(v, __shfl_xor_sync(~0u, v, d));
    return v;
}

extern "C" __global__ void __launch_bounds__(256) code_scan(
    const float4* __restrict__ centroids, const float4* __restrict__ queries, const int* __restrict__ probes,
    const unsigned* __restrict__ starts, const Code* __restrict__ codes, unsigned long long* __restrict__ nearest) {
    __shared__ float table[PARTS][256];
    __shared__ unsigned long long partial[8];
    int query = blockIdx.x, t = threadIdx.x;
    for (int part = 0; part < PARTS; part++) {
        float4 a = queries[query * PARTS + part], b = centroids[part * 256 + t];
        float x = a.x - b.x, y = a.y - b.y, z = a.z - b.z, w = a.w - b.w;
        table[part][t] = x * x + y * y + z * z + w * w;
    }
    __syncthreads();
    int list = probes[query];
    unsigned long long best = ~0ull;
    for (unsigned at = starts[list] + t, end = starts[list + 1]; at < end; at += 256) {
        Code code = codes[at];
        float distance = 0;
#pragma unroll
        for (int part = 0; part < PARTS; part++) distance += table[part][code.v[part]];
        best = min(best, (unsigned long long)__float_as_uint(distance) << 32 | at);
    }
    best = warp_min(best);
    if (t % 32 == 0) partial[t / 32] = best;
    __syncthreads();
    if (t < 32) best = warp_min(partial[t % 8]);
    if (t == 0) nearest[query] = best;
}
