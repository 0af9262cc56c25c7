constexpr unsigned N = 1024;

__device__ float2 operator+(float2 a, float2 b) { return {a.x + b.x, a.y + b.y}; }
__device__ float2 operator-(float2 a, float2 b) { return {a.x - b.x, a.y - b.y}; }
__device__ float2 operator*(float2 a, float2 b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }

extern "C" __global__ void stockham_fft(
    const float2* __restrict__ twiddles, const float2* __restrict__ input, float2* __restrict__ output) {
    __shared__ float2 tile[N];
    unsigned t = threadIdx.x, base = blockIdx.x * N;
    float2 v[4];
    for (int r = 0; r < 4; r++) v[r] = input[base + t + r * N / 4];
#pragma unroll
    for (unsigned span = 1; span < N; span *= 4) {
        unsigned k = t % span, at = (t - k) * 4 + k;
        for (int r = 1; r < 4; r++) v[r] = v[r] * twiddles[r * k * (N / 4 / span)];
        float2 turned = {v[1].y - v[3].y, v[3].x - v[1].x};
        tile[at] = (v[0] + v[2]) + (v[1] + v[3]);
        tile[at + span] = (v[0] - v[2]) + turned;
        tile[at + 2 * span] = (v[0] + v[2]) - (v[1] + v[3]);
        tile[at + 3 * span] = (v[0] - v[2]) - turned;
        __syncthreads();
        for (int r = 0; r < 4; r++) v[r] = tile[t + r * N / 4];
        __syncthreads();
    }
    for (int r = 0; r < 4; r++) output[base + t + r * N / 4] = v[r];
}
