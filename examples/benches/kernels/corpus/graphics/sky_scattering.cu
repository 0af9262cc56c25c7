constexpr float GROUND = 6360, TOP = 6420, HAZE = 0.021f;

struct March {
    float radius, along, step;

    __device__ March(float r, float rise, unsigned count) : radius(r), along(r * rise) {
        step = (sqrtf(along * along + (TOP - r) * (TOP + r)) - along) / count;
    }

    __device__ float at(unsigned k) const {
        float t = (k + 0.5f) * step;
        return sqrtf(t * (2 * along + t) + radius * radius);
    }
};

__device__ float2 densities(float radius) { return {expf((GROUND - radius) * 0.125f), expf((GROUND - radius) * 0.833f)}; }

extern "C" __global__ void __launch_bounds__(256) sky_scattering(unsigned side, unsigned steps, float* __restrict__ colours) {
    unsigned x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    if (x >= side || y >= side) return;
    const float AIR[3] = {0.0058f, 0.0135f, 0.0331f};
    March view(GROUND + 0.5f, (x + 0.5f) / side, steps);
    float sun = (y + 0.5f) / side, colour[3] = {};
    float2 depth = {};
    for (unsigned k = 0; k < steps; k++) {
        float radius = view.at(k);
        float2 here = densities(radius);
        depth.x += here.x * view.step, depth.y += here.y * view.step;
        March sunward(radius, sun, 8);
        float2 total = depth;
        for (int j = 0; j < 8; j++) {
            float2 part = densities(sunward.at(j));
            total.x += part.x * sunward.step, total.y += part.y * sunward.step;
        }
        for (int c = 0; c < 3; c++) colour[c] += expf(-(AIR[c] * total.x + HAZE * total.y)) * (AIR[c] * here.x + HAZE * here.y);
    }
    for (int c = 0; c < 3; c++) colours[(y * side + x) * 3 + c] = colour[c] * view.step;
}
