#include <cfloat>

struct __align__(4) Call { unsigned char genotype, quality; unsigned short depth; };

extern "C" __global__ void genotype_calls(
    unsigned least_quality, const float3* __restrict__ costs, const int* __restrict__ starts,
    const unsigned char* __restrict__ reads, Call* __restrict__ calls, int sites) {
    const int first[10] = {0, 0, 0, 0, 1, 1, 1, 2, 2, 3}, other[10] = {0, 1, 2, 3, 1, 2, 3, 2, 3, 3};
    int site = blockIdx.x * blockDim.x + threadIdx.x;
    if (site >= sites) return;
    float totals[10] = {}, best = FLT_MAX, second = FLT_MAX;
    Call call = {};
    for (int at = starts[site], end = starts[site + 1]; at < end; at++) {
        unsigned base = reads[at] & 3, quality = reads[at] >> 2;
        if (quality < least_quality) continue;
        float3 cost = costs[quality];
#pragma unroll
        for (int k = 0; k < 10; k++) {
            bool a = first[k] == base, b = other[k] == base;
            totals[k] += a && b ? cost.z : a || b ? cost.y : cost.x;
        }
        call.depth++;
    }
    for (int k = 0; k < 10; k++) {
        if (totals[k] < best) second = best, best = totals[k], call.genotype = k;
        else second = fminf(second, totals[k]);
    }
    call.quality = fminf(second - best, 99);
    calls[site] = call;
}
