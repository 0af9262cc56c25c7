constexpr float NEVER = -1e30f;

__device__ float log_sum_exp(float a, float b, float c) {
    float top = fmaxf(a, fmaxf(b, c));
    return top + logf(expf(a - top) + expf(b - top) + expf(c - top));
}

extern "C" __global__ void __launch_bounds__(128) ctc_loss(
    int frames, int classes, const float* __restrict__ log_probabilities, const int* __restrict__ starts,
    const unsigned short* __restrict__ labels, float* __restrict__ losses) {
    __shared__ float alphas[2][128];
    int utterance = blockIdx.x, s = threadIdx.x, states = 2 * (starts[utterance + 1] - starts[utterance]) + 1;
    const unsigned short* transcript = labels + starts[utterance];
    bool is_label = s % 2 == 1 && s < states;
    int label = is_label ? transcript[s / 2] : 0;
    bool can_skip = is_label && s > 1 && label != transcript[s / 2 - 1];
    const float* own = log_probabilities + (size_t)utterance * frames * classes;
    alphas[0][s] = s < 2 ? own[label] : NEVER;
    __syncthreads();
    for (int t = 1; t < frames; t++) {
        if (s < states) {
            const float* before = alphas[(t - 1) & 1];
            alphas[t & 1][s] = log_sum_exp(before[s], s > 0 ? before[s - 1] : NEVER, can_skip ? before[s - 2] : NEVER) +
                               own[t * classes + label];
        }
        __syncthreads();
    }
    if (s == 0) {
        const float* last = alphas[(frames - 1) & 1];
        losses[utterance] = -log_sum_exp(last[states - 1], last[states - 2], NEVER);
    }
}
