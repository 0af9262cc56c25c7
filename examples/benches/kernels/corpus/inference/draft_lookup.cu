constexpr int LONGEST = 6, DRAFT = 8;

extern "C" __global__ void __launch_bounds__(256) draft_lookup(
    const unsigned* __restrict__ starts, const unsigned* __restrict__ tokens, unsigned* __restrict__ drafts) {
    __shared__ unsigned partial[8];
    int request = blockIdx.x, t = threadIdx.x, n = starts[request + 1] - starts[request];
    const unsigned* text = tokens + starts[request];
    unsigned best = 0;
    for (int end = t + 1; end < n; end += 256) {
        int len = 0;
        while (len < min(LONGEST, end) && text[end - 1 - len] == text[n - 1 - len]) len++;
        best = max(best, unsigned(len << 24 | end));
    }
    for (int d = 16; d > 0; d >>= 1) best = max(best, __shfl_xor_sync(~0u, best, d));
    if (t % 32 == 0) partial[t / 32] = best;
    __syncthreads();
    if (t >= DRAFT) return;
    for (unsigned part : partial) best = max(best, part);
    int at = (best & 0xffffff) + t;
    drafts[request * DRAFT + t] = at < n && best >> 24 >= 2 ? text[at] : ~0u;
}
