extern "C" __global__ void __launch_bounds__(256) thinning(
    int width, int height, unsigned pass, const unsigned char* __restrict__ image, unsigned char* __restrict__ thinned) {
    const int2 RING[8] = {{0, -1}, {1, -1}, {1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}};
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    if (x >= width || y >= height) return;
    auto is_set = [&](int u, int v) { return u >= 0 && u < width && v >= 0 && v < height && image[v * width + u]; };
    bool stays = is_set(x, y);
    if (stays) {
        bool ring[8];
        int count = 0, rises = 0;
        for (int k = 0; k < 8; k++) ring[k] = is_set(x + RING[k].x, y + RING[k].y);
        for (int k = 0; k < 8; k++) count += ring[k], rises += !ring[k] && ring[(k + 1) % 8];
        bool north = ring[0], east = ring[2], south = ring[4], west = ring[6];
        bool is_inner = pass == 0 ? east && south && (north || west) : north && west && (east || south);
        stays = is_inner || rises != 1 || count < 2 || count > 6;
    }
    thinned[y * width + x] = stays;
}
