__device__ float uniform(unsigned seed, unsigned site) {
    unsigned state = (site ^ seed) * 747796405u + 2891336453u, word = (state >> ((state >> 28) + 4) ^ state) * 277803737u;
    return __uint_as_float((word >> 22 ^ word) >> 9 | 0x3f800000) - 1;
}

extern "C" __global__ void ising(
    unsigned width, unsigned height, unsigned colour, unsigned seed, float beta,
    const signed char* __restrict__ others, signed char* __restrict__ spins) {
    unsigned site = blockIdx.x * blockDim.x + threadIdx.x;
    if (site >= width * height) return;
    unsigned row = site / width, column = site % width, beside = (row % 2 == colour ? column + width - 1 : column + 1) % width;
    int field = others[(row + height - 1) % height * width + column] + others[(row + 1) % height * width + column]
        + others[row * width + column] + others[row * width + beside];
    int spin = spins[site];
    if (uniform(seed, site) < expf(-2 * beta * (field * spin))) spins[site] = -spin;
}
