struct __align__(16) Light { float3 position; float range, colour[3], power; };
struct __align__(16) Surface { float3 position; float roughness; float3 normal; unsigned char albedo[4]; };

__device__ float3 operator+(float3 a, float3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
__device__ float3 operator-(float3 a, float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
__device__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ float squared(float x) { return x * x; }

__device__ float3 unit(float3 v) {
    float scale = rsqrtf(dot(v, v));
    return {v.x * scale, v.y * scale, v.z * scale};
}

extern "C" __global__ void deferred_lighting(
    float3 eye, const Light* __restrict__ lights, const Surface* __restrict__ surfaces,
    float4* __restrict__ image, int count, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    Surface s = surfaces[i];
    float3 normal = unit(s.normal), view = unit(eye - s.position);
    float alpha = squared(squared(s.roughness)), total[3] = {};
    for (int k = 0; k < count; k++) {
        Light light = lights[k];
        float3 to = light.position - s.position, direction = unit(to);
        float square = dot(to, to), facing = dot(normal, direction);
        if (square > light.range * light.range || facing <= 0) continue;
        float3 half = unit(direction + view);
        float spread = squared(dot(normal, half)) * (alpha - 1) + 1, graze = 1 - fmaxf(dot(half, view), 0);
        float fresnel = squared(squared(graze)) * graze * 0.96f + 0.04f;
        float shine = fresnel * alpha / (4 * spread * spread), strength = light.power * facing / (square + 0.01f);
        for (int c = 0; c < 3; c++) total[c] += light.colour[c] * strength * (s.albedo[c] * (1.f / 255) + shine);
    }
    image[i] = {total[0], total[1], total[2], 1};
}
