#include <cuda_fp16.h>

struct __align__(8) Texel { __half2 rg, ba; };
struct Colour { float v[3]; };

__device__ Colour colour(Texel texel) {
    float r = __low2float(texel.rg), g = __high2float(texel.rg), b = __low2float(texel.ba);
    return {{0.25f * (r + b) + 0.5f * g, 0.5f * (r - b), 0.5f * g - 0.25f * (r + b)}};
}

extern "C" __global__ void __launch_bounds__(256) temporal_resolve(
    int width, int height, const Texel* __restrict__ frame, const float* __restrict__ depths,
    const float2* __restrict__ motion, const Texel* __restrict__ history, Texel* __restrict__ resolved) {
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    if (x >= width || y >= height) return;
    auto place = [&](int u, int v) { return min(max(v, 0), height - 1) * width + min(max(u, 0), width - 1); };
    float sum[3] = {}, squares[3] = {}, least = INFINITY;
    int nearest = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
            int at = place(x + dx, y + dy);
            Colour c = colour(frame[at]);
            for (int k = 0; k < 3; k++) sum[k] += c.v[k], squares[k] += c.v[k] * c.v[k];
            if (depths[at] < least) least = depths[at], nearest = at;
        }
    float2 shift = motion[nearest];
    Colour old = colour(history[place(x - (int)roundf(shift.x), y - (int)roundf(shift.y))]);
    float mean[3], out[3], excess = 1;
    for (int k = 0; k < 3; k++) {
        mean[k] = sum[k] / 9;
        excess = fmaxf(excess, fabsf(old.v[k] - mean[k]) / sqrtf(fmaxf(squares[k] / 9 - mean[k] * mean[k], 1e-6f)));
    }
    Colour fresh = colour(frame[place(x, y)]);
    for (int k = 0; k < 3; k++) out[k] = 0.1f * fresh.v[k] + 0.9f * (mean[k] + (old.v[k] - mean[k]) / excess);
    resolved[place(x, y)] = {__floats2half2_rn(out[0] + out[1] - out[2], out[0] + out[2]),
                             __floats2half2_rn(out[0] - out[1] - out[2], 1)};
}
