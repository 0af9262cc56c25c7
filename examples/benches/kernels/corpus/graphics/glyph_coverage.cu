struct Curve { float2 start, control, end; };

__device__ float winding(const Curve& curve, float x, float y) {
    float2 p = {curve.start.x - x, curve.start.y - y}, q = {curve.control.x - x, curve.control.y - y};
    float2 r = {curve.end.x - x, curve.end.y - y};
    if ((p.y > 0 && q.y > 0 && r.y > 0) || (p.y < 0 && q.y < 0 && r.y < 0)) return 0;
    float2 a = {p.x - 2 * q.x + r.x, p.y - 2 * q.y + r.y}, b = {p.x - q.x, p.y - q.y};
    float down = -1, up = -1;
    if (fabsf(a.y) < 1e-3f) {
        float t = p.y / (2 * b.y);
        if (b.y > 0) down = t;
        else up = t;
    } else {
        float square = b.y * b.y - a.y * p.y;
        if (square <= 0) return 0;
        float root = sqrtf(square);
        down = (b.y - root) / a.y, up = (b.y + root) / a.y;
    }
    auto cover = [&](float t) { return t >= 0 && t < 1 ? __saturatef((a.x * t - 2 * b.x) * t + p.x + 0.5f) : 0.f; };
    return cover(down) - cover(up);
}

extern "C" __global__ void __launch_bounds__(256) glyph_coverage(
    const int* __restrict__ starts, const Curve* __restrict__ curves, float* __restrict__ atlas) {
    int glyph = blockIdx.x, x = threadIdx.x, first = starts[glyph], end = starts[glyph + 1];
    for (int y = threadIdx.y; y < 32; y += 8) {
        float sum = 0;
        for (int k = first; k < end; k++) sum += winding(curves[k], x + 0.5f, y + 0.5f);
        atlas[(glyph * 32 + y) * 32 + x] = fminf(fabsf(sum), 1);
    }
}
