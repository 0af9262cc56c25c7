__device__ bool contains(const float2* vertices, int start, int end, float2 p) {
    bool inside = false;
    for (int k = start; k + 1 < end; k++) {
        float2 a = vertices[k], b = vertices[k + 1];
        if ((a.y > p.y) != (b.y > p.y) && p.x < (b.x - a.x) * (p.y - a.y) / (b.y - a.y) + a.x) inside = !inside;
    }
    return inside;
}

extern "C" __global__ void point_in_polygon(
    const float2* __restrict__ points, const int* __restrict__ starts, const float2* __restrict__ vertices,
    int* __restrict__ owners, int n, int polygons) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float2 point = points[i];
    int owner = -1;
    for (int k = 0; k < polygons; k++) {
        if (contains(vertices, starts[k], starts[k + 1], point)) {
            owner = k;
            break;
        }
    }
    owners[i] = owner;
}
