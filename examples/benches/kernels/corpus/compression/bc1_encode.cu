#include <climits>

__device__ unsigned to_565(const int* c) { return c[0] >> 3 << 11 | c[1] >> 2 << 5 | c[2] >> 3; }

extern "C" __global__ void bc1_encode(
    unsigned width, const uchar4* __restrict__ pixels, uint2* __restrict__ tiles, unsigned n) {
    unsigned tile = blockIdx.x * blockDim.x + threadIdx.x;
    if (tile >= n) return;
    unsigned corner = tile / (width / 4) * 4 * width + tile % (width / 4) * 4, choices = 0;
    int texels[16][3], palette[4][3] = {{0, 0, 0}, {255, 255, 255}};
#pragma unroll
    for (int k = 0; k < 16; k++) {
        uchar4 pixel = pixels[corner + k / 4 * width + k % 4];
        texels[k][0] = pixel.x, texels[k][1] = pixel.y, texels[k][2] = pixel.z;
        for (int c = 0; c < 3; c++) {
            palette[0][c] = max(palette[0][c], texels[k][c]);
            palette[1][c] = min(palette[1][c], texels[k][c]);
        }
    }
    for (int c = 0; c < 3; c++) {
        palette[2][c] = (2 * palette[0][c] + palette[1][c]) / 3;
        palette[3][c] = (2 * palette[1][c] + palette[0][c]) / 3;
    }
#pragma unroll
    for (int k = 0; k < 16; k++) {
        int least = INT_MAX;
        unsigned nearest = 0;
        for (int p = 0; p < 4; p++) {
            int error = 0;
            for (int c = 0; c < 3; c++) error += (palette[p][c] - texels[k][c]) * (palette[p][c] - texels[k][c]);
            if (error < least) least = error, nearest = p;
        }
        choices |= nearest << 2 * k;
    }
    tiles[tile] = {to_565(palette[0]) | to_565(palette[1]) << 16, choices};
}
