struct Keys { unsigned v[11][4]; };

extern "C" __global__ void aes_ctr(
    Keys keys, uint3 nonce, const unsigned* __restrict__ table, const uint4* __restrict__ plain,
    uint4* __restrict__ cipher, unsigned n) {
    __shared__ unsigned near[256];
    near[threadIdx.x] = table[threadIdx.x];
    __syncthreads();
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        unsigned state[4] = {nonce.x, nonce.y, nonce.z, i}, next[4];
        for (int c = 0; c < 4; c++) state[c] ^= keys.v[0][c];
#pragma unroll
        for (int round = 1; round <= 10; round++) {
            for (int c = 0; c < 4; c++) {
                next[c] = keys.v[round][c];
                for (int r = 0; r < 4; r++) {
                    unsigned entry = near[state[(c + r) % 4] >> 8 * r & 255];
                    next[c] ^= round < 10 ? __funnelshift_l(entry, entry, 8 * r) : (entry >> 8 & 255) << 8 * r;
                }
            }
            for (int c = 0; c < 4; c++) state[c] = next[c];
        }
        uint4 text = plain[i];
        cipher[i] = {text.x ^ state[0], text.y ^ state[1], text.z ^ state[2], text.w ^ state[3]};
    }
}
