constexpr int GROUPS = 175;

extern "C" __global__ void group_by(
    int from, int to, const int* __restrict__ dates, const unsigned char* __restrict__ nations,
    const unsigned char* __restrict__ years, const long long* __restrict__ prices,
    const unsigned char* __restrict__ discounts, unsigned long long* revenues, unsigned* counts, int n) {
    __shared__ unsigned long long own_revenues[GROUPS];
    __shared__ unsigned own_counts[GROUPS];
    int t = threadIdx.x;
    if (t < GROUPS) own_revenues[t] = 0, own_counts[t] = 0;
    __syncthreads();
    for (int row = blockIdx.x * blockDim.x + t; row < n; row += gridDim.x * blockDim.x) {
        if (dates[row] < from || dates[row] >= to) continue;
        int group = nations[row] * 7 + years[row];
        atomicAdd(&own_revenues[group], prices[row] * (100 - discounts[row]) / 100);
        atomicAdd(&own_counts[group], 1);
    }
    __syncthreads();
    if (t < GROUPS && own_counts[t] > 0) {
        atomicAdd(&revenues[t], own_revenues[t]);
        atomicAdd(&counts[t], own_counts[t]);
    }
}
