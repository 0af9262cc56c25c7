__device__ uint4 philox(uint4 c, uint2 key) {
#pragma unroll
    for (int round = 0; round < 10; round++) {
        unsigned high0 = __umulhi(0xd2511f53, c.x), high1 = __umulhi(0xcd9e8d57, c.z);
        c = {high1 ^ c.y ^ key.x, 0xcd9e8d57 * c.z, high0 ^ c.w ^ key.y, 0xd2511f53 * c.x};
        key = {key.x + 0x9e3779b9, key.y + 0xbb67ae85};
    }
    return c;
}

__device__ float gelu(float x) { return 0.5f * x * (1 + tanhf(0.7978846f * (x + 0.044715f * x * x * x))); }

extern "C" __global__ void dropout_gelu(
    unsigned long long seed, float keep, const float4* __restrict__ x, const float4* __restrict__ bias,
    float4* __restrict__ y, uchar4* __restrict__ mask, unsigned n, unsigned width) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    uint4 bits = philox({i, 0, 0, 0}, {(unsigned)seed, (unsigned)(seed >> 32)});
    auto keeps = [&](unsigned word) -> unsigned char { return (word >> 8) / 16777216.f < keep; };
    uchar4 kept = {keeps(bits.x), keeps(bits.y), keeps(bits.z), keeps(bits.w)};
    float4 a = x[i], b = bias[i % width];
    float scale = 1 / keep;
    y[i] = {kept.x ? gelu(a.x + b.x) * scale : 0, kept.y ? gelu(a.y + b.y) * scale : 0,
            kept.z ? gelu(a.z + b.z) * scale : 0, kept.w ? gelu(a.w + b.w) * scale : 0};
    mask[i] = kept;
}
