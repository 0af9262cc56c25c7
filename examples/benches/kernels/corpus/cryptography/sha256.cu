template <int N> struct Words { unsigned v[N]; };

__device__ unsigned rotr(unsigned x, int n) { return __funnelshift_r(x, x, n); }
__device__ unsigned swap_bytes(unsigned x) { return __byte_perm(x, 0, 0x0123); }

extern "C" __global__ void sha256(
    Words<8> initial, Words<64> constants, const unsigned* __restrict__ blocks,
    unsigned* __restrict__ digests, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    unsigned w[16];
#pragma unroll
    for (int k = 0; k < 16; k++) w[k] = swap_bytes(blocks[i * 16 + k]);
    unsigned a = initial.v[0], b = initial.v[1], c = initial.v[2], d = initial.v[3];
    unsigned e = initial.v[4], f = initial.v[5], g = initial.v[6], h = initial.v[7];
#pragma unroll
    for (int r = 0; r < 64; r++) {
        if (r >= 16) {
            unsigned x = w[(r + 1) % 16], y = w[(r + 14) % 16];
            w[r % 16] += (rotr(x, 7) ^ rotr(x, 18) ^ x >> 3) + w[(r + 9) % 16] + (rotr(y, 17) ^ rotr(y, 19) ^ y >> 10);
        }
        unsigned t1 = h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + ((e & f) ^ (~e & g)) + constants.v[r] + w[r % 16];
        unsigned t2 = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
        h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
    }
    unsigned state[8] = {a, b, c, d, e, f, g, h};
#pragma unroll
    for (int k = 0; k < 8; k++) digests[i * 8 + k] = swap_bytes(state[k] + initial.v[k]);
}
