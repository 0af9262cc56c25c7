__device__ const signed char ADJUSTMENTS[8] = {-1, -1, -1, -1, 2, 4, 6, 8};

extern "C" __global__ void adpcm_encode(
    int channels, const unsigned short* __restrict__ steps, const short* __restrict__ samples,
    unsigned* __restrict__ words, int frames) {
    int channel = blockIdx.x * blockDim.x + threadIdx.x, predicted = 0, index = 0;
    if (channel >= channels) return;
    for (int frame = 0; frame < frames; frame++) {
        unsigned packed = 0;
#pragma unroll
        for (int k = 0; k < 8; k++) {
            int step = steps[index], difference = samples[(frame * 8 + k) * channels + channel] - predicted;
            int left = abs(difference), change = step >> 3;
            unsigned code = 0;
            for (int bit = 4; bit > 0; bit >>= 1, step >>= 1)
                if (left >= step) code |= bit, left -= step, change += step;
            predicted = min(max(predicted + (difference < 0 ? -change : change), -32768), 32767);
            index = min(max(index + ADJUSTMENTS[code], 0), 88);
            packed |= (difference < 0 ? code | 8 : code) << 4 * k;
        }
        words[frame * channels + channel] = packed;
    }
}
