struct Size { unsigned x, y; };

__device__ uint3 neighbours(unsigned at, unsigned step, unsigned size) {
    unsigned position = max(at * step + step / 2, 1u << 15) - (1 << 15), first = position >> 16;
    return {first, min(first + 1, size - 1), position >> 8 & 255};
}

extern "C" __global__ void resize_bilinear(
    Size from, Size to, Size steps, const uchar4* __restrict__ source, uchar4* __restrict__ target) {
    unsigned x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    if (x >= to.x || y >= to.y) return;
    auto [left, right, u] = neighbours(x, steps.x, from.x);
    auto [top, bottom, v] = neighbours(y, steps.y, from.y);
    uint4 sums = {1 << 15, 1 << 15, 1 << 15, 1 << 15};
    auto add = [&](unsigned row, unsigned column, unsigned weight) {
        uchar4 p = source[row * from.x + column];
        sums.x += weight * p.x, sums.y += weight * p.y, sums.z += weight * p.z, sums.w += weight * p.w;
    };
    add(top, left, (256 - u) * (256 - v));
    add(top, right, u * (256 - v));
    add(bottom, left, (256 - u) * v);
    add(bottom, right, u * v);
    target[y * to.x + x] = make_uchar4(sums.x >> 16, sums.y >> 16, sums.z >> 16, sums.w >> 16);
}
