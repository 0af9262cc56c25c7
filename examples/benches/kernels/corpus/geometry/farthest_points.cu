#include <cfloat>

constexpr int EACH = 8;

__device__ void farthest_in_warp(float& best, int& index) {
    for (int d = 16; d > 0; d >>= 1) {
        float other = __shfl_xor_sync(~0u, best, d);
        int its = __shfl_xor_sync(~0u, index, d);
        if (other > best || (other == best && its < index)) best = other, index = its;
    }
}

extern "C" __global__ void __launch_bounds__(256) farthest_points(
    int samples, const float3* __restrict__ clouds, int* __restrict__ chosen) {
    __shared__ float bests[8];
    __shared__ int indices[8];
    int t = threadIdx.x, lane = t % 32, last = 0;
    const float3* points = clouds + blockIdx.x * 256 * EACH;
    float3 own[EACH];
    float distances[EACH];
    for (int k = 0; k < EACH; k++) own[k] = points[k * 256 + t], distances[k] = FLT_MAX;
    for (int sample = 0; sample < samples; sample++) {
        float3 newest = points[last];
        float best = -1;
#pragma unroll
        for (int k = 0; k < EACH; k++) {
            float x = own[k].x - newest.x, y = own[k].y - newest.y, z = own[k].z - newest.z;
            distances[k] = fminf(distances[k], x * x + y * y + z * z);
            if (distances[k] > best) best = distances[k], last = k * 256 + t;
        }
        farthest_in_warp(best, last);
        if (lane == 0) bests[t / 32] = best, indices[t / 32] = last;
        __syncthreads();
        best = bests[lane % 8], last = indices[lane % 8];
        farthest_in_warp(best, last);
        if (t == 0) chosen[blockIdx.x * samples + sample] = last;
        __syncthreads();
    }
}
