template <int N> struct Words { unsigned v[N]; };

__device__ unsigned rotl(unsigned x, int n) { return __funnelshift_l(x, x, n); }

__device__ void quarter_round(unsigned& a, unsigned& b, unsigned& c, unsigned& d) {
    a += b, d = rotl(d ^ a, 16), c += d, b = rotl(b ^ c, 12);
    a += b, d = rotl(d ^ a, 8), c += d, b = rotl(b ^ c, 7);
}

extern "C" __global__ void chacha20(Words<8> key, Words<3> nonce, uint4* __restrict__ data, unsigned n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    unsigned start[16] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574}, x[16];
    for (int k = 0; k < 8; k++) start[4 + k] = key.v[k];
    start[12] = i;
    for (int k = 0; k < 3; k++) start[13 + k] = nonce.v[k];
    for (int k = 0; k < 16; k++) x[k] = start[k];
#pragma unroll
    for (int round = 0; round < 10; round++) {
        for (int k = 0; k < 4; k++) quarter_round(x[k], x[4 + k], x[8 + k], x[12 + k]);
        for (int k = 0; k < 4; k++) quarter_round(x[k], x[4 + (k + 1) % 4], x[8 + (k + 2) % 4], x[12 + (k + 3) % 4]);
    }
    for (int k = 0; k < 16; k++) x[k] += start[k];
    uint4* own = data + 4 * (size_t)i;
#pragma unroll
    for (int k = 0; k < 4; k++) {
        uint4 text = own[k];
        own[k] = {text.x ^ x[4 * k], text.y ^ x[4 * k + 1], text.z ^ x[4 * k + 2], text.w ^ x[4 * k + 3]};
    }
}
