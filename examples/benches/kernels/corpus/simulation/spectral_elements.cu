constexpr int N = 8;

extern "C" __global__ void __launch_bounds__(N * N) spectral_elements(
    const double* __restrict__ derivative, const double* __restrict__ factors, const double* __restrict__ u,
    double* __restrict__ out) {
    __shared__ double d[N][N], layer[N][N], flux_r[N][N], flux_s[N][N];
    int element = blockIdx.x, i = threadIdx.x, j = threadIdx.y;
    auto place = [&](int cube, int k) { return ((cube * N + k) * N + j) * N + i; };
    d[j][i] = derivative[j * N + i];
    double column[N], result[N] = {};
    for (int k = 0; k < N; k++) column[k] = u[place(element, k)];
#pragma unroll
    for (int k = 0; k < N; k++) {
        layer[j][i] = column[k];
        __syncthreads();
        double r = 0, s = 0, t = 0, g[6];
        for (int m = 0; m < N; m++) r += d[i][m] * layer[j][m], s += d[j][m] * layer[m][i], t += d[k][m] * column[m];
        for (int m = 0; m < 6; m++) g[m] = factors[place(element * 6 + m, k)];
        flux_r[j][i] = g[0] * r + g[1] * s + g[2] * t;
        flux_s[j][i] = g[1] * r + g[3] * s + g[4] * t;
        double flux_t = g[2] * r + g[4] * s + g[5] * t;
        __syncthreads();
        for (int m = 0; m < N; m++) {
            result[m] += d[k][m] * flux_t;
            result[k] += d[m][i] * flux_r[j][m] + d[m][j] * flux_s[m][i];
        }
    }
    for (int k = 0; k < N; k++) out[place(element, k)] = result[k];
}
