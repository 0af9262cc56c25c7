struct __align__(16) Vertex { float3 position; unsigned normal; };

__device__ void basis(float t, float4& value, float4& slope) {
    float s = 1 - t;
    value = {s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t};
    slope = {-3 * s * s, 3 * s * (s - 2 * t), 3 * t * (2 * s - t), 3 * t * t};
}

__device__ float3 blend(const float3* p, float4 w) {
    return {p[0].x * w.x + p[1].x * w.y + p[2].x * w.z + p[3].x * w.w,
            p[0].y * w.x + p[1].y * w.y + p[2].y * w.z + p[3].y * w.w,
            p[0].z * w.x + p[1].z * w.y + p[2].z * w.z + p[3].z * w.w};
}

extern "C" __global__ void __launch_bounds__(128) bezier_patches(
    unsigned side, const float3* __restrict__ points, const unsigned* __restrict__ indices, Vertex* __restrict__ vertices) {
    __shared__ float3 net[4][4];
    unsigned patch = blockIdx.x, t = threadIdx.x, count = side * side;
    if (t < 16) net[t / 4][t % 4] = points[indices[patch * 16 + t]];
    __syncthreads();
    float step = 1.f / (side - 1);
    for (unsigned i = t; i < count; i += 128) {
        float4 u, du, v, dv;
        basis(i % side * step, u, du), basis(i / side * step, v, dv);
        float3 curve[4], slopes[4];
        for (int k = 0; k < 4; k++) curve[k] = blend(net[k], u), slopes[k] = blend(net[k], du);
        float3 a = blend(slopes, v), b = blend(curve, dv);
        float x = a.y * b.z - a.z * b.y, y = a.z * b.x - a.x * b.z, z = a.x * b.y - a.y * b.x;
        float scale = 511 * rsqrtf(1e-12f + x * x + y * y + z * z);
        auto pack = [&](float c) { return unsigned(c * scale + 512.5f); };
        vertices[patch * count + i] = {blend(curve, v), pack(x) | pack(y) << 10 | pack(z) << 20};
    }
}
