extern "C" __global__ void int8_gemm(
    int n, int quads, float scale, const int* __restrict__ a, const int* __restrict__ b,
    signed char* __restrict__ c) {
    __shared__ int a_tile[64][17], b_tile[64][17];
    int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * 64, col = blockIdx.x * 64;
    int sums[4][4] = {};
    for (int start = 0; start < quads; start += 16) {
#pragma unroll
        for (int i = 0; i < 4; i++) {
            int r = ty + 16 * i;
            a_tile[r][tx] = a[(row + r) * quads + start + tx];
            b_tile[r][tx] = b[(col + r) * quads + start + tx];
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < 16; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++)
                    sums[i][j] = __dp4a(a_tile[ty + 16 * i][k], b_tile[tx + 16 * j][k], sums[i][j]);
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            c[(row + ty + 16 * i) * n + col + tx + 16 * j] = min(max(__float2int_rn(sums[i][j] * scale), -128), 127);
}
