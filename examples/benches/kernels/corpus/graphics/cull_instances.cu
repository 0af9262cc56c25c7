#include <cfloat>

struct Camera { float rows[4][4]; };
struct __align__(16) Instance { float centre[3]; unsigned levels; float extent[3]; unsigned first_mesh; };

__device__ int choose(const Camera& camera, unsigned top, const float* pyramid, const Instance& instance) {
    float low[3] = {FLT_MAX, FLT_MAX, FLT_MAX}, high[3] = {-FLT_MAX, -FLT_MAX, -FLT_MAX};
#pragma unroll
    for (int corner = 0; corner < 8; corner++) {
        float p[3], clip[4];
        for (int k = 0; k < 3; k++) p[k] = instance.centre[k] + (corner >> k & 1 ? 1.f : -1.f) * instance.extent[k];
        for (int k = 0; k < 4; k++) {
            const float* row = camera.rows[k];
            clip[k] = row[0] * p[0] + row[1] * p[1] + row[2] * p[2] + row[3];
        }
        if (clip[3] < 0.1f) return instance.first_mesh;
        float inverse = 1 / clip[3];
        for (int k = 0; k < 3; k++) low[k] = fminf(low[k], clip[k] * inverse), high[k] = fmaxf(high[k], clip[k] * inverse);
    }
    if (high[0] < 0 || low[0] > 1 || high[1] < 0 || low[1] > 1) return -1;
    unsigned side = 1u << top;
    auto texel = [&](float c) { return min(__float2uint_rz(c * side), side - 1); };
    unsigned xs[2] = {texel(low[0]), texel(high[0])}, ys[2] = {texel(low[1]), texel(high[1])};
    unsigned shift = 32 - __clz(max(max(xs[1] - xs[0], ys[1] - ys[0]), 1u) - 1), level = top - shift;
    unsigned start = ((1u << 2 * level) - 1) / 3;
    float farthest = 0;
    for (unsigned y : ys)
        for (unsigned x : xs) farthest = fmaxf(farthest, pyramid[start + (y >> shift << level) + (x >> shift)]);
    return low[2] > farthest ? -1 : instance.first_mesh + min(level / 2, instance.levels - 1);
}

extern "C" __global__ void cull_instances(
    Camera camera, unsigned top, const float* __restrict__ pyramid, const Instance* __restrict__ instances,
    int* __restrict__ meshes, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    Instance instance = instances[i];
    meshes[i] = choose(camera, top, pyramid, instance);
}
