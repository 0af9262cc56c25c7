#include <climits>

extern "C" __global__ void jump_flood(
    int width, int height, int jump, const short2* __restrict__ seeds, short2* __restrict__ next) {
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, least = INT_MAX;
    if (x >= width || y >= height) return;
    short2 nearest = {-1, -1};
#pragma unroll
    for (int dy = -1; dy <= 1; dy++)
#pragma unroll
        for (int dx = -1; dx <= 1; dx++) {
            int u = x + dx * jump, v = y + dy * jump;
            if (u < 0 || v < 0 || u >= width || v >= height) continue;
            short2 seed = seeds[v * width + u];
            int distance = (seed.x - x) * (seed.x - x) + (seed.y - y) * (seed.y - y);
            if ((seed.x != -1 || seed.y != -1) && distance < least) nearest = seed, least = distance;
        }
    next[y * width + x] = nearest;
}
