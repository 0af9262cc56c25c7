extern "C" __global__ void sobel(
    int width, int height, const unsigned char* __restrict__ image, unsigned char* __restrict__ edges) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    auto pixel = [&](int dx, int dy) -> int {
        return image[min(max(y + dy, 0), height - 1) * width + min(max(x + dx, 0), width - 1)];
    };
    int gx = pixel(1, -1) + 2 * pixel(1, 0) + pixel(1, 1) - pixel(-1, -1) - 2 * pixel(-1, 0) - pixel(-1, 1);
    int gy = pixel(-1, 1) + 2 * pixel(0, 1) + pixel(1, 1) - pixel(-1, -1) - 2 * pixel(0, -1) - pixel(1, -1);
    edges[y * width + x] = min((abs(gx) + abs(gy)) / 2, 255);
}
