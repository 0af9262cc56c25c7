struct Body { float4 orientation; float3 position, velocity, spin, half_size; };
struct Mat3 { float3 x, y, z; };

__device__ float3 operator+(float3 a, float3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
__device__ float3 operator*(float3 a, float s) { return {a.x * s, a.y * s, a.z * s}; }
__device__ float3 operator*(const Mat3& m, float3 v) { return m.x * v.x + m.y * v.y + m.z * v.z; }
__device__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ float3 cross(float3 a, float3 b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
__device__ float3 to_local(const Mat3& m, float3 v) { return {dot(m.x, v), dot(m.y, v), dot(m.z, v)}; }

__device__ Mat3 from_quat(float4 q) {
    float x = 2 * q.x, y = 2 * q.y, z = 2 * q.z;
    return {{1 - (q.y * y + q.z * z), q.x * y + q.w * z, q.x * z - q.w * y},
            {q.x * y - q.w * z, 1 - (q.x * x + q.z * z), q.y * z + q.w * x},
            {q.x * z + q.w * y, q.y * z - q.w * x, 1 - (q.x * x + q.y * y)}};
}

extern "C" __global__ void rigid_bodies(
    const Body* __restrict__ bodies, const float4* __restrict__ floor, Body* __restrict__ stepped, float dt, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    Body body = bodies[i];
    body.velocity.y -= 9.8f * dt;
    Mat3 rotation = from_quat(body.orientation);
    float4 plane = floor[0];
    float3 normal = {plane.x, plane.y, plane.z}, h = body.half_size, up = to_local(rotation, normal);
    float3 corner = rotation * float3{copysignf(h.x, -up.x), copysignf(h.y, -up.y), copysignf(h.z, -up.z)};
    float depth = plane.w - dot(normal, body.position + corner);
    float approach = dot(normal, body.velocity + cross(body.spin, corner));
    if (depth > 0 && approach < 0) {
        float sum = dot(h, h);
        float3 inertia = float3{sum - h.x * h.x, sum - h.y * h.y, sum - h.z * h.z} * (1.f / 3);
        float3 lever = cross(corner, normal), local = to_local(rotation, lever);
        float3 turn = rotation * float3{local.x / inertia.x, local.y / inertia.y, local.z / inertia.z};
        float impulse = -1.4f * approach / (1 + dot(lever, turn));
        body.velocity = body.velocity + normal * impulse;
        body.spin = body.spin + turn * impulse;
        body.position = body.position + normal * depth;
    }
    body.position = body.position + body.velocity * dt;
    float4 q = body.orientation;
    float3 step = body.spin * (0.5f * dt), axis = {q.x, q.y, q.z};
    float3 v = axis + step * q.w + cross(step, axis);
    float w = q.w - dot(step, axis), length = sqrtf(dot(v, v) + w * w);
    body.orientation = {v.x / length, v.y / length, v.z / length, w / length};
    stepped[i] = body;
}
