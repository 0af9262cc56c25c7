extern "C" __global__ void sph_density(
    int side, const int* __restrict__ starts, const float4* __restrict__ particles,
    float* __restrict__ densities, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float4 own = particles[i];
    int3 home = {(int)own.x, (int)own.y, (int)own.z};
    float density = 0;
    for (int dz = -1; dz <= 1; dz++)
        for (int dy = -1; dy <= 1; dy++)
            for (int dx = -1; dx <= 1; dx++) {
                int x = home.x + dx, y = home.y + dy, z = home.z + dz;
                if (x < 0 || x >= side || y < 0 || y >= side || z < 0 || z >= side) continue;
                int cell = (z * side + y) * side + x;
                for (int k = starts[cell], end = starts[cell + 1]; k < end; k++) {
                    float4 other = particles[k];
                    float3 d = {own.x - other.x, own.y - other.y, own.z - other.z};
                    float room = 1 - (d.x * d.x + d.y * d.y + d.z * d.z);
                    if (room > 0) density += other.w * room * (room * room);
                }
            }
    densities[i] = density * (315 / (64 * 3.14159265f));
}
