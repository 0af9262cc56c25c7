constexpr int SIDE = 33;

__device__ void order(uint2& a, uint2& b) {
    if (a.x < b.x) { uint2 spare = a; a = b, b = spare; }
}

__device__ unsigned char quantise(float level) { return fminf(fmaxf(level, 0), 1) * 255 + 0.5f; }

extern "C" __global__ void colour_grade(
    const float4* __restrict__ cube, const unsigned* __restrict__ pixels, uchar4* __restrict__ graded, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    unsigned pixel = pixels[i], r = pixel & 1023, g = pixel >> 10 & 1023, b = pixel >> 20 & 1023;
    unsigned at = (b / 32 * SIDE + g / 32) * SIDE + r / 32;
    uint2 axes[3] = {{r % 32, 1}, {g % 32, SIDE}, {b % 32, SIDE * SIDE}};
    order(axes[0], axes[1]), order(axes[1], axes[2]), order(axes[0], axes[1]);
    float4 corner = cube[at], colour = corner;
    for (uint2 axis : axes) {
        float4 next = cube[at += axis.y];
        float part = axis.x / 32.f;
        colour.x += (next.x - corner.x) * part, colour.y += (next.y - corner.y) * part, colour.z += (next.z - corner.z) * part;
        corner = next;
    }
    graded[i] = {quantise(colour.x), quantise(colour.y), quantise(colour.z), 255};
}
