// Kernels that use clusters through cooperative groups. Bit n of `skip` leaves out their barrier number n.
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

// Each block stores where it is, and how large its cluster and the grid are.
__device__ void store_place(unsigned *out) {
    cg::cluster_group cluster = cg::this_cluster();
    cg::grid_group grid = cg::this_grid();
    out += 14 * grid.block_rank();
    for (dim3 it : {grid.cluster_index(), grid.dim_clusters(), cluster.block_index(), cluster.dim_blocks()}) {
        *out++ = it.x;
        *out++ = it.y;
        *out++ = it.z;
    }
    *out++ = cluster.block_rank();
    *out++ = cluster.num_blocks() + 100 * __clusterDimIsSpecified();
}

extern "C" __global__ void places(unsigned *out, unsigned) { store_place(out); }
extern "C" __global__ void __cluster_dims__(2, 1, 2) fixed_places(unsigned *out, unsigned) { store_place(out); }

// Each thread passes a value to the next block, and then reads the one that the block after that got.
extern "C" __global__ void ring(unsigned *out, unsigned skip) {
    __shared__ unsigned inbox[96];
    cg::cluster_group cluster = cg::this_cluster();
    unsigned rank = cluster.block_rank(), blocks = cluster.num_blocks(), at = cg::this_grid().thread_rank();
    inbox[threadIdx.x] = 0;
    if (!(skip & 1)) cluster.sync();
    cluster.map_shared_rank(inbox, (rank + 1) % blocks)[blockDim.x - 1 - threadIdx.x] = at + 1;
    if (!(skip & 2)) cluster.sync();
    out[at] = cluster.map_shared_rank(inbox, (rank + 2) % blocks)[threadIdx.x];
    if (!(skip & 4)) cluster.sync();
}

// The cluster's blocks each hold 8 of the bins, and the lanes of a warp reach all of them at once.
extern "C" __global__ void histogram(unsigned *out, unsigned skip) {
    extern __shared__ unsigned bins[];
    cg::cluster_group cluster = cg::this_cluster();
    unsigned at = cg::this_grid().thread_rank(), bin = at * at / 7 % (8 * cluster.num_blocks());
    if (threadIdx.x < 8 && !(skip & 4)) bins[threadIdx.x] = 0;
    if (!(skip & 1)) cluster.sync();
    atomicAdd(cluster.map_shared_rank(bins, bin / 8) + bin % 8, 1);
    if (!(skip & 2)) cluster.sync();
    if (threadIdx.x < 8) atomicAdd(out + 8 * cluster.block_rank() + threadIdx.x, bins[threadIdx.x]);
}

// The first block sums a value of each block's. Most threads leave early, and the rest split the barrier.
extern "C" __global__ void gather(unsigned *out, unsigned skip) {
    __shared__ unsigned value;
    cg::cluster_group cluster = cg::this_cluster();
    if (threadIdx.x % 40 != 0) return;
    if (threadIdx.x == 40) value = blockIdx.x + 1;
    auto token = cluster.barrier_arrive();
    unsigned sum = 0;
    cluster.barrier_wait(static_cast<decltype(token) &&>(token));
    if (cluster.thread_rank() == 0) {
        for (unsigned rank = 0; rank < cluster.num_blocks(); ++rank) sum += *cluster.map_shared_rank(&value, rank);
        out[blockIdx.x] = sum;
    }
    if (!(skip & 1)) cluster.sync();
}

// Each block stores what the queries say of its own variable, and of the last block's.
extern "C" __global__ void pointers(unsigned *out, unsigned) {
    __shared__ unsigned value;
    cg::cluster_group cluster = cg::this_cluster();
    unsigned *volatile own = &value, *volatile last = cluster.map_shared_rank(&value, cluster.num_blocks() - 1);
    out += 8 * blockIdx.x;
    out[0] = cluster.query_shared_rank(own);
    out[1] = cluster.query_shared_rank(last);
    out[2] = own == last;
    out[3] = __isCtaShared(own);
    out[4] = __isCtaShared(last);
    out[5] = __isClusterShared(last);
    out[6] = __isClusterShared(out);
    out[7] = __isGlobal(last);
}

// Every block counts itself in the first block of its cluster, and then all meet at a barrier over the grid.
extern "C" __global__ void cooperative(unsigned *out, unsigned) {
    __shared__ unsigned count;
    cg::cluster_group cluster = cg::this_cluster();
    count = 0;
    cluster.sync();
    atomicAdd(cluster.map_shared_rank(&count, 0), 1);
    cluster.sync();
    if (threadIdx.x == 0) atomicAdd(out, count);
    cg::this_grid().sync();
    if (threadIdx.x == 0) out[1 + blockIdx.x] = out[0];
}
