struct __align__(16) Particle { float3 position; float charge; float3 momentum; unsigned id; };
struct __align__(8) Fields { float3 electric, magnetic; };

__device__ float3 along(float3 a, float3 d, float by) { return {a.x + d.x * by, a.y + d.y * by, a.z + d.z * by}; }
__device__ float3 cross(float3 a, float3 b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
__device__ float one_plus_square(float3 v) { return 1 + v.x * v.x + v.y * v.y + v.z * v.z; }

extern "C" __global__ void __maxnreg__(64) boris_push(
    unsigned side, float dt, const Fields* __restrict__ fields, Particle* __restrict__ particles, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    Particle p = particles[i];
    float position[3] = {p.position.x, p.position.y, p.position.z};
    float3 electric = {0, 0, 0}, magnetic = {0, 0, 0};
#pragma unroll
    for (int corner = 0; corner < 8; corner++) {
        unsigned node = 0;
        float weight = 1;
        for (int axis = 2; axis >= 0; axis--) {
            unsigned is_far = corner >> axis & 1;
            float fraction = position[axis] - truncf(position[axis]);
            node = node * side + (((unsigned)position[axis] + is_far) & (side - 1));
            weight *= is_far ? fraction : 1 - fraction;
        }
        Fields near = fields[node];
        electric = along(electric, near.electric, weight);
        magnetic = along(magnetic, near.magnetic, weight);
    }
    float kick = 0.5f * dt * p.charge;
    float3 u = along(p.momentum, electric, kick);
    float slow = rsqrtf(one_plus_square(u));
    float3 turn = {magnetic.x * kick * slow, magnetic.y * kick * slow, magnetic.z * kick * slow};
    u = along(u, cross(along(u, cross(u, turn), 1), turn), 2 / one_plus_square(turn));
    p.momentum = along(u, electric, kick);
    float3 moved = along(p.position, p.momentum, dt * rsqrtf(one_plus_square(p.momentum)));
    auto wrap = [&](float c) { return c - side * floorf(c / side); };
    p.position = {wrap(moved.x), wrap(moved.y), wrap(moved.z)};
    particles[i] = p;
}
