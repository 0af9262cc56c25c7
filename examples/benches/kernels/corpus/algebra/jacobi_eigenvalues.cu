constexpr int N = 4;

struct __align__(16) Matrix { float a[N][N]; };

__device__ __forceinline__ void rotate(float (&a)[N][N], int p, int q) {
    float theta = (a[q][q] - a[p][p]) / (2 * a[p][q]);
    float t = copysignf(1, theta) / (fabsf(theta) + sqrtf(theta * theta + 1));
    float c = rsqrtf(t * t + 1), s = t * c, shift = t * a[p][q];
    a[p][p] -= shift;
    a[q][q] += shift;
    a[p][q] = a[q][p] = 0;
#pragma unroll
    for (int r = 0; r < N; r++) {
        if (r == p || r == q) continue;
        float x = a[r][p], y = a[r][q];
        a[p][r] = a[r][p] = c * x - s * y;
        a[q][r] = a[r][q] = s * x + c * y;
    }
}

extern "C" __global__ void jacobi_eigenvalues(
    const Matrix* __restrict__ matrices, float4* __restrict__ eigenvalues, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    Matrix m = matrices[i];
    for (int sweep = 0; sweep < 10; sweep++) {
        bool has_turned = false;
#pragma unroll
        for (int p = 0; p < N; p++)
#pragma unroll
            for (int q = p + 1; q < N; q++)
                if (fabsf(m.a[p][q]) > 1e-6f) rotate(m.a, p, q), has_turned = true;
        if (!has_turned) break;
    }
    float d[N] = {m.a[0][0], m.a[1][1], m.a[2][2], m.a[3][3]};
    for (int k = 1; k < N; k++)
        for (int j = k; j > 0; j--) {
            float low = fminf(d[j - 1], d[j]);
            d[j] = fmaxf(d[j - 1], d[j]);
            d[j - 1] = low;
        }
    eigenvalues[i] = {d[0], d[1], d[2], d[3]};
}
