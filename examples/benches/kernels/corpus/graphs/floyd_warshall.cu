constexpr int TILE = 32;

extern "C" __global__ void floyd_warshall(int n, int band, unsigned* __restrict__ distances) {
    __shared__ unsigned into[TILE][TILE], onward[TILE][TILE];
    int bx = blockIdx.x, by = blockIdx.y, x = threadIdx.x;
    if (bx == band || by == band) return;
    auto at = [&](int tile_y, int tile_x, int y) { return (tile_y * TILE + y) * n + tile_x * TILE + x; };
    for (int y = threadIdx.y; y < TILE; y += 8) {
        into[y][x] = distances[at(by, band, y)];
        onward[y][x] = distances[at(band, bx, y)];
    }
    __syncthreads();
    for (int y = threadIdx.y; y < TILE; y += 8) {
        unsigned distance = distances[at(by, bx, y)];
#pragma unroll
        for (int k = 0; k < TILE; k++) distance = min(distance, into[y][k] + onward[k][x]);
        distances[at(by, bx, y)] = distance;
    }
}
