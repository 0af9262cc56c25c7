constexpr int N = 8;

struct __align__(16) Row { float v[N]; };

extern "C" __global__ void pivoted_determinant(
    const Row* __restrict__ rows, float* __restrict__ determinants) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, lane = i % N, unused = (1 << N) - 1;
    Row row = rows[i];
    float determinant = 1;
#pragma unroll
    for (int column = 0; column < N; column++) {
        float size = unused >> lane & 1 ? fabsf(row.v[column]) : -1;
        unsigned chosen = lane;
        for (int d = N / 2; d > 0; d >>= 1) {
            float other = __shfl_xor_sync(~0u, size, d, N);
            unsigned its = __shfl_xor_sync(~0u, chosen, d, N);
            if (!(size > other || (size == other && chosen > its))) size = other, chosen = its;
        }
        unused &= ~(1u << chosen);
        float pivot = __shfl_sync(~0u, row.v[column], chosen, N), factor = -row.v[column] / pivot;
        determinant *= __popc(unused & ((1u << chosen) - 1)) % 2 ? -pivot : pivot;
#pragma unroll
        for (int k = column + 1; k < N; k++) row.v[k] += factor * __shfl_sync(~0u, row.v[k], chosen, N);
    }
    if (lane == 0) determinants[i / N] = determinant;
}
