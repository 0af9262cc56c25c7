__device__ bool is_like(const char* text, int length, const char* pattern, int letters) {
    int t = 0, p = 0, from = 0, after = -1;
    while (t < length) {
        if (p < letters && pattern[p] == '%') from = t, after = ++p;
        else if (p < letters && (pattern[p] == '_' || pattern[p] == text[t])) t++, p++;
        else if (after >= 0) t = ++from, p = after;
        else return false;
    }
    while (p < letters && pattern[p] == '%') p++;
    return p == letters;
}

extern "C" __global__ void __launch_bounds__(256) like_match(
    const char* __restrict__ pattern, const int* __restrict__ offsets, const char* __restrict__ text,
    unsigned* __restrict__ bitmap, int letters, int rows) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    bool is_match = row < rows && is_like(text + offsets[row], offsets[row + 1] - offsets[row], pattern, letters);
    unsigned word = __ballot_sync(~0u, is_match);
    if (threadIdx.x % 32 == 0 && row < rows) bitmap[row / 32] = word;
}
