struct Rotated { float x, y, half_width, half_height, angle; };
struct Polygon { float2 points[10]; int len; };

__device__ float2 operator+(float2 a, float2 b) { return {a.x + b.x, a.y + b.y}; }
__device__ float2 operator-(float2 a, float2 b) { return {a.x - b.x, a.y - b.y}; }
__device__ float2 operator*(float2 a, float b) { return {a.x * b, a.y * b}; }
__device__ float cross(float2 a, float2 b) { return a.x * b.y - a.y * b.x; }

__device__ void corners(Rotated box, float2* out) {
    float s, c;
    sincosf(box.angle, &s, &c);
    float2 centre = {box.x, box.y}, u = float2{c, s} * box.half_width, v = float2{-s, c} * box.half_height;
    out[0] = centre + (u + v), out[1] = centre + (v - u), out[2] = centre - (u + v), out[3] = centre + (u - v);
}

extern "C" __global__ void clip_area(
    const Rotated* __restrict__ first, const Rotated* __restrict__ second, float* __restrict__ areas, int n) {
    int i = blockIdx.y, j = blockIdx.x * blockDim.x + threadIdx.x;
    if (j >= n) return;
    Polygon polygon, clipped;
    float2 window[4];
    corners(second[j], window);
    corners(first[i], polygon.points);
    polygon.len = 4;
#pragma unroll
    for (int side = 0; side < 4; side++) {
        float2 from = window[side], along = window[(side + 1) % 4] - from;
        clipped.len = 0;
        for (int k = 0; k < polygon.len; k++) {
            float2 p = polygon.points[k], q = polygon.points[k + 1 == polygon.len ? 0 : k + 1];
            float s = cross(along, p - from), t = cross(along, q - from);
            if (s >= 0) clipped.points[clipped.len++] = p;
            if ((s >= 0) != (t >= 0)) clipped.points[clipped.len++] = p + (q - p) * (s / (s - t));
        }
        polygon = clipped;
    }
    float twice = 0;
    for (int k = 0; k < polygon.len; k++) twice += cross(polygon.points[k], polygon.points[k + 1 == polygon.len ? 0 : k + 1]);
    areas[i * n + j] = fabsf(twice) / 2;
}
