struct __align__(16) Vertex { float3 position; unsigned char bones[4]; float3 normal; unsigned char weights[4]; };
struct __align__(16) Posed { float position[3]; unsigned normal; };

__device__ float rotate(float4 row, float3 v) { return row.x * v.x + row.y * v.y + row.z * v.z; }

extern "C" __global__ void skinning(
    const float4* __restrict__ bones, const Vertex* __restrict__ vertices, Posed* __restrict__ posed, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    Vertex vertex = vertices[i];
    float4 blend[3] = {};
#pragma unroll
    for (int k = 0; k < 4; k++) {
        if (vertex.weights[k] == 0) continue;
        float w = vertex.weights[k] * (1.f / 255);
        for (int r = 0; r < 3; r++) {
            float4 row = bones[3 * vertex.bones[k] + r];
            blend[r].x += row.x * w, blend[r].y += row.y * w, blend[r].z += row.z * w, blend[r].w += row.w * w;
        }
    }
    Posed result = {};
    float normal[3];
    for (int r = 0; r < 3; r++) {
        result.position[r] = rotate(blend[r], vertex.position) + blend[r].w;
        normal[r] = rotate(blend[r], vertex.normal);
    }
    float scale = 511 * rsqrtf(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]);
    for (int r = 0; r < 3; r++) result.normal |= ((int)(normal[r] * scale) & 1023) << 10 * r;
    posed[i] = result;
}
