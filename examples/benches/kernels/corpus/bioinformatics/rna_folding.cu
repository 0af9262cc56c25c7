constexpr int LEN = 96, HAIRPIN = 3;

__device__ bool can_pair(unsigned char a, unsigned char b) {
    return ((a == 'A' || a == 'G') && b == 'U') || (a == 'U' && (b == 'A' || b == 'G')) || (a == 'G' && b == 'C') ||
           (a == 'C' && b == 'G');
}

extern "C" __global__ void __launch_bounds__(96) rna_folding(const unsigned char* __restrict__ strands, unsigned* __restrict__ pairs) {
    __shared__ unsigned short best[LEN][LEN + 1];
    const unsigned char* strand = strands + blockIdx.x * LEN;
    int i = threadIdx.x;
    for (int j = i; j <= min(i + HAIRPIN, LEN - 1); j++) best[i][j] = 0;
    __syncthreads();
    for (int span = HAIRPIN + 1; span < LEN; span++) {
        int j = i + span;
        if (j < LEN) {
            int most = best[i + 1][j - 1] + can_pair(strand[i], strand[j]);
            for (int k = i; k < j; k++) most = max(most, best[i][k] + best[k + 1][j]);
            best[i][j] = most;
        }
        __syncthreads();
    }
    if (i == 0) pairs[blockIdx.x] = best[0][LEN - 1];
}
