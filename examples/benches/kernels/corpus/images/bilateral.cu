extern "C" __global__ void bilateral(
    int width, int height, int radius, float by_space, float by_colour, const uchar4* __restrict__ image,
    uchar4* __restrict__ out) {
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    if (x >= width || y >= height) return;
    uchar4 centre = image[y * width + x];
    float3 sums = {0, 0, 0};
    float total = 0;
    for (int v = max(y - radius, 0); v < min(y + radius + 1, height); v++)
        for (int u = max(x - radius, 0); u < min(x + radius + 1, width); u++) {
            uchar4 other = image[v * width + u];
            int r = other.x - centre.x, g = other.y - centre.y, b = other.z - centre.z;
            int distance = (u - x) * (u - x) + (v - y) * (v - y);
            float weight = __expf(by_space * distance + by_colour * (r * r + g * g + b * b));
            sums.x += weight * other.x, sums.y += weight * other.y, sums.z += weight * other.z;
            total += weight;
        }
    auto level = [&](float sum) -> unsigned char { return __fdividef(sum, total) + 0.5f; };
    out[y * width + x] = {level(sums.x), level(sums.y), level(sums.z), centre.w};
}
