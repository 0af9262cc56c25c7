struct __align__(8) Order { unsigned quantity; short tick; unsigned char is_buy, is_cancelled; };
struct Clearing { unsigned volume, imbalance, level; };

__device__ Clearing best_in_warp(Clearing a) {
    for (int d = 16; d > 0; d >>= 1) {
        Clearing b = {__shfl_xor_sync(~0u, a.volume, d), __shfl_xor_sync(~0u, a.imbalance, d), __shfl_xor_sync(~0u, a.level, d)};
        if (b.volume != a.volume ? b.volume > a.volume : b.imbalance != a.imbalance ? b.imbalance < a.imbalance : b.level < a.level) a = b;
    }
    return a;
}

// The sum up to and including this thread. `totals` gets each warp's sum.
__device__ unsigned block_scan(unsigned v, unsigned* totals) {
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    for (int d = 1; d < 32; d <<= 1) {
        unsigned below = __shfl_up_sync(~0u, v, d);
        if (lane >= d) v += below;
    }
    if (lane == 31) totals[warp] = v;
    __syncthreads();
    for (int k = 0; k < 7; k++) v += k < warp ? totals[k] : 0;
    return v;
}

extern "C" __global__ void __launch_bounds__(256) order_auction(
    const int* __restrict__ starts, const Order* __restrict__ orders, Clearing* __restrict__ clearings) {
    __shared__ unsigned book[2][256], totals[2][8];
    __shared__ Clearing partial[8];
    int t = threadIdx.x;
    book[0][t] = book[1][t] = 0;
    __syncthreads();
    for (int k = starts[blockIdx.x] + t, end = starts[blockIdx.x + 1]; k < end; k += 256) {
        Order order = orders[k];
        if (!order.is_cancelled) atomicAdd(&book[order.is_buy != 0][min(max(order.tick, -128), 127) + 128], order.quantity);
    }
    __syncthreads();
    unsigned bids = book[1][t], supply = block_scan(book[0][t], totals[0]), demand = bids - block_scan(bids, totals[1]);
    for (unsigned total : totals[1]) demand += total;
    Clearing best = best_in_warp({min(supply, demand), max(supply, demand) - min(supply, demand), threadIdx.x});
    if (t % 32 == 0) partial[t / 32] = best;
    __syncthreads();
    if (t < 32) best = best_in_warp(partial[t % 8]);
    if (t == 0) clearings[blockIdx.x] = best;
}
