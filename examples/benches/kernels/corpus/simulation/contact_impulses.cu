struct __align__(16) Contact { float x, y, u, v; };

struct Row {
    float3 axis;
    float mass, impulse;

    __device__ void relax(float3& v, float low, float high) {
        float speed = axis.x * v.x + axis.y * v.y + axis.z * v.z;
        float next = fminf(fmaxf(impulse - speed * mass, low), high), change = next - impulse;
        impulse = next;
        v.x += axis.x * change, v.y += axis.y * change, v.z += axis.z * change;
    }
};

__device__ Row row(float x, float y, float u, float v) {
    float lever = x * v - y * u;
    return {{u, v, lever}, 1 / (lever * lever + 1), 0};
}

extern "C" __global__ void contact_impulses(
    unsigned rounds, float friction, const Contact* __restrict__ contacts, const float3* __restrict__ before,
    float3* __restrict__ after, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    Row push[4], slide[4];
    for (int k = 0; k < 4; k++) {
        Contact c = contacts[4 * i + k];
        push[k] = row(c.x, c.y, c.u, c.v), slide[k] = row(c.x, c.y, c.v, -c.u);
    }
    float3 velocity = before[i];
    for (unsigned round = 0; round < rounds; round++)
        for (int k = 0; k < 4; k++) {
            push[k].relax(velocity, 0, INFINITY);
            float limit = friction * push[k].impulse;
            slide[k].relax(velocity, -limit, limit);
        }
    after[i] = velocity;
}
