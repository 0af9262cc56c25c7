struct Axis {
    int input, output, window, stride, padding;

    __device__ int first(int at) const { return at + padding < window ? 0 : (at + padding - window) / stride + 1; }
    __device__ int end(int at) const { return min((at + padding) / stride + 1, output); }
};

extern "C" __global__ void max_pool_backward(
    Axis rows, Axis columns, const unsigned char* __restrict__ winners, const float* __restrict__ upstream,
    float* __restrict__ grads, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int x = i % columns.input, y = i / columns.input % rows.input, plane = i / columns.input / rows.input;
    int top = rows.first(y), bottom = rows.end(y), left = columns.first(x), right = columns.end(x);
    float sum = 0;
    for (int v = top; v < bottom; v++)
        for (int u = left; u < right; u++) {
            int at = (plane * rows.output + v) * columns.output + u;
            int dy = y + rows.padding - v * rows.stride, dx = x + columns.padding - u * columns.stride;
            if (winners[at] == dy * columns.window + dx) sum += upstream[at];
        }
    grads[i] = sum;
}
