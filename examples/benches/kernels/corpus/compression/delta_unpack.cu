struct Page { unsigned first_word, bits; int base; };

extern "C" __global__ void delta_unpack(
    const Page* __restrict__ pages, const unsigned* __restrict__ words, int* __restrict__ values) {
    __shared__ int totals[8];
    Page page = pages[blockIdx.x];
    unsigned position = threadIdx.x * page.bits, at = page.first_word + position / 32;
    unsigned code = __funnelshift_r(words[at], words[at + 1], position) & ((1u << page.bits) - 1);
    int sum = (code >> 1) ^ -(code & 1), lane = threadIdx.x % 32, warp = threadIdx.x / 32;
#pragma unroll
    for (int d = 1; d < 32; d *= 2) {
        int before = __shfl_up_sync(~0u, sum, d);
        if (lane >= d) sum += before;
    }
    if (lane == 31) totals[warp] = sum;
    __syncthreads();
#pragma unroll
    for (int w = 0; w < 7; w++)
        if (w < warp) sum += totals[w];
    values[blockIdx.x * 256 + threadIdx.x] = page.base + sum;
}
