// Compile with `nvcc -ptx smooth.cu`.

__constant__ float weights[3];

extern "C" __global__ void smooth(unsigned n, const float* x, float* y) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (n >= 3 && i < n - 2) y[i] = weights[0] * x[i] + weights[1] * x[i + 1] + weights[2] * x[i + 2];
}
