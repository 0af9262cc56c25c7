struct __align__(16) Rectangle { float left, top, right, bottom; };

__device__ float area(const Rectangle& r) { return fmaxf(r.right - r.left, 0) * fmaxf(r.bottom - r.top, 0); }

__device__ float overlap(const Rectangle& a, const Rectangle& b) {
    float common = area({fmaxf(a.left, b.left), fmaxf(a.top, b.top), fminf(a.right, b.right), fminf(a.bottom, b.bottom)});
    return common / (area(a) + area(b) - common);
}

extern "C" __global__ void __launch_bounds__(64) box_suppression(
    float threshold, const Rectangle* __restrict__ boxes, unsigned long long* __restrict__ masks, int n) {
    int row = blockIdx.y, column = blockIdx.x, t = threadIdx.x;
    if (column < row) return;
    __shared__ Rectangle others[64];
    int count = min(n - column * 64, 64), i = row * 64 + t;
    if (t < count) others[t] = boxes[column * 64 + t];
    __syncthreads();
    if (i >= n) return;
    Rectangle own = boxes[i];
    unsigned long long mask = 0;
    for (int k = row == column ? t + 1 : 0; k < count; k++)
        if (overlap(own, others[k]) > threshold) mask |= 1ull << k;
    masks[i * ((n + 63) / 64) + column] = mask;
}
