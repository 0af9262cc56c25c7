constexpr int EACH = 8;

extern "C" __global__ void merge_path(
    const long long* __restrict__ a, const long long* __restrict__ b, long long* __restrict__ merged, int m,
    int n) {
    int start = (blockIdx.x * blockDim.x + threadIdx.x) * EACH;
    if (start >= m + n) return;
    int low = max(start - n, 0), high = min(start, m);
    while (low < high) {
        int middle = (low + high) / 2;
        if (a[middle] <= b[start - 1 - middle]) low = middle + 1;
        else high = middle;
    }
    int i = low, j = start - low;
#pragma unroll
    for (int k = 0; k < EACH; k++) {
        if (start + k >= m + n) break;
        merged[start + k] = j >= n || (i < m && a[i] <= b[j]) ? a[i++] : b[j++];
    }
}
