constexpr int SECTIONS = 6;

struct Section { float b[3], a[2]; };
struct Cascade { Section sections[SECTIONS]; };

extern "C" __global__ void biquad_cascade(
    int channels, Cascade cascade, const short* __restrict__ input, short* __restrict__ output, int frames) {
    int channel = blockIdx.x * blockDim.x + threadIdx.x;
    if (channel >= channels) return;
    float2 delays[SECTIONS] = {};
    for (int frame = 0; frame < frames; frame++) {
        float x = input[frame * channels + channel];
#pragma unroll
        for (int k = 0; k < SECTIONS; k++) {
            const Section& s = cascade.sections[k];
            float y = fmaf(s.b[0], x, delays[k].x);
            delays[k].x = fmaf(s.b[1], x, fmaf(-s.a[0], y, delays[k].y));
            delays[k].y = fmaf(s.b[2], x, -s.a[1] * y);
            x = y;
        }
        output[frame * channels + channel] = min(max(__float2int_rn(x), -32768), 32767);
    }
}
