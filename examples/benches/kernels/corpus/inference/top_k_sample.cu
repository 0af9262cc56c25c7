constexpr int K = 8;

struct Candidate { float logit; unsigned token; };

extern "C" __global__ void top_k_sample(
    unsigned vocabulary, float temperature, const float* __restrict__ logits, const float* __restrict__ coins,
    unsigned* __restrict__ tokens, int rows) {
    const Candidate NOTHING = {-INFINITY, ~0u};
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (row >= rows) return;
    Candidate best[K], top[K];
    for (int k = 0; k < K; k++) best[k] = NOTHING;
    for (unsigned token = lane; token < vocabulary; token += 32) {
        float logit = logits[(size_t)row * vocabulary + token];
        if (logit > best[K - 1].logit) {
            best[K - 1] = {logit, token};
#pragma unroll
            for (int k = K - 1; k > 0; k--)
                if (best[k].logit > best[k - 1].logit) {
                    Candidate old = best[k];
                    best[k] = best[k - 1];
                    best[k - 1] = old;
                }
        }
    }
#pragma unroll
    for (int slot = 0; slot < K; slot++) {
        Candidate a = best[0];
        for (int d = 16; d > 0; d >>= 1) {
            Candidate b = {__shfl_xor_sync(~0u, a.logit, d), __shfl_xor_sync(~0u, a.token, d)};
            if (!(a.logit > b.logit || (a.logit == b.logit && a.token < b.token))) a = b;
        }
        top[slot] = a;
        if (a.token == best[0].token) {
            for (int k = 1; k < K; k++) best[k - 1] = best[k];
            best[K - 1] = NOTHING;
        }
    }
    if (lane != 0) return;
    float weights[K], total = 0;
    for (int k = 0; k < K; k++) total += weights[k] = expf((top[k].logit - top[0].logit) / temperature);
    float left = coins[row] * total;
    unsigned chosen = top[0].token;
#pragma unroll
    for (int k = 0; k < K; k++)
        if ((left -= weights[k]) <= 0) {
            chosen = top[k].token;
            break;
        }
    tokens[row] = chosen;
}
