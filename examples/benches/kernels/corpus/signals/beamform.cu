struct Probe { unsigned elements, samples; float pitch, pixel, samples_per_metre; };

extern "C" __global__ void beamform(
    Probe probe, unsigned width, const float* __restrict__ weights, const short* __restrict__ echoes,
    float* __restrict__ image) {
    unsigned column = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 4 + threadIdx.y;
    float x = column * probe.pixel, depth = (row + 1) * probe.pixel, sum = 0;
    for (unsigned element = 0; element < probe.elements; element++) {
        float across = x - element * probe.pitch;
        float time = (depth + sqrtf(across * across + depth * depth)) * probe.samples_per_metre;
        unsigned whole = time;
        if (whole + 1 < probe.samples) {
            const short* at = echoes + element * probe.samples + whole;
            float a = at[0], b = at[1];
            sum += weights[element] * (a + (time - whole) * (b - a));
        }
    }
    image[row * width + column] = sum;
}
