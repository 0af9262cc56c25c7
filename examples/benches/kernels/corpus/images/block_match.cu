constexpr int SIZE = 8, SHIFTS = 16, AREA = SIZE + SHIFTS;

extern "C" __global__ void block_match(
    int width, const unsigned char* __restrict__ current, const unsigned char* __restrict__ previous,
    unsigned* __restrict__ motions) {
    __shared__ unsigned char patch[SIZE][SIZE], area[AREA][AREA];
    __shared__ unsigned partial[8];
    int dx = threadIdx.x, dy = threadIdx.y, left = blockIdx.x * SIZE, top = blockIdx.y * SIZE, t = dy * SHIFTS + dx;
    if (dx < SIZE && dy < SIZE) patch[dy][dx] = current[(top + dy) * width + left + dx];
    for (int k = t; k < AREA * AREA; k += SHIFTS * SHIFTS)
        area[k / AREA][k % AREA] = previous[(top + k / AREA) * (width + SHIFTS) + left + k % AREA];
    __syncthreads();
    unsigned cost = 0;
#pragma unroll
    for (int y = 0; y < SIZE; y++)
        for (int x = 0; x < SIZE; x++) cost = __usad(patch[y][x], area[dy + y][dx + x], cost);
    unsigned best = __reduce_min_sync(~0u, cost << 8 | t);
    if (t % 32 == 0) partial[t / 32] = best;
    __syncthreads();
    if (t == 0) {
        for (int k = 1; k < 8; k++) best = min(best, partial[k]);
        motions[blockIdx.y * gridDim.x + blockIdx.x] = best;
    }
}
