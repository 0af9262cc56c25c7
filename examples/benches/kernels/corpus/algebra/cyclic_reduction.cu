constexpr int N = 256;

struct __align__(16) Equation { float below, diagonal, above, right; };

extern "C" __global__ void cyclic_reduction(
    const Equation* __restrict__ equations, float* __restrict__ solutions) {
    __shared__ Equation rows[N];
    int t = threadIdx.x, i = blockIdx.x * N + t;
    Equation own = equations[i];
#pragma unroll
    for (int distance = 1; distance < N; distance *= 2) {
        rows[t] = own;
        __syncthreads();
        Equation before = {0, 1, 0, 0}, after = before;
        if (t >= distance) before = rows[t - distance];
        if (t + distance < N) after = rows[t + distance];
        __syncthreads();
        float p = -own.below / before.diagonal, q = -own.above / after.diagonal;
        own = {p * before.below, own.diagonal + p * before.above + q * after.below, q * after.above,
               own.right + p * before.right + q * after.right};
    }
    solutions[i] = own.right / own.diagonal;
}
