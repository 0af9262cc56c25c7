__device__ void order(unsigned& a, unsigned& b) {
    unsigned low = min(a, b);
    b = max(a, b);
    a = low;
}

extern "C" __global__ void median_filter(
    int width, int height, const unsigned short* __restrict__ image, unsigned short* __restrict__ out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    int columns[3] = {max(x - 1, 0), x, min(x + 1, width - 1)}, rows[3] = {max(y - 1, 0), y, min(y + 1, height - 1)};
    unsigned w[9];
#pragma unroll
    for (int k = 0; k < 9; k++) w[k] = image[rows[k / 3] * width + columns[k % 3]];
    order(w[1], w[2]), order(w[4], w[5]), order(w[7], w[8]), order(w[0], w[1]), order(w[3], w[4]);
    order(w[6], w[7]), order(w[1], w[2]), order(w[4], w[5]), order(w[7], w[8]), order(w[0], w[3]);
    order(w[5], w[8]), order(w[4], w[7]), order(w[3], w[6]), order(w[1], w[4]), order(w[2], w[5]);
    order(w[4], w[7]), order(w[4], w[2]), order(w[6], w[4]), order(w[4], w[2]);
    out[y * width + x] = w[4];
}
