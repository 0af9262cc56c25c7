#include <cstdint>

extern "C" __global__ void modular_product(
    uint64_t modulus, const uint64_t* __restrict__ a, const uint64_t* __restrict__ b,
    uint64_t* __restrict__ products, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) products[i] = (unsigned __int128)a[i] * b[i] % modulus;
}
