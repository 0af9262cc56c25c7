constexpr int EACH = 4;

__device__ float2 warp_sum(float2 v) {
    for (int d = 16; d > 0; d >>= 1) v.x += __shfl_xor_sync(~0u, v.x, d), v.y += __shfl_xor_sync(~0u, v.y, d);
    return v;
}

extern "C" __global__ void __launch_bounds__(256, 4) layer_norm_backward(
    const float4* __restrict__ x, const float4* __restrict__ upstream, const float4* __restrict__ gain,
    const float2* __restrict__ statistics, float4* __restrict__ grads) {
    __shared__ float2 partial[8];
    int t = threadIdx.x, first = blockIdx.x * EACH * 256 + t;
    auto [mean, scale] = statistics[blockIdx.x];
    float4 normals[EACH], pulls[EACH];
    float2 sums = {0, 0};
#pragma unroll
    for (int k = 0; k < EACH; k++) {
        float4 v = x[first + k * 256], u = upstream[first + k * 256], g = gain[k * 256 + t];
        float4 n = normals[k] = {(v.x - mean) * scale, (v.y - mean) * scale, (v.z - mean) * scale, (v.w - mean) * scale};
        float4 p = pulls[k] = {u.x * g.x, u.y * g.y, u.z * g.z, u.w * g.w};
        sums.x += p.x + p.y + p.z + p.w;
        sums.y += p.x * n.x + p.y * n.y + p.z * n.z + p.w * n.w;
    }
    sums = warp_sum(sums);
    if (t % 32 == 0) partial[t / 32] = sums;
    __syncthreads();
    sums = warp_sum(t % 32 < 8 ? partial[t % 32] : float2{0, 0});
    float shift = sums.x / (EACH * 1024), slope = sums.y / (EACH * 1024);
#pragma unroll
    for (int k = 0; k < EACH; k++) {
        float4 n = normals[k], p = pulls[k];
        grads[first + k * 256] = {(p.x - shift - n.x * slope) * scale, (p.y - shift - n.y * slope) * scale,
                                  (p.z - shift - n.z * slope) * scale, (p.w - shift - n.w * slope) * scale};
    }
}
