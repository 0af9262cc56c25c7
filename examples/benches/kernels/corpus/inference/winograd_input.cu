#include <cuda_fp16.h>

__device__ void transform(const float (&d)[6], float (&out)[6]) {
    out[0] = 4 * d[0] - 5 * d[2] + d[4];
    out[1] = d[3] + d[4] - 4 * (d[1] + d[2]);
    out[2] = d[4] - d[3] + 4 * (d[1] - d[2]);
    out[3] = d[4] - d[2] + 2 * (d[3] - d[1]);
    out[4] = d[4] - d[2] - 2 * (d[3] - d[1]);
    out[5] = 4 * d[1] - 5 * d[3] + d[5];
}

extern "C" __global__ void __launch_bounds__(128) winograd_input(
    int side, int channels, const __half* __restrict__ images, __half* __restrict__ tiles, int plane) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= plane) return;
    int across = side / 4, channel = i % channels, tile = i / channels;
    int left = tile % across * 4, top = tile / across % across * 4, image = tile / (across * across);
    float rows[6][6], line[6], column[6];
#pragma unroll
    for (int r = 0; r < 6; r++) {
#pragma unroll
        for (int c = 0; c < 6; c++) {
            int y = top + r - 1, x = left + c - 1;
            bool inside = y >= 0 && y < side && x >= 0 && x < side;
            line[c] = inside ? __half2float(images[((image * side + y) * side + x) * channels + channel]) : 0;
        }
        transform(line, rows[r]);
    }
#pragma unroll
    for (int c = 0; c < 6; c++) {
        for (int r = 0; r < 6; r++) line[r] = rows[r][c];
        transform(line, column);
        for (int r = 0; r < 6; r++) tiles[(r * 6 + c) * plane + i] = __float2half(column[r]);
    }
}
