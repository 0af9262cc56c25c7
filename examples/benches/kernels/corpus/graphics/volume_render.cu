__device__ float mix(float a, float b, float t) { return fmaf(t, b - a, a); }

extern "C" __global__ void volume_render(
    unsigned size, unsigned side, const unsigned char* __restrict__ voxels,
    const float4* __restrict__ palette, uchar4* __restrict__ image) {
    unsigned px = blockIdx.x * 16 + threadIdx.x, py = blockIdx.y * 16 + threadIdx.y;
    if (px >= size || py >= size) return;
    float u = (float)px / size, v = (float)py / size, last = side - 1, clear = 1;
    float3 p = {u * last, v * last, 0}, step = {(u - 0.5f) * 0.25f, (v - 0.5f) * 0.25f, 0.75f}, colour = {0, 0, 0};
    while (p.x >= 0 && p.x < last && p.y >= 0 && p.y < last && p.z >= 0 && p.z < last) {
        unsigned x = p.x, y = p.y, z = p.z;
        float3 t = {p.x - floorf(p.x), p.y - floorf(p.y), p.z - floorf(p.z)};
        auto at = [&](unsigned x, unsigned y, unsigned z) -> float { return voxels[(z * side + y) * side + x]; };
        auto line = [&](unsigned y, unsigned z) { return mix(at(x, y, z), at(x + 1, y, z), t.x); };
        auto plane = [&](unsigned z) { return mix(line(y, z), line(y + 1, z), t.y); };
        float4 material = palette[(int)mix(plane(z), plane(z + 1), t.z)];
        float weight = clear * material.w;
        colour.x += material.x * weight, colour.y += material.y * weight, colour.z += material.z * weight;
        clear -= weight;
        if (clear < 0.02f) break;
        p.x += step.x, p.y += step.y, p.z += step.z;
    }
    auto byte = [](float level) -> unsigned char { return fminf(level * 255, 255); };
    image[py * size + px] = {byte(colour.x), byte(colour.y), byte(colour.z), byte(1 - clear)};
}
