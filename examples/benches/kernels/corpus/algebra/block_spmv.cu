extern "C" __global__ void block_spmv(
    double alpha, const int* __restrict__ offsets, const int* __restrict__ columns,
    const double* __restrict__ blocks, const double* __restrict__ x, double* __restrict__ y, int rows) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    double total[3] = {};
    for (int k = offsets[row], end = offsets[row + 1]; k < end; k++) {
        const double *block = blocks + 9 * (size_t)k, *part = x + 3 * columns[k];
#pragma unroll
        for (int r = 0; r < 3; r++)
            total[r] += block[3 * r] * part[0] + block[3 * r + 1] * part[1] + block[3 * r + 2] * part[2];
    }
    for (int r = 0; r < 3; r++) y[3 * row + r] = alpha * total[r];
}
