#include <cuda_fp16.h>

struct __align__(16) Splat { float centre[2], conic[3], opacity; __half colour[4]; };

extern "C" __global__ void __launch_bounds__(256, 4) gaussian_splats(
    const int* __restrict__ starts, const int* __restrict__ order, const Splat* __restrict__ splats,
    float4* __restrict__ image) {
    __shared__ Splat batch[256];
    int tile = blockIdx.y * gridDim.x + blockIdx.x, t = threadIdx.y * 16 + threadIdx.x;
    float colour[3] = {}, clear = 1;
    bool is_done = false;
    for (int start = starts[tile], end = starts[tile + 1]; start < end; start += 256) {
        if (__syncthreads_and(is_done)) break;
        int count = min(256, end - start);
        if (t < count) batch[t] = splats[order[start + t]];
        __syncthreads();
        for (int k = 0; k < count && !is_done; k++) {
            const Splat& splat = batch[k];
            float dx = splat.centre[0] - threadIdx.x, dy = splat.centre[1] - threadIdx.y;
            float power = splat.conic[2] * dy * dy + (splat.conic[0] * dx + splat.conic[1] * dy) * dx;
            float alpha = fminf(splat.opacity * __expf(-power), 0.99f);
            if (alpha >= 1.f / 255) {
                for (int c = 0; c < 3; c++) colour[c] += __half2float(splat.colour[c]) * (alpha * clear);
                clear *= 1 - alpha;
                is_done = clear < 1e-4f;
            }
        }
    }
    int at = (blockIdx.y * 16 + threadIdx.y) * gridDim.x * 16 + blockIdx.x * 16 + threadIdx.x;
    image[at] = {colour[0], colour[1], colour[2], 1 - clear};
}
