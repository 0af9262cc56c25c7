// Compile with `nvcc -ptx restrict.cu`.

extern "C" __global__ void scale(const float* __restrict__ x, const float* factor, float* __restrict__ y) {
    y[threadIdx.x] = x[threadIdx.x] * *factor;
}

extern "C" __global__ void scale_by_constant(const float* x, const float* factor, float* y) {
    y[threadIdx.x] = x[threadIdx.x] * __ldg(factor);
}
