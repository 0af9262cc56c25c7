constexpr int BINS = 7;
struct Region { int image; float left, top, width, height; };

__device__ float sample(const float* plane, int side, float x, float y) {
    if (x < -1 || x > side || y < -1 || y > side) return 0;
    x = fminf(fmaxf(x, 0), side - 1), y = fminf(fmaxf(y, 0), side - 1);
    int left = x, top = y, right = min(left + 1, side - 1), bottom = min(top + 1, side - 1);
    float u = x - left, v = y - top;
    auto row = [&](int r) { return (1 - u) * plane[r * side + left] + u * plane[r * side + right]; };
    return (1 - v) * row(top) + v * row(bottom);
}

extern "C" __global__ void roi_align(
    int channels, int side, const float* __restrict__ features, const Region* __restrict__ regions,
    float* __restrict__ pooled, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        int column = i % BINS, row = i / BINS % BINS, map = i / (BINS * BINS);
        Region region = regions[map / channels];
        const float* plane = features + (region.image * channels + map % channels) * side * side;
        float width = region.width / BINS, height = region.height / BINS, sum = 0;
        int across = ceilf(width), down = ceilf(height);
        for (int v = 0; v < down; v++) {
            float y = region.top + height * (row + (v + 0.5f) / down);
            for (int u = 0; u < across; u++) sum += sample(plane, side, region.left + width * (column + (u + 0.5f) / across), y);
        }
        pooled[i] = sum / max(across * down, 1);
    }
}
