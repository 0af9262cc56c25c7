extern "C" __global__ void binomial_tree(
    int steps, float rate, const float4* __restrict__ options, float* __restrict__ prices) {
    extern __shared__ float payoffs[];
    int nodes = steps + 1, t = threadIdx.x;
    float *values = payoffs + 2 * nodes, *next = values + nodes;
    float4 option = options[blockIdx.x];
    float dt = option.z / steps, jump = option.w * sqrtf(dt), up = expf(jump), growth = expf(rate * dt);
    float p = (growth - 1 / up) / (up - 1 / up), rise = p / growth, fall = (1 - p) / growth;
    for (int k = t; k < 2 * nodes; k += blockDim.x) payoffs[k] = fmaxf(option.y - option.x * expf(jump * (k - steps)), 0);
    __syncthreads();
    for (int j = t; j < nodes; j += blockDim.x) values[j] = payoffs[2 * j];
    for (int level = steps - 1; level >= 0; level--) {
        __syncthreads();
        for (int j = t; j <= level; j += blockDim.x)
            next[j] = fmaxf(rise * values[j + 1] + fall * values[j], payoffs[2 * j + steps - level]);
        float* old = values;
        values = next;
        next = old;
    }
    if (t == 0) prices[blockIdx.x] = values[0];
}
