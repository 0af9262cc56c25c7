constexpr int STATES = 8;

struct Model { float transitions[STATES][STATES]; };

extern "C" __global__ void viterbi(
    Model model, int count, int length, const float* __restrict__ emissions,
    const unsigned char* __restrict__ symbols, unsigned* __restrict__ choices,
    unsigned char* __restrict__ path) {
    int sequence = blockIdx.x * blockDim.x + threadIdx.x;
    if (sequence >= count) return;
    float scores[STATES] = {}, old[STATES];
    for (int t = 0; t < length; t++) {
        const float* emission = emissions + STATES * symbols[t * count + sequence];
        unsigned packed = 0;
        for (int state = 0; state < STATES; state++) old[state] = scores[state];
#pragma unroll
        for (int state = 0; state < STATES; state++) {
            float best = old[0] + model.transitions[state][0];
            unsigned from = 0;
            for (int k = 1; k < STATES; k++) {
                float score = old[k] + model.transitions[state][k];
                if (score > best) best = score, from = k;
            }
            scores[state] = best + emission[state];
            packed |= from << 4 * state;
        }
        choices[t * count + sequence] = packed;
    }
    unsigned state = 0;
    float best = scores[0];
    for (int k = 1; k < STATES; k++)
        if (scores[k] > best) best = scores[k], state = k;
    for (int t = length - 1; t >= 0; t--) {
        path[t * count + sequence] = state;
        state = choices[t * count + sequence] >> 4 * state & 15;
    }
}
