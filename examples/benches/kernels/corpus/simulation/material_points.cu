struct __align__(16) Point { float position[3], volume, velocity[3], affine[3][3]; };

extern "C" __global__ void __launch_bounds__(128) material_points(
    int side, float stiffness, const Point* __restrict__ points, float* __restrict__ nodes, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, base[3];
    if (i >= n) return;
    Point point = points[i];
    float within[3], along[3][3];
    for (int k = 0; k < 3; k++) {
        base[k] = point.position[k] - 0.5f;
        float f = within[k] = point.position[k] - base[k];
        along[k][0] = 0.5f * (1.5f - f) * (1.5f - f);
        along[k][1] = 0.75f - (f - 1) * (f - 1);
        along[k][2] = 0.5f * (f - 0.5f) * (f - 0.5f);
        point.affine[k][k] -= stiffness * (point.volume - 1);
    }
#pragma unroll
    for (int z = 0; z < 3; z++)
        for (int y = 0; y < 3; y++)
            for (int x = 0; x < 3; x++) {
                float3 arm = {x - within[0], y - within[1], z - within[2]};
                float weight = along[2][z] * along[1][y] * along[0][x];
                float* node = nodes + 4 * (((base[2] + z) * side + base[1] + y) * side + base[0] + x);
                for (int k = 0; k < 3; k++) {
                    const float* row = point.affine[k];
                    atomicAdd(node + k, weight * (point.velocity[k] + (row[0] * arm.x + row[1] * arm.y + row[2] * arm.z)));
                }
                atomicAdd(node + 3, weight);
            }
}
