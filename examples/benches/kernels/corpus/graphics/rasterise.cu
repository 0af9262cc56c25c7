struct Vertex { int x, y; float z; };

__device__ int edge(Vertex a, Vertex b, int x, int y) { return (b.x - a.x) * (y - a.y) - (b.y - a.y) * (x - a.x); }

extern "C" __global__ void rasterise(
    int width, int height, const Vertex* __restrict__ triangles, unsigned long long* pixels, int n) {
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    if (id >= n) return;
    Vertex a = triangles[3 * id], b = triangles[3 * id + 1], c = triangles[3 * id + 2];
    int area = edge(a, b, c.x, c.y);
    if (area <= 0) return;
    int left = max(min(min(a.x, b.x), c.x) >> 4, 0), right = min(max(max(a.x, b.x), c.x) >> 4, width - 1);
    int top = max(min(min(a.y, b.y), c.y) >> 4, 0), bottom = min(max(max(a.y, b.y), c.y) >> 4, height - 1);
    float inverse = 1.f / area;
    for (int y = top; y <= bottom; y++)
        for (int x = left; x <= right; x++) {
            int px = x * 16 + 8, py = y * 16 + 8;
            int w0 = edge(b, c, px, py), w1 = edge(c, a, px, py), w2 = edge(a, b, px, py);
            if (w0 >= 0 && w1 >= 0 && w2 >= 0) {
                float z = fmaf(w2, c.z, fmaf(w1, b.z, w0 * a.z)) * inverse;
                atomicMin(&pixels[y * width + x], (unsigned long long)__float_as_uint(z) << 32 | id);
            }
        }
}
