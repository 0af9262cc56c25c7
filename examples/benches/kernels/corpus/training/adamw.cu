#include <cuda_bf16.h>

struct Settings { float rate, beta1, beta2, correction1, correction2, epsilon, decay; };

__device__ float mix(float from, float to, float weight) { return from + weight * (to - from); }

extern "C" __global__ void adamw(
    Settings s, const __nv_bfloat16* __restrict__ grads, float* __restrict__ master, float* __restrict__ m,
    float* __restrict__ v, __nv_bfloat16* __restrict__ params, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        float grad = __bfloat162float(grads[i]);
        if (!isfinite(grad)) continue;
        m[i] = mix(grad, m[i], s.beta1);
        v[i] = mix(grad * grad, v[i], s.beta2);
        float step = (m[i] / s.correction1) / (sqrtf(v[i] / s.correction2) + s.epsilon);
        master[i] -= s.rate * (step + s.decay * master[i]);
        params[i] = __float2bfloat16(master[i]);
    }
}
