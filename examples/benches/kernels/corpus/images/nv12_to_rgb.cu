__device__ unsigned char to_byte(int level) { return min(max(level >> 8, 0), 255); }

extern "C" __global__ void nv12_to_rgb(
    int width, int height, int pitch, const unsigned char* __restrict__ frame,
    unsigned char* __restrict__ rgb) {
    int x = 2 * (blockIdx.x * blockDim.x + threadIdx.x), y = 2 * (blockIdx.y * blockDim.y + threadIdx.y);
    if (x >= width || y >= height) return;
    const unsigned char* colour = frame + (height + y / 2) * pitch + x;
    int u = colour[0] - 128, v = colour[1] - 128;
#pragma unroll
    for (int dy = 0; dy < 2; dy++)
#pragma unroll
        for (int dx = 0; dx < 2; dx++) {
            int luma = 298 * (frame[(y + dy) * pitch + x + dx] - 16) + 128;
            unsigned char* pixel = rgb + 3 * ((y + dy) * width + x + dx);
            pixel[0] = to_byte(luma + 459 * v);
            pixel[1] = to_byte(luma - 55 * u - 136 * v);
            pixel[2] = to_byte(luma + 541 * u);
        }
}
