#include <cstdint>

__device__ uint64_t multiply(uint64_t a, uint64_t b, uint64_t modulus) {
    return (unsigned __int128)a * b % modulus;
}

__device__ uint64_t power(uint64_t base, uint64_t exponent, uint64_t modulus) {
    uint64_t result = 1;
    while (exponent > 0) {
        if (exponent & 1) result = multiply(result, base, modulus);
        base = multiply(base, base, modulus);
        exponent >>= 1;
    }
    return result;
}

extern "C" __global__ void miller_rabin(
    uint64_t base, const uint64_t* __restrict__ numbers, uint8_t* __restrict__ passes, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    uint64_t number = numbers[i];
    int twos = __ffsll(number - 1) - 1;
    uint64_t x = power(base, (number - 1) >> twos, number);
    bool has_passed = x == 1 || x == number - 1;
    for (int k = 1; k < twos; k++) {
        x = multiply(x, x, number);
        has_passed |= x == number - 1;
    }
    passes[i] = has_passed;
}
