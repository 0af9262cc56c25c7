__device__ bool parse(const unsigned char* text, int at, int end, long long* result) {
    bool is_negative = at < end && text[at] == '-';
    if (is_negative || (at < end && text[at] == '+')) at++;
    if (at == end || end - at > 16) return false;
    long long value = 0;
    int decimals = -1;
    for (; at < end; at++) {
        unsigned char byte = text[at];
        if (byte == '.' && decimals < 0) {
            decimals = 0;
        } else if (byte < '0' || byte > '9') {
            return false;
        } else if (decimals != 2) {
            value = value * 10 + (byte - '0');
            if (decimals >= 0) decimals++;
        }
    }
    for (int k = max(decimals, 0); k < 2; k++) value *= 10;
    *result = is_negative ? -value : value;
    return true;
}

extern "C" __global__ void parse_decimal(
    const int* __restrict__ offsets, const unsigned char* __restrict__ text, long long* __restrict__ values,
    unsigned* __restrict__ validity, int n) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned active = __ballot_sync(~0u, row < n);
    if (row >= n) return;
    long long value = 0;
    bool is_valid = parse(text, offsets[row], offsets[row + 1], &value);
    values[row] = value;
    unsigned valid = __ballot_sync(active, is_valid);
    if (threadIdx.x % 32 == 0) validity[row / 32] = valid;
}
