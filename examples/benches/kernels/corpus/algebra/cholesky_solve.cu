constexpr int N = 6;

__device__ bool solve(float (&a)[N][N], float (&x)[N]) {
#pragma unroll
    for (int j = 0; j < N; j++)
#pragma unroll
        for (int i = j; i < N; i++) {
            float rest = a[i][j];
            for (int k = 0; k < j; k++) rest -= a[i][k] * a[j][k];
            if (i == j && !(rest > 0)) return false;
            a[i][j] = i > j ? rest * a[j][j] : rsqrtf(rest);
        }
#pragma unroll
    for (int i = 0; i < N; i++) {
        for (int k = 0; k < i; k++) x[i] -= a[i][k] * x[k];
        x[i] *= a[i][i];
    }
#pragma unroll
    for (int i = N - 1; i >= 0; i--) {
        for (int k = i + 1; k < N; k++) x[i] -= a[k][i] * x[k];
        x[i] *= a[i][i];
    }
    return true;
}

extern "C" __global__ void cholesky_solve(
    int count, float damping, const float* __restrict__ triangles, const float* __restrict__ rights,
    float* __restrict__ solutions) {
    int system = blockIdx.x * blockDim.x + threadIdx.x;
    if (system >= count) return;
    float a[N][N], x[N];
#pragma unroll
    for (int i = 0; i < N; i++) {
        for (int j = 0; j <= i; j++) a[i][j] = triangles[(i * (i + 1) / 2 + j) * count + system];
        a[i][i] += damping;
        x[i] = rights[i * count + system];
    }
    bool is_solved = solve(a, x);
    for (int i = 0; i < N; i++) solutions[i * count + system] = is_solved ? x[i] : 0;
}
