constexpr int BITS = 16;

__device__ unsigned long long spread(unsigned long long x) {
    x = (x | x << 16) & 0x0000ff0000ff;
    x = (x | x << 8) & 0x00f00f00f00f;
    x = (x | x << 4) & 0x0c30c30c30c3;
    return (x | x << 2) & 0x249249249249;
}

extern "C" __global__ void hilbert_keys(
    float3 low, float scale, const float3* __restrict__ points, unsigned long long* __restrict__ keys,
    int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float3 p = points[i];
    auto cell = [&](float offset) { return min((unsigned)(offset * scale), (1u << BITS) - 1); };
    unsigned axes[3] = {cell(p.x - low.x), cell(p.y - low.y), cell(p.z - low.z)};
#pragma unroll
    for (unsigned bit = 1 << (BITS - 1); bit > 1; bit >>= 1)
        for (int k = 0; k < 3; k++) {
            if (axes[k] & bit) {
                axes[0] ^= bit - 1;
            } else {
                unsigned differing = (axes[0] ^ axes[k]) & (bit - 1);
                axes[0] ^= differing;
                axes[k] ^= differing;
            }
        }
    axes[1] ^= axes[0];
    axes[2] ^= axes[1];
    unsigned flips = axes[2] >> 1;
    for (int shift = 1; shift <= 8; shift *= 2) flips ^= flips >> shift;
    keys[i] = spread(axes[0] ^ flips) << 2 | spread(axes[1] ^ flips) << 1 | spread(axes[2] ^ flips);
}
