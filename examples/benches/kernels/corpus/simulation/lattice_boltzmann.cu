__device__ int wrap(int at, int size) { return at < 0 ? at + size : at >= size ? at - size : at; }

extern "C" __global__ void lattice_boltzmann(
    int width, int height, float omega, const unsigned char* __restrict__ solid,
    const float* __restrict__ src, float* __restrict__ dst) {
    const int DX[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, DY[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    const int OPPOSITE[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
    const float WEIGHTS[9] = {4.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 36, 1.f / 36, 1.f / 36, 1.f / 36};
    int x = blockIdx.x * 64 + threadIdx.x, y = blockIdx.y * 4 + threadIdx.y;
    if (x >= width || y >= height) return;
    int cells = width * height, cell = y * width + x;
    float f[9], density = 0;
#pragma unroll
    for (int q = 0; q < 9; q++) f[q] = src[q * cells + wrap(y - DY[q], height) * width + wrap(x - DX[q], width)];
    if (solid[cell]) {
#pragma unroll
        for (int q = 0; q < 9; q++) dst[q * cells + cell] = f[OPPOSITE[q]];
        return;
    }
#pragma unroll
    for (int q = 0; q < 9; q++) density += f[q];
    float ux = (f[1] + f[5] + f[8] - f[3] - f[6] - f[7]) / density;
    float uy = (f[2] + f[5] + f[6] - f[4] - f[7] - f[8]) / density;
    float base = 1 - 1.5f * (ux * ux + uy * uy);
#pragma unroll
    for (int q = 0; q < 9; q++) {
        float along = DX[q] * ux + DY[q] * uy;
        float equilibrium = WEIGHTS[q] * density * (base + along * (3 + 4.5f * along));
        dst[q * cells + cell] = f[q] + omega * (equilibrium - f[q]);
    }
}
