struct Moments { float count, mean, squares; };

__device__ Moments join_warp(Moments a) {
    for (int d = 16; d > 0; d >>= 1) {
        Moments b = {__shfl_xor_sync(~0u, a.count, d), __shfl_xor_sync(~0u, a.mean, d), __shfl_xor_sync(~0u, a.squares, d)};
        float count = a.count + b.count, gap = b.mean - a.mean, share = b.count / fmaxf(count, 1);
        a = {count, a.mean + gap * share, a.squares + b.squares + gap * gap * a.count * share};
    }
    return a;
}

extern "C" __global__ void batch_norm_stats(
    int batch, int area, const float* __restrict__ x, float* __restrict__ means,
    float* __restrict__ variances) {
    __shared__ Moments partial[8];
    int channel = blockIdx.x, t = threadIdx.x;
    Moments own = {};
    for (int image = 0; image < batch; image++) {
        int start = (image * gridDim.x + channel) * area;
        for (int at = start + t; at < start + area; at += 256) {
            float gap = x[at] - own.mean;
            own.mean += gap / ++own.count;
            own.squares += gap * (x[at] - own.mean);
        }
    }
    own = join_warp(own);
    if (t % 32 == 0) partial[t / 32] = own;
    __syncthreads();
    if (t >= 32) return;
    own = join_warp(t < 8 ? partial[t] : Moments{});
    if (t == 0) means[channel] = own.mean, variances[channel] = own.squares / own.count;
}
