#include <cstdint>

struct Key { uint64_t low, high; };

__device__ uint64_t rotate(uint64_t x, int by) { return x << by | x >> (64 - by); }

struct State {
    uint64_t a, b, c, d;

    __device__ void mix() {
        a += b, b = rotate(b, 13) ^ a, a = rotate(a, 32);
        c += d, d = rotate(d, 16) ^ c;
        a += d, d = rotate(d, 21) ^ a;
        c += b, b = rotate(b, 17) ^ c, c = rotate(c, 32);
    }

    __device__ void absorb(uint64_t word) { d ^= word, mix(), mix(), a ^= word; }
};

extern "C" __global__ void siphash(
    Key key, const unsigned* __restrict__ offsets, const uint8_t* __restrict__ bytes, uint64_t* __restrict__ tags, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    const uint8_t* message = bytes + offsets[i];
    int length = offsets[i + 1] - offsets[i], whole = length & ~7;
    State state = {key.low ^ 0x736f6d6570736575, key.high ^ 0x646f72616e646f6d, key.low ^ 0x6c7967656e657261,
                   key.high ^ 0x7465646279746573};
    for (int at = 0; at < whole; at += 8) {
        uint64_t word;
        memcpy(&word, message + at, 8);
        state.absorb(word);
    }
    uint64_t tail = 0;
    for (int at = length - 1; at >= whole; at--) tail = tail << 8 | message[at];
    state.absorb(tail | (uint64_t)length << 56);
    state.c ^= 0xff;
    for (int k = 0; k < 4; k++) state.mix();
    tags[i] = state.a ^ state.b ^ state.c ^ state.d;
}
