constexpr int QUERY = 24, MATCH = 2, MISMATCH = -3, GAP_OPEN = 5, GAP_EXTEND = 2;

extern "C" __global__ void smith_waterman(
    const unsigned char* __restrict__ query, int length, const unsigned char* __restrict__ sequences,
    int* __restrict__ scores, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    unsigned char own[QUERY];
    int h[QUERY] = {}, e[QUERY] = {}, best = 0;
#pragma unroll
    for (int j = 0; j < QUERY; j++) own[j] = query[j];
    for (int position = 0; position < length; position++) {
        unsigned char base = sequences[position * n + i];
        int diagonal = 0, left = 0, f = 0;
#pragma unroll
        for (int j = 0; j < QUERY; j++) {
            e[j] = max(e[j] - GAP_EXTEND, h[j] - GAP_OPEN);
            f = max(f - GAP_EXTEND, left - GAP_OPEN);
            left = max(max(max(diagonal + (own[j] == base ? MATCH : MISMATCH), e[j]), f), 0);
            diagonal = h[j];
            h[j] = left;
            best = max(best, left);
        }
    }
    scores[i] = best;
}
