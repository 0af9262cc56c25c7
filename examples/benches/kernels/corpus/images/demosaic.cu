__device__ int mirror(int c, int size) { return c >= size ? 2 * size - 2 - c : abs(c); }
__device__ unsigned char to_byte(int level) { return min(max((level + 128) >> 8, 0), 255); }

extern "C" __global__ void __launch_bounds__(256) demosaic(
    int width, int height, const unsigned short* __restrict__ raw, uchar4* __restrict__ image) {
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    if (x >= width || y >= height) return;
    auto pixel = [&](int dx, int dy) -> int { return raw[mirror(y + dy, height) * width + mirror(x + dx, width)]; };
    auto both = [&](int dx, int dy) { return pixel(dx, dy) + pixel(-dx, -dy); };
    int centre = pixel(0, 0), corners = both(1, 1) + both(1, -1);
    int2 across = {both(1, 0), both(2, 0)}, down = {both(0, 1), both(0, 2)};
    int green = 8 * centre + 4 * (across.x + down.x) - 2 * (across.y + down.y);
    int opposite = 12 * centre + 4 * corners - 3 * (across.y + down.y);
    auto beside = [&](int2 along, int2 other) { return 10 * centre + 8 * along.x - 2 * (along.y + corners) + other.y; };
    int3 colour;
    switch ((y & 1) * 2 + (x & 1)) {
    case 0: colour = {16 * centre, green, opposite}; break;
    case 1: colour = {beside(across, down), 16 * centre, beside(down, across)}; break;
    case 2: colour = {beside(down, across), 16 * centre, beside(across, down)}; break;
    default: colour = {opposite, green, 16 * centre};
    }
    image[y * width + x] = {to_byte(colour.x), to_byte(colour.y), to_byte(colour.z), 255};
}
