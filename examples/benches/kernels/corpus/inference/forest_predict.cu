constexpr int FEATURES = 32, CLASSES = 4;
struct __align__(8) Node { float value; unsigned short left; unsigned char feature, missing_goes_right; };

__device__ float predict(const Node* tree, const float* row) {
    Node node = tree[0];
    while (node.left) {
        float x = row[node.feature];
        node = tree[node.left + (isnan(x) ? node.missing_goes_right != 0 : x >= node.value)];
    }
    return node.value;
}

extern "C" __global__ void forest_predict(
    int size, const Node* __restrict__ nodes, const float* __restrict__ rows, float* __restrict__ chances, int len, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float scores[CLASSES] = {}, total = 0;
    for (int first = 0; first < len; first += CLASSES * size)
        for (int c = 0; c < CLASSES; c++) scores[c] += predict(nodes + first + c * size, rows + i * FEATURES);
    for (float& score : scores) score = expf(score), total += score;
    for (int c = 0; c < CLASSES; c++) chances[i * CLASSES + c] = scores[c] / total;
}
