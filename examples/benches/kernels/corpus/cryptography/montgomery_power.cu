#include <cstdint>

constexpr int LIMBS = 8;
constexpr uint32_t INVERSE = 0xefffffff;

struct __align__(16) Big { uint32_t v[LIMBS]; };

__device__ __forceinline__ Big multiply(const Big& a, const Big& b) {
    const uint32_t MODULUS[LIMBS] = {0xf0000001, 0x43e1f593, 0x79b97091, 0x2833e848,
                                     0x8181585d, 0xb85045b6, 0xe131a029, 0x30644e72};
    Big t = {}, less;
#pragma unroll
    for (int i = 0; i < LIMBS; i++) {
        uint64_t wide = (uint64_t)a.v[0] * b.v[i] + t.v[0];
        uint32_t m = (uint32_t)wide * INVERSE;
        uint64_t reduced = (uint64_t)m * MODULUS[0] + (uint32_t)wide;
#pragma unroll
        for (int j = 1; j < LIMBS; j++) {
            wide = (uint64_t)a.v[j] * b.v[i] + t.v[j] + (wide >> 32);
            reduced = (uint64_t)m * MODULUS[j] + (uint32_t)wide + (reduced >> 32);
            t.v[j - 1] = reduced;
        }
        t.v[LIMBS - 1] = (wide >> 32) + (reduced >> 32);
    }
    uint32_t borrow = 0;
#pragma unroll
    for (int j = 0; j < LIMBS; j++) {
        uint64_t difference = (uint64_t)t.v[j] - MODULUS[j] - borrow;
        less.v[j] = difference;
        borrow = difference >> 63;
    }
    for (int j = 0; j < LIMBS; j++) t.v[j] = borrow ? t.v[j] : less.v[j];
    return t;
}

extern "C" __global__ void montgomery_power(
    unsigned exponent, const Big* __restrict__ bases, Big* __restrict__ powers, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    Big base = bases[i], power = base;
    for (int bit = 30 - __clz(exponent); bit >= 0; bit--) {
        power = multiply(power, power);
        if (exponent >> bit & 1) power = multiply(power, base);
    }
    powers[i] = power;
}
