constexpr int SIDE = 32, TEXELS = 6 * SIDE * SIDE;

__device__ float3 direction(int face, float u, float v) {
    switch (face) {
    case 0: return {1, -v, -u};
    case 1: return {-1, -v, u};
    case 2: return {u, 1, v};
    case 3: return {u, -1, -v};
    case 4: return {u, -v, 1};
    default: return {-u, -v, -1};
    }
}

extern "C" __global__ void __launch_bounds__(128) probe_harmonics(
    const unsigned* __restrict__ cubes, float* __restrict__ harmonics, int probes) {
    int probe = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (probe >= probes) return;
    float sums[9][3] = {};
    for (int at = lane; at < TEXELS; at += 32) {
        unsigned texel = cubes[probe * TEXELS + at];
        float u = (2 * (at % SIDE) + 1) / float(SIDE) - 1, v = (2 * (at / SIDE % SIDE) + 1) / float(SIDE) - 1;
        float inverse = rsqrtf(1 + u * u + v * v), solid_angle = inverse * inverse * inverse * (4.f / (SIDE * SIDE));
        float scale = __uint_as_float(((texel >> 27) + 103) << 23);
        float3 d = direction(at / (SIDE * SIDE), u, v);
        float x = d.x * inverse, y = d.y * inverse, z = d.z * inverse;
        float weights[9] = {0.282095f, 0.488603f * y, 0.488603f * z, 0.488603f * x, 1.092548f * x * y, 1.092548f * y * z,
                            0.315392f * (3 * z * z - 1), 1.092548f * x * z, 0.546274f * (x * x - y * y)};
        for (int c = 0; c < 3; c++) {
            float level = (texel >> 9 * c & 511) * scale * solid_angle;
            for (int k = 0; k < 9; k++) sums[k][c] += weights[k] * level;
        }
    }
#pragma unroll
    for (int k = 0; k < 27; k++) {
        float sum = sums[k / 3][k % 3];
        for (int d = 16; d > 0; d >>= 1) sum += __shfl_xor_sync(~0u, sum, d);
        if (lane == 0) harmonics[probe * 27 + k] = sum;
    }
}
