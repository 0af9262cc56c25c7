struct Settings { float discount, smoothing, clip; };
struct __align__(16) Transition { float reward, value, log_probability; unsigned is_last; };

extern "C" __global__ void advantages(
    Settings settings, const float* __restrict__ final_values, const Transition* __restrict__ rollout,
    const float* __restrict__ log_probabilities, float* __restrict__ returns, float* __restrict__ grads,
    int environments, int steps) {
    int environment = blockIdx.x * blockDim.x + threadIdx.x;
    if (environment >= environments) return;
    float next_value = final_values[environment], advantage = 0;
    for (int t = steps - 1; t >= 0; t--) {
        int at = t * environments + environment;
        Transition step = rollout[at];
        float carry = step.is_last ? 0 : settings.discount;
        advantage = step.reward + carry * next_value - step.value + carry * settings.smoothing * advantage;
        next_value = step.value;
        returns[at] = advantage + step.value;
        float ratio = expf(log_probabilities[at] - step.log_probability);
        bool is_clipped = advantage > 0 ? ratio > 1 + settings.clip : ratio < 1 - settings.clip;
        grads[at] = is_clipped ? 0 : -advantage * ratio;
    }
}
