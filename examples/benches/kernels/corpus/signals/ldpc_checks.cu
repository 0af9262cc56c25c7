extern "C" __global__ void ldpc_checks(
    int words, const int* __restrict__ starts, const unsigned short* __restrict__ columns,
    const signed char* __restrict__ beliefs, const signed char* __restrict__ old,
    signed char* __restrict__ fresh) {
    int word = blockIdx.x * blockDim.x + threadIdx.x;
    if (word >= words) return;
    int first = starts[blockIdx.y], degree = starts[blockIdx.y + 1] - first, least = 127, second = 127, weakest = 0;
    unsigned signs = 0;
    for (int k = 0; k < degree; k++) {
        int edge = first + k;
        int message = min(max(beliefs[columns[edge] * words + word] - old[edge * words + word], -128), 127);
        signs |= (unsigned)(message < 0) << k;
        int size = abs(message);
        if (size < least) second = least, least = size, weakest = k;
        else second = min(second, size);
    }
    unsigned parity = __popc(signs) & 1;
    for (int k = 0; k < degree; k++) {
        int size = max((k == weakest ? second : least) - 1, 0);
        fresh[(first + k) * words + word] = (signs >> k & 1) == parity ? size : -size;
    }
}
