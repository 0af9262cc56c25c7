struct Total { __int128 sum; unsigned count; };

__device__ Total warp_sum(Total own) {
    for (int d = 16; d > 0; d >>= 1) {
        unsigned long long low = __shfl_xor_sync(~0u, (unsigned long long)own.sum, d);
        unsigned long long high = __shfl_xor_sync(~0u, (unsigned long long)(own.sum >> 64), d);
        own.sum += (unsigned __int128)high << 64 | low;
    }
    return {own.sum, __reduce_add_sync(~0u, own.count)};
}

extern "C" __global__ void decimal_sum(
    long long limit, const __int128* __restrict__ prices, const long long* __restrict__ quantities,
    const unsigned char* __restrict__ validity, __int128* __restrict__ sums, unsigned* __restrict__ counts,
    unsigned n) {
    __shared__ Total partial[8];
    unsigned t = threadIdx.x;
    Total own = {};
    for (unsigned row = blockIdx.x * blockDim.x + t; row < n; row += gridDim.x * blockDim.x) {
        if (!(validity[row / 8] >> row % 8 & 1)) continue;
        __int128 price = prices[row];
        long long quantity = quantities[row];
        if ((price < 0 ? -price : price) < (__int128)limit * 1000000) own.sum += price * quantity, own.count++;
    }
    own = warp_sum(own);
    if (t % 32 == 0) partial[t / 32] = own;
    __syncthreads();
    if (t >= 32) return;
    own = warp_sum(t < 8 ? partial[t] : Total{});
    if (t == 0) sums[blockIdx.x] = own.sum, counts[blockIdx.x] = own.count;
}
