constexpr int REACH = 4;

extern "C" __global__ void __launch_bounds__(256) seismic_wave(
    int width, int height, int depth, const float* __restrict__ speed, const float* __restrict__ now,
    float* __restrict__ other) {
    const float weights[REACH + 1] = {-205.f / 24, 1.6f, -0.2f, 8.f / 315, -1.f / 560};
    __shared__ float tile[8 + 2 * REACH][32 + 2 * REACH];
    int tx = threadIdx.x, ty = threadIdx.y, u = tx + REACH, v = ty + REACH;
    int plane = width * height, column = (blockIdx.y * 8 + v) * width + blockIdx.x * 32 + u;
    float queue[2 * REACH + 1];
    for (int z = 0; z < 2 * REACH; z++) queue[z + 1] = now[z * plane + column];
    for (int z = REACH; z < depth - REACH; z++) {
        int at = z * plane + column;
#pragma unroll
        for (int k = 0; k < 2 * REACH; k++) queue[k] = queue[k + 1];
        queue[2 * REACH] = now[at + REACH * plane];
        tile[v][u] = queue[REACH];
        if (ty < REACH) {
            tile[ty][u] = now[at - REACH * width];
            tile[v + 8][u] = now[at + 8 * width];
        }
        if (tx < REACH) {
            tile[v][tx] = now[at - REACH];
            tile[v][u + 32] = now[at + 32];
        }
        __syncthreads();
        float laplacian = weights[0] * queue[REACH];
#pragma unroll
        for (int d = 1; d <= REACH; d++)
            laplacian += weights[d] * (queue[REACH - d] + queue[REACH + d] + tile[v - d][u] + tile[v + d][u] +
                                       tile[v][u - d] + tile[v][u + d]);
        other[at] = 2 * queue[REACH] - other[at] + speed[at] * laplacian;
        __syncthreads();
    }
}
