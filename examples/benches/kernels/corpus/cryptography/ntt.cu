constexpr unsigned P = 0x78000001, P_INVERSE = 0x88000001, LOG_N = 10, N = 1 << LOG_N;

__device__ unsigned add(unsigned a, unsigned b) { return a + b >= P ? a + b - P : a + b; }
__device__ unsigned sub(unsigned a, unsigned b) { return a < b ? a - b + P : a - b; }
__device__ unsigned mul(unsigned a, unsigned b) {
    unsigned long long product = (unsigned long long)a * b;
    return sub(product >> 32, __umulhi((unsigned)product * P_INVERSE, P));
}

extern "C" __global__ void ntt(const unsigned* __restrict__ twiddles, unsigned* __restrict__ values) {
    __shared__ unsigned tile[N];
    unsigned* own = values + blockIdx.x * N;
    for (unsigned k = threadIdx.x; k < N; k += 256) tile[k] = own[k];
#pragma unroll
    for (unsigned stage = 0; stage < LOG_N; stage++) {
        __syncthreads();
        unsigned half = N >> (stage + 1);
        for (unsigned k = threadIdx.x; k < N / 2; k += 256) {
            unsigned j = k % half, at = k / half * 2 * half + j;
            unsigned a = tile[at], b = tile[at + half];
            tile[at] = add(a, b);
            tile[at + half] = mul(sub(a, b), twiddles[j << stage]);
        }
    }
    __syncthreads();
    for (unsigned k = threadIdx.x; k < N; k += 256) own[k] = tile[k];
}
