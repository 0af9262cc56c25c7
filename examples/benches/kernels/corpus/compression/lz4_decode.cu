__device__ int read_length(const unsigned char* packed, int& at, int end, int length) {
    for (bool goes_on = length == 15; goes_on;) {
        if (at == end) return -1;
        int more = packed[at++];
        length += more;
        goes_on = more == 255;
    }
    return length;
}

__device__ int decode(const unsigned char* packed, int at, int end, unsigned char* out, int capacity) {
    for (int done = 0; at < end;) {
        int token = packed[at++], count = read_length(packed, at, end, token >> 4);
        if (count < 0 || at + count > end || done + count > capacity) return -1;
        for (int k = 0; k < count; k++) out[done + k] = packed[at + k];
        at += count, done += count;
        if (at == end) return done;
        if (at + 2 > end) return -1;
        int distance = packed[at] | packed[at + 1] << 8;
        at += 2;
        count = read_length(packed, at, end, token & 15);
        if (count < 0 || distance == 0 || distance > done || done + count + 4 > capacity) return -1;
        for (int stop = done + count + 4; done < stop; done++) out[done] = out[done - distance];
    }
    return -1;
}

extern "C" __global__ void lz4_decode(
    int capacity, const int2* __restrict__ spans, const unsigned char* __restrict__ packed,
    unsigned char* __restrict__ out, int* __restrict__ lengths, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int2 span = spans[i];
    lengths[i] = decode(packed, span.x, span.y, out + (size_t)i * capacity, capacity);
}
