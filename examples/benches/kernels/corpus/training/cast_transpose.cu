#include <cuda_bf16.h>
#include <cuda_fp8.h>

struct __align__(8) Wide { __nv_bfloat162 low, high; };

extern "C" __global__ void cast_transpose(
    int across, int down, float scale, const Wide* __restrict__ input, unsigned* __restrict__ rows,
    unsigned* __restrict__ columns, unsigned* greatest) {
    __shared__ unsigned tile[64][17];
    int tx = threadIdx.x, ty = threadIdx.y, left = blockIdx.x * 16, top = blockIdx.y * 16;
    unsigned patch[4];
    float most = 0;
#pragma unroll
    for (int r = 0; r < 4; r++) {
        int at = ((top + ty) * 4 + r) * across + left + tx;
        Wide values = input[at];
        float2 a = __bfloat1622float2(values.low), b = __bfloat1622float2(values.high);
        most = fmaxf(fmaxf(fmaxf(fmaxf(most, fabsf(a.x)), fabsf(a.y)), fabsf(b.x)), fabsf(b.y));
        rows[at] = patch[r] = __nv_fp8x4_e5m2(float4{a.x * scale, a.y * scale, b.x * scale, b.y * scale}).__x;
    }
#pragma unroll
    for (int c = 0; c < 4; c++) {
        unsigned pick = 0x40 + 0x11 * c;
        tile[tx * 4 + c][ty] = __byte_perm(__byte_perm(patch[0], patch[1], pick), __byte_perm(patch[2], patch[3], pick), 0x5410);
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 4; k++) columns[(left * 4 + ty + 16 * k) * down + top + tx] = tile[ty + 16 * k][tx];
    unsigned bits = __reduce_max_sync(~0u, __float_as_uint(most));
    if ((ty * 16 + tx) % 32 == 0 && bits > *(volatile unsigned*)greatest) atomicMax(greatest, bits);
}
