struct __align__(16) Matrix { double m[4][4]; };

__device__ Matrix operator*(const Matrix& a, const Matrix& b) {
    Matrix product = {};
    for (int r = 0; r < 4; r++)
        for (int c = 0; c < 4; c++)
            for (int k = 0; k < 4; k++) product.m[r][c] += a.m[r][k] * b.m[k][c];
    return product;
}

extern "C" __global__ void __launch_bounds__(128) matrix_exponential(
    const Matrix* __restrict__ matrices, Matrix* __restrict__ exponentials, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, squarings = 0;
    if (i >= n) return;
    Matrix matrix = matrices[i], sum = {};
    double norm = 0, scale = 1;
    for (auto& row : matrix.m) norm = fmax(norm, fabs(row[0]) + fabs(row[1]) + fabs(row[2]) + fabs(row[3]));
    for (; norm * scale > 0.5; scale *= 0.5) squarings++;
    for (int k = 0; k < 4; k++) sum.m[k][k] = 1;
    for (int order = 12; order >= 1; order--) {
        Matrix product = matrix * sum;
        double factor = scale / order;
        for (int r = 0; r < 4; r++)
            for (int c = 0; c < 4; c++) sum.m[r][c] = (r == c) + factor * product.m[r][c];
    }
    for (int k = 0; k < squarings; k++) sum = sum * sum;
    exponentials[i] = sum;
}
