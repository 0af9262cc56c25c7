#include <cuda_bf16.h>

constexpr int STATES = 16;

extern "C" __global__ void __launch_bounds__(128) selective_scan(
    int steps, const float* __restrict__ decay, const float* __restrict__ b, const float* __restrict__ c,
    const __nv_bfloat16* __restrict__ x, const __nv_bfloat16* __restrict__ delta,
    const __nv_bfloat16* __restrict__ gate, __nv_bfloat16* __restrict__ y, int channels) {
    int channel = blockIdx.x * 128 + threadIdx.x, sequence = blockIdx.y;
    if (channel >= channels) return;
    float rates[STATES], state[STATES] = {};
    for (int k = 0; k < STATES; k++) rates[k] = decay[channel * STATES + k];
    for (int token = sequence * steps; token < (sequence + 1) * steps; token++) {
        int at = token * channels + channel;
        float input = __bfloat162float(x[at]), dt = __bfloat162float(delta[at]), z = __bfloat162float(gate[at]);
        if (dt <= 20) dt = log1pf(expf(dt));
        float output = 0;
#pragma unroll
        for (int k = 0; k < STATES; k++) {
            state[k] = exp2f(dt * rates[k]) * state[k] + dt * input * b[token * STATES + k];
            output += state[k] * c[token * STATES + k];
        }
        y[at] = __float2bfloat16((output + input) * z / (1 + expf(-z)));
    }
}
