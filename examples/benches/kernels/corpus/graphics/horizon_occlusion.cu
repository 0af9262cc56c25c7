constexpr int DIRECTIONS = 4, STEPS = 6;

__device__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ float unpack(unsigned char c) { return c * (2.f / 255) - 1; }

extern "C" __global__ void __launch_bounds__(256) horizon_occlusion(
    int width, int height, float pitch, float radius, const float* __restrict__ depths,
    const uchar4* __restrict__ normals, float* __restrict__ light) {
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    if (x >= width || y >= height) return;
    auto position = [&](int u, int v) {
        float z = depths[v * width + u];
        return float3{(u - 0.5f * width) * pitch * z, (v - 0.5f * height) * pitch * z, z};
    };
    uchar4 packed = normals[y * width + x];
    float3 centre = position(x, y), normal = {unpack(packed.x), unpack(packed.y), unpack(packed.z)};
    float jitter = ((x & 3) * 4 + (y & 3)) / 16.f, stride = radius / (centre.z * pitch * STEPS);
    float falloff = 1 / (radius * radius), occlusion = 0;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        float s, c, horizon = 0;
        sincosf((direction + jitter) * (6.2831855f / DIRECTIONS), &s, &c);
        for (int step = 1; step <= STEPS; step++) {
            float reach = step * stride;
            int u = x + int(reach * c), v = y + int(reach * s);
            if (u < 0 || u >= width || v < 0 || v >= height) continue;
            float3 point = position(u, v), arm = {point.x - centre.x, point.y - centre.y, point.z - centre.z};
            float square = dot(arm, arm) + 1e-6f;
            horizon = fmaxf(horizon, dot(normal, arm) * rsqrtf(square) * fmaxf(1 - square * falloff, 0));
        }
        occlusion += horizon;
    }
    light[y * width + x] = 1 - occlusion / DIRECTIONS;
}
