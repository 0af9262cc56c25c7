// c[m, n] = a[m, k] * transposed b[n, k] in bf16, with what sm_80 has: cp.async, ldmatrix and mma.sync.
// Sizes are multiples of the 128 x 256 x 64 tile. Each of eight warps holds 64 x 64 of it.

using bf16 = unsigned short;
#define INLINE __device__ __forceinline__

constexpr int BM = 128, BN = 256, BK = 64, ROW = BK * 2, STAGES = 4, STAGE = (BM + BN) * ROW;

INLINE unsigned swizzled(unsigned tile, int row, int chunk) { return tile + row * ROW + ((chunk ^ (row & 7)) << 4); }

template <int ROWS> INLINE void copy_async(unsigned tile, const bf16* from, int stride) {
#pragma unroll
    for (int i = 0; i < ROWS / 32; i++) {
        const int row = i * 32 + threadIdx.x / 8, chunk = threadIdx.x % 8;
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(swizzled(tile, row, chunk)), "l"(from + (size_t)row * stride + chunk * 8) : "memory");
    }
}

INLINE void load_matrices(unsigned (&x)[4], unsigned at) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];" : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3]) : "r"(at));
}

// Stores 16 of a warp's rows.
INLINE void store(const float (&d)[32], bf16* c, int stride) {
    const int lane = threadIdx.x % 32;
#pragma unroll
    for (int i = 0; i < 32; i += 2) {
        unsigned pair;
        asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(d[i + 1]), "f"(d[i]));
        *(unsigned*)(c + (size_t)(lane / 4 + i / 2 % 2 * 8) * stride + i / 4 * 8 + lane % 4 * 2) = pair;
    }
}

extern "C" __global__ __launch_bounds__(256, 1) void gemm_mma(const void* left, const void* right, void* out, int m, int n, int k) {
    const bf16 *a = (const bf16*)left, *b = (const bf16*)right;
    bf16* c = (bf16*)out;
    extern __shared__ unsigned char dynamic[];
    const unsigned base = ((unsigned)__cvta_generic_to_shared(dynamic) + 1023) & ~1023u;
    const int lane = threadIdx.x % 32, down = threadIdx.x / 128 * 64, across = threadIdx.x / 32 % 4 * 64;
    // Blocks that run together share operands in L2 if they cover a patch, and not a row.
    const int tile = blockIdx.x, band = 16 * (n / BN), first = tile / band * 16, height = min(m / BM - first, 16);
    const int row = (first + tile % band % height) * BM, col = tile % band / height * BN;
    auto load = [&](int step) {
        if (step < k / BK) {
            copy_async<BM>(base + step % STAGES * STAGE, a + (size_t)row * k + step * BK, k);
            copy_async<BN>(base + step % STAGES * STAGE + BM * ROW, b + (size_t)col * k + step * BK, k);
        }
        asm volatile("cp.async.commit_group;" ::: "memory");
    };
    float d[4][32] = {};
    for (int step = 0; step < STAGES - 1; step++) load(step);
    for (int step = 0; step < k / BK; step++) {
        asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
        __syncthreads();
        const unsigned stage = base + step % STAGES * STAGE;
#pragma unroll
        for (int part = 0; part < 4; part++) {
            unsigned x[4][4], y[4][4];
#pragma unroll
            for (int i = 0; i < 4; i++) {
                load_matrices(x[i], swizzled(stage, down + i * 16 + lane % 16, part * 2 + lane / 16));
                load_matrices(y[i], swizzled(stage + BM * ROW, across + i * 16 + lane / 16 * 8 + lane % 8, part * 2 + lane / 8 % 2));
            }
            if (part == 0) load(step + STAGES - 1);
#pragma unroll
            for (int i = 0; i < 4; i++)
#pragma unroll
                for (int j = 0; j < 8; j++)
                    asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                        : "+f"(d[i][j * 4]), "+f"(d[i][j * 4 + 1]), "+f"(d[i][j * 4 + 2]), "+f"(d[i][j * 4 + 3])
                        : "r"(x[i][0]), "r"(x[i][1]), "r"(x[i][2]), "r"(x[i][3]), "r"(y[j / 2][j % 2 * 2]), "r"(y[j / 2][j % 2 * 2 + 1]));
        }
    }
#pragma unroll
    for (int i = 0; i < 4; i++) store(d[i], c + (size_t)(row + down + i * 16) * n + col + across, n);
}
