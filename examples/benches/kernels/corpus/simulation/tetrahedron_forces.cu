struct Matrix { double m[3][3]; };

__device__ Matrix operator*(const Matrix& a, const Matrix& b) {
    Matrix c = {};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            for (int k = 0; k < 3; k++) c.m[i][j] += a.m[i][k] * b.m[k][j];
    return c;
}

__device__ Matrix transposed(const Matrix& a) {
    Matrix t;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) t.m[i][j] = a.m[j][i];
    return t;
}

extern "C" __global__ void tetrahedron_forces(
    double mu, double lambda, const uint4* __restrict__ corners, const Matrix* __restrict__ rest_inverses,
    const double* __restrict__ volumes, const double* __restrict__ positions, double* forces, int n) {
    int e = blockIdx.x * blockDim.x + threadIdx.x;
    if (e >= n) return;
    uint4 corner = corners[e];
    unsigned nodes[4] = {corner.x, corner.y, corner.z, corner.w};
    Matrix edges, rest_inverse = rest_inverses[e];
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) edges.m[i][j] = positions[3 * nodes[j] + i] - positions[3 * nodes[3] + i];
    Matrix deformation = edges * rest_inverse, strain = transposed(deformation) * deformation, stress;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) strain.m[i][j] = 0.5 * (strain.m[i][j] - (i == j));
    double pressure = lambda * (strain.m[0][0] + strain.m[1][1] + strain.m[2][2]), volume = volumes[e];
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) stress.m[i][j] = 2 * mu * strain.m[i][j] + pressure * (i == j);
    Matrix h = deformation * stress * transposed(rest_inverse);
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
        double total = 0;
        for (int j = 0; j < 3; j++) {
            double pull = h.m[axis][j] * volume;
            atomicAdd(&forces[3 * nodes[j] + axis], -pull);
            total += pull;
        }
        atomicAdd(&forces[3 * nodes[3] + axis], total);
    }
}
