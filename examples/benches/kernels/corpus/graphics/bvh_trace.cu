#include <cfloat>

struct __align__(16) Node { float3 low; unsigned first; float3 high; unsigned count; };

__device__ float3 operator-(float3 a, float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
__device__ float3 operator*(float3 a, float3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
__device__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

__device__ bool hits_box(const Node& node, float3 origin, float3 inverse, float limit) {
    float3 a = (node.low - origin) * inverse, b = (node.high - origin) * inverse;
    float near = fmaxf(fmaxf(fminf(a.x, b.x), fminf(a.y, b.y)), fminf(a.z, b.z));
    float far = fminf(fminf(fmaxf(a.x, b.x), fmaxf(a.y, b.y)), fmaxf(a.z, b.z));
    return fmaxf(near, 0) <= fminf(far, limit);
}

extern "C" __global__ void bvh_trace(
    float3 origin, const float3* __restrict__ directions, const Node* __restrict__ nodes,
    const float4* __restrict__ spheres, unsigned* __restrict__ hits, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float3 direction = directions[i], inverse = {1 / direction.x, 1 / direction.y, 1 / direction.z};
    unsigned stack[32], hit = ~0u;
    int depth = 1;
    float nearest = FLT_MAX;
    stack[0] = 0;
    while (depth > 0) {
        Node node = nodes[stack[--depth]];
        if (!hits_box(node, origin, inverse, nearest)) continue;
        if (node.count == 0) {
            stack[depth++] = node.first + 1;
            stack[depth++] = node.first;
        }
        for (unsigned s = node.first; s < node.first + node.count; s++) {
            float4 sphere = spheres[s];
            float3 to = make_float3(sphere.x, sphere.y, sphere.z) - origin;
            float along = dot(to, direction), square = along * along + (sphere.w * sphere.w - dot(to, to));
            if (square < 0) continue;
            float t = along - sqrtf(square);
            if (t > 0 && t < nearest) nearest = t, hit = s;
        }
    }
    hits[i] = hit;
}
