#include <cfloat>

// The tokens fill whole warps.
extern "C" __global__ void expert_router(
    const float4* __restrict__ logits, int* __restrict__ experts, float* __restrict__ weights, int tokens) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, token = i / 8, lane = i % 8, taken = -1;
    if (token >= tokens) return;
    float4 a = logits[2 * i], b = logits[2 * i + 1];
    float own[8] = {a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w}, top = -FLT_MAX, total = 0;
    for (int k = 0; k < 8; k++) top = fmaxf(top, own[k]);
    for (int d = 4; d > 0; d >>= 1) top = fmaxf(top, __shfl_xor_sync(~0u, top, d, 8));
    for (int k = 0; k < 8; k++) total += __expf(own[k] - top);
    for (int d = 4; d > 0; d >>= 1) total += __shfl_xor_sync(~0u, total, d, 8);
#pragma unroll
    for (int rank = 0; rank < 2; rank++) {
        float logit = -FLT_MAX;
        int expert = 0;
        auto keep_greater = [&](float other, int its) {
            if (other > logit || (other == logit && its < expert)) logit = other, expert = its;
        };
        for (int k = 0; k < 8; k++)
            if (lane * 8 + k != taken) keep_greater(own[k], lane * 8 + k);
        for (int d = 4; d > 0; d >>= 1) keep_greater(__shfl_xor_sync(~0u, logit, d, 8), __shfl_xor_sync(~0u, expert, d, 8));
        taken = expert;
        if (lane == 0) {
            experts[2 * token + rank] = expert;
            weights[2 * token + rank] = __fdividef(__expf(logit - top), total);
        }
    }
}
