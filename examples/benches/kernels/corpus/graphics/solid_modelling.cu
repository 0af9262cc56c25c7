enum Code : unsigned { SPHERE, CUBOID, TORUS, BLEND, CARVE };
struct __align__(16) Instruction { Code code; float3 centre, size; float radius; };

__device__ float length(float x, float y) { return sqrtf(x * x + y * y); }
__device__ float length(float x, float y, float z) { return sqrtf(x * x + y * y + z * z); }

extern "C" __global__ void solid_modelling(
    int side, const Instruction* __restrict__ program, float* __restrict__ distances, int steps, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, len = 0;
    if (i >= n) return;
    float3 voxel = {(i % side + 0.5f) / side, (i / side % side + 0.5f) / side, (i / (side * side) + 0.5f) / side};
    float stack[8];
    for (int k = 0; k < steps; k++) {
        const Instruction& step = program[k];
        float x = voxel.x - step.centre.x, y = voxel.y - step.centre.y, z = voxel.z - step.centre.z, distance;
        switch (step.code) {
        case SPHERE: distance = length(x, y, z) - step.radius; break;
        case CUBOID:
            x = fabsf(x) - step.size.x, y = fabsf(y) - step.size.y, z = fabsf(z) - step.size.z;
            distance = length(fmaxf(x, 0), fmaxf(y, 0), fmaxf(z, 0)) + fminf(fmaxf(fmaxf(x, y), z), 0);
            break;
        case TORUS: distance = length(length(x, z) - step.size.x, y) - step.radius; break;
        case BLEND: {
            float a = stack[--len], b = stack[--len], h = fmaxf(step.radius - fabsf(a - b), 0) / step.radius;
            distance = fminf(a, b) - 0.25f * h * h * step.radius;
            break;
        }
        case CARVE: len -= 2, distance = fmaxf(-stack[len + 1], stack[len]); break;
        default: continue;
        }
        stack[len++] = distance;
    }
    distances[i] = stack[len - 1];
}
