constexpr int WIDTH = 64;
struct Gate { float fade, rate; };

extern "C" __global__ void __launch_bounds__(64) delta_rule(
    int tokens, const float* __restrict__ queries, const float* __restrict__ keys, const float* __restrict__ values,
    const Gate* __restrict__ gates, float* __restrict__ out) {
    __shared__ float query[WIDTH], key[WIDTH];
    int first = blockIdx.x * tokens, t = threadIdx.x;
    float state[WIDTH] = {};
    for (int token = first; token < first + tokens; token++) {
        int at = token * WIDTH + t;
        query[t] = queries[at], key[t] = keys[at] * 0.125f;
        __syncthreads();
        Gate gate = gates[token];
        float decay = expf(-gate.fade), recalled = 0, sum = 0;
#pragma unroll
        for (int k = 0; k < WIDTH; k++) state[k] *= decay, recalled += state[k] * key[k];
        float error = gate.rate * (values[at] - recalled);
#pragma unroll
        for (int k = 0; k < WIDTH; k++) state[k] += key[k] * error, sum += state[k] * query[k];
        out[at] = sum;
        __syncthreads();
    }
}
