struct Market { float drift, reversion, usual_variance, shake, correlation, dt, log_barrier; };

__device__ float unit(uint4& s) {
    auto [a, b, c, d] = s;
    s = {a ^ d ^ b, b ^ c ^ a, c ^ a ^ b << 9, __funnelshift_l(d ^ b, d ^ b, 11)};
    return (((a + d) >> 8) + 1) / 16777216.f;
}

__device__ float fast_sqrt(float x) {
    asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

__device__ float2 warp_sum(float2 v) {
    for (int d = 16; d > 0; d >>= 1) v.x += __shfl_xor_sync(~0u, v.x, d), v.y += __shfl_xor_sync(~0u, v.y, d);
    return v;
}

extern "C" __global__ void heston_barrier(
    Market m, unsigned steps, const uint4* __restrict__ seeds, float2* __restrict__ moments) {
    __shared__ float2 partial[8];
    int t = threadIdx.x;
    uint4 random = seeds[blockIdx.x * blockDim.x + t];
    float independent = sqrtf(1 - m.correlation * m.correlation), log_price = 0, variance = m.usual_variance, highest = 0;
#pragma unroll 4
    for (unsigned step = 0; step < steps; step++) {
        float radius = fast_sqrt(fabsf(-2 * __logf(unit(random)))), z, w;
        __sincosf(6.2831853f * unit(random), &w, &z);
        z *= radius, w *= radius;
        float positive = fmaxf(variance, 0), spread = fast_sqrt(positive * m.dt);
        log_price += (m.drift - 0.5f * positive) * m.dt;
        log_price += spread * z;
        variance += m.reversion * m.dt * (m.usual_variance - positive);
        variance += m.shake * spread * (m.correlation * z + independent * w);
        highest = fmaxf(highest, log_price);
    }
    float payoff = highest < m.log_barrier ? fmaxf(__expf(log_price) - 1, 0) : 0;
    float2 sums = warp_sum({payoff, payoff * payoff});
    if (t % 32 == 0) partial[t / 32] = sums;
    __syncthreads();
    if (t >= 32) return;
    sums = warp_sum(t < 8 ? partial[t] : float2{0, 0});
    if (t == 0) moments[blockIdx.x] = sums;
}
