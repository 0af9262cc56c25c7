struct __align__(16) Element { unsigned long long high, low; };

__device__ Element operator^(Element a, Element b) { return {a.high ^ b.high, a.low ^ b.low}; }

__device__ Element shift(Element e, int bits) {
    unsigned long long lost = e.low << (64 - bits);
    return {e.high >> bits ^ lost ^ lost >> 1 ^ lost >> 2 ^ lost >> 7, e.low >> bits | e.high << (64 - bits)};
}

extern "C" __global__ void __launch_bounds__(128) ghash(
    const Element* __restrict__ key, int len, const Element* __restrict__ packets, Element* __restrict__ tags, int n) {
    __shared__ Element table[16];
    int i = blockIdx.x * blockDim.x + threadIdx.x, t = threadIdx.x;
    if (t < 16) {
        Element sum = {}, power = *key;
        for (int bit = 8; bit > 0; bit >>= 1, power = shift(power, 1))
            if (t & bit) sum = sum ^ power;
        table[t] = sum;
    }
    __syncthreads();
    if (i >= n) return;
    Element tag = {};
    for (int at = 0; at < len; at++) {
        Element x = tag ^ packets[i * len + at];
        tag = {};
        for (int k = 0; k < 16; k++) tag = shift(tag, 4) ^ table[x.low >> 4 * k & 15];
        for (int k = 0; k < 16; k++) tag = shift(tag, 4) ^ table[x.high >> 4 * k & 15];
    }
    tags[i] = tag;
}
