// Products of 64 by 64 matrices, as real programs write them: c = a * b + the row's number. The inputs are small
// integers, which every type holds exactly.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

using namespace nvcuda::wmma;

constexpr int SIZE = 64, STRIDE = SIZE + 16;

#define KERNEL(name) extern "C" __global__ void name(const int* a, const int* b, int* c)

template <class Major> __device__ int at(int row, int column) { return row * STRIDE + column; }
template <> __device__ int at<col_major>(int row, int column) { return column * STRIDE + row; }

// The matrices lie in shared memory, and the warps share out the tiles.
template <int M, int N, int K, class Factor, class Stored, class Sum, class Left, class Right>
__device__ void product(const int* a, const int* b, int* c, layout_t layout) {
    extern __shared__ __align__(32) char room[];
    Stored *left = (Stored*)room, *right = left + SIZE * STRIDE;
    Sum* sums = (Sum*)(right + SIZE * STRIDE);
    auto place = [&](int row, int column) { return layout == mem_row_major ? at<row_major>(row, column) : at<col_major>(row, column); };
    for (int i = threadIdx.x; i < SIZE * SIZE; i += blockDim.x) {
        left[at<Left>(i / SIZE, i % SIZE)] = Stored(float(a[i]));
        right[at<Right>(i / SIZE, i % SIZE)] = Stored(float(b[i]));
        sums[place(i / SIZE, i % SIZE)] = Sum(float(i / SIZE));
    }
    __syncthreads();
    for (int tile = threadIdx.x / 32; tile < SIZE * SIZE / M / N; tile += blockDim.x / 32) {
        const int row = tile / (SIZE / N) * M, column = tile % (SIZE / N) * N;
        fragment<accumulator, M, N, K, Sum> sum;
        load_matrix_sync(sum, sums + place(row, column), STRIDE, layout);
        for (int k = 0; k < SIZE; k += K) {
            fragment<matrix_a, M, N, K, Factor, Left> x;
            fragment<matrix_b, M, N, K, Factor, Right> y;
            load_matrix_sync(x, left + at<Left>(row, k), STRIDE);
            load_matrix_sync(y, right + at<Right>(k, column), STRIDE);
            mma_sync(sum, x, y, sum);
        }
        store_matrix_sync(sums + place(row, column), sum, STRIDE, layout);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < SIZE * SIZE; i += blockDim.x) c[i] = int(float(sums[place(i / SIZE, i % SIZE)]));
}

KERNEL(halves) { product<16, 16, 16, half, half, float, row_major, col_major>(a, b, c, mem_row_major); }
KERNEL(half_sums) { product<8, 32, 16, half, half, half, col_major, row_major>(a, b, c, mem_row_major); }
KERNEL(tall) { product<32, 8, 16, nv_bfloat16, nv_bfloat16, float, col_major, col_major>(a, b, c, mem_col_major); }
KERNEL(bytes) { product<8, 32, 16, signed char, signed char, int, row_major, row_major>(a, b, c, mem_col_major); }
KERNEL(tf32) { product<16, 16, 8, precision::tf32, float, float, row_major, row_major>(a, b, c, mem_row_major); }
KERNEL(doubles) { product<8, 8, 4, double, double, double, row_major, col_major>(a, b, c, mem_row_major); }

// Relies on where a sum's elements are in its fragment, and mixes wmma with mma and ldmatrix.
KERNEL(by_hand) {
    __shared__ __align__(32) half left[SIZE][SIZE + 8], right[SIZE][SIZE + 8];
    for (int i = threadIdx.x; i < SIZE * SIZE; i += blockDim.x) {
        left[i / SIZE][i % SIZE] = a[i];
        right[i / SIZE][i % SIZE] = b[i];
    }
    __syncthreads();
    const int lane = threadIdx.x % 32, row = threadIdx.x / 32 * 16;
    for (int column = 0; column < SIZE; column += 16) {
        fragment<accumulator, 16, 16, 16, float> sum;
        for (int i = 0; i < 8; i++) sum.x[i] = row + lane / 4 + i / 2 % 2 * 8;
        for (int k = 0; k < SIZE; k += 16) {
            unsigned x[4], y[4];
            asm volatile("ldmatrix.sync.aligned.m8n8.x4.b16 {%0, %1, %2, %3}, [%4];"
                         : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3]) : "l"(&left[row + lane % 16][k + lane / 16 * 8]));
            asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.b16 {%0, %1, %2, %3}, [%4];"
                         : "=r"(y[0]), "=r"(y[1]), "=r"(y[2]), "=r"(y[3]) : "l"(&right[k + lane % 16][column + lane / 16 * 8]));
            for (int i = 0; i < 8; i += 4)
                asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                    : "+f"(sum.x[i]), "+f"(sum.x[i + 1]), "+f"(sum.x[i + 2]), "+f"(sum.x[i + 3])
                    : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[i / 2]), "r"(y[i / 2 + 1]));
        }
        fragment<accumulator, 16, 16, 16, int> whole;
        for (int i = 0; i < 8; i++) whole.x[i] = sum.x[i];
        store_matrix_sync(c + row * SIZE + column, whole, SIZE, mem_row_major);
    }
}
