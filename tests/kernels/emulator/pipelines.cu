// The toolkit's ways to copy asynchronously. Each kernel is for one block of 64 threads, and reverses each of
// eight tiles.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda_pipeline.h>

#pragma nv_diag_suppress static_var_with_dynamic_init
#define KERNEL(name) extern "C" __global__ void name(const unsigned* in, unsigned* out)

namespace cg = cooperative_groups;
using Barrier = cuda::barrier<cuda::thread_scope_block>;
constexpr int TILE = 256, TILES = 8;
#define BYTES (TILE * sizeof(unsigned))

__device__ void reverse(const unsigned* tile, unsigned* out, int first, int step) {
    for (int i = first; i < TILE; i += step) out[i] = tile[TILE - 1 - i];
}

KERNEL(primitives) {
    __shared__ alignas(16) unsigned tiles[2][TILE];
    for (int t = 0; t <= TILES; t++) {
        if (t < TILES) __pipeline_memcpy_async(&tiles[t % 2][threadIdx.x * 4], in + t * TILE + threadIdx.x * 4, 16);
        __pipeline_commit();
        __pipeline_wait_prior(1);
        __syncthreads();
        if (t > 0) reverse(tiles[(t - 1) % 2], out + (t - 1) * TILE, threadIdx.x, 64);
        __syncthreads();
    }
}

KERNEL(groups) {
    __shared__ alignas(16) unsigned tile[TILE];
    const auto block = cg::this_thread_block();
    for (int t = 0; t < TILES; t++) {
        cg::memcpy_async(block, tile, in + t * TILE, BYTES);
        cg::wait(block);
        reverse(tile, out + t * TILE, threadIdx.x, 64);
        block.sync();
    }
}

// From sm_90 on, a size that promises its alignment makes it a bulk copy.
template <typename Size> __device__ void by_barrier(const unsigned* in, unsigned* out, Size size) {
    __shared__ alignas(16) unsigned tile[TILE];
    __shared__ Barrier barrier;
    const auto block = cg::this_thread_block();
    if (threadIdx.x == 0) init(&barrier, 64);
    block.sync();
    for (int t = 0; t < TILES; t++) {
        cuda::memcpy_async(block, tile, in + t * TILE, size, barrier);
        barrier.arrive_and_wait();
        reverse(tile, out + t * TILE, threadIdx.x, 64);
        barrier.arrive_and_wait();
    }
}

KERNEL(barrier) { by_barrier(in, out, cuda::aligned_size_t<4>(BYTES)); }
KERNEL(aligned_barrier) { by_barrier(in, out, cuda::aligned_size_t<16>(BYTES)); }

KERNEL(unified_pipeline) {
    __shared__ alignas(16) unsigned tiles[2][TILE];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    const auto block = cg::this_thread_block();
    auto pipeline = cuda::make_pipeline(block, &state);
    for (int t = 0, next = 0; t < TILES; t++) {
        for (; next < TILES && next < t + 2; next++) {
            pipeline.producer_acquire();
            cuda::memcpy_async(block, tiles[next % 2], in + next * TILE, BYTES, pipeline);
            pipeline.producer_commit();
        }
        pipeline.consumer_wait();
        reverse(tiles[t % 2], out + t * TILE, threadIdx.x, 64);
        pipeline.consumer_release();
    }
}

// The even lanes produce, and the odd ones consume.
KERNEL(partitioned_pipeline) {
    __shared__ alignas(16) unsigned tiles[2][TILE];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    const bool produces = threadIdx.x % 2 == 0;
    const int rank = threadIdx.x / 2;
    auto pipeline = cuda::make_pipeline(cg::this_thread_block(), &state, produces ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer);
    for (int t = 0; t < TILES; t++) {
        if (produces) {
            pipeline.producer_acquire();
            cuda::memcpy_async(&tiles[t % 2][rank * 8], in + t * TILE + rank * 8, cuda::aligned_size_t<16>(32), pipeline);
            pipeline.producer_commit();
        } else {
            pipeline.consumer_wait();
            reverse(tiles[t % 2], out + t * TILE, rank, 32);
            pipeline.consumer_release();
        }
    }
}
