extern "C" __global__ void lennard_jones(
    float size, float cutoff, const float4* __restrict__ positions, const int* __restrict__ counts,
    const int* __restrict__ neighbours, float4* __restrict__ forces, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float4 own = positions[i], total = {0, 0, 0, 0};
    float inverse = 1 / size;
    for (int k = 0, count = counts[i]; k < count; k++) {
        float4 other = positions[neighbours[k * n + i]];
        float dx = own.x - other.x, dy = own.y - other.y, dz = own.z - other.z;
        dx -= size * rintf(dx * inverse);
        dy -= size * rintf(dy * inverse);
        dz -= size * rintf(dz * inverse);
        float r2 = dx * dx + dy * dy + dz * dz;
        if (r2 < cutoff * cutoff) {
            float inv2 = 1 / r2, inv6 = inv2 * inv2 * inv2, strength = inv2 * inv6 * (48 * inv6 - 24);
            total.x += strength * dx;
            total.y += strength * dy;
            total.z += strength * dz;
            total.w += 2 * inv6 * (inv6 - 1);
        }
    }
    forces[i] = total;
}
