__device__ double2 operator+(double2 a, double2 b) { return {a.x + b.x, a.y + b.y}; }

extern "C" __global__ void split_gain(
    int bins, double lambda, double least_weight, const double2* __restrict__ histograms,
    float* __restrict__ gains, unsigned* __restrict__ splits, int features) {
    int feature = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (feature >= features) return;
    const double2* histogram = histograms + (size_t)feature * bins;
    double2 total = {0, 0}, before = {0, 0};
    for (int bin = lane; bin < bins; bin += 32) total = total + histogram[bin];
    for (int d = 16; d > 0; d >>= 1) total = total + double2{__shfl_xor_sync(~0u, total.x, d), __shfl_xor_sync(~0u, total.y, d)};
    auto score = [&](double2 sums) { return sums.x * sums.x / (sums.y + lambda); };
    float best = 0;
    unsigned split = ~0u;
    for (int start = 0; start < bins; start += 32) {
        double2 left = start + lane < bins ? histogram[start + lane] : double2{0, 0};
        for (int d = 1; d < 32; d *= 2) {
            double2 other = {__shfl_up_sync(~0u, left.x, d), __shfl_up_sync(~0u, left.y, d)};
            if (lane >= d) left = other + left;
        }
        left = before + left;
        double2 right = {total.x - left.x, total.y - left.y};
        if (fmin(left.y, right.y) >= least_weight) {
            float gain = score(left) + score(right) - score(total);
            if (gain > best) best = gain, split = start + lane;
        }
        before = {__shfl_sync(~0u, left.x, 31), __shfl_sync(~0u, left.y, 31)};
    }
    float gain = best;
    for (int d = 16; d > 0; d >>= 1) gain = fmaxf(gain, __shfl_xor_sync(~0u, gain, d));
    split = __reduce_min_sync(~0u, best == gain ? split : ~0u);
    if (lane == 0) gains[feature] = gain, splits[feature] = split;
}
