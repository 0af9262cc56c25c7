__constant__ int CHANGES[4][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};

__device__ float uniform(unsigned& state) {
    state ^= state << 13, state ^= state >> 17, state ^= state << 5;
    return ((state >> 8) + 1) / 16777216.f;
}

extern "C" __global__ void gene_switch(
    float duration, float strength, const unsigned* __restrict__ seeds, int* __restrict__ proteins, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, counts[2] = {5, 5};
    if (i >= n) return;
    unsigned state = seeds[i];
    for (float time = 0;;) {
        float a = counts[0], b = counts[1], rates[4] = {strength / (b * b + 1), strength / (a * a + 1), a, b};
        float total = rates[0] + rates[1] + rates[2] + rates[3];
        time -= logf(uniform(state)) / total;
        if (time > duration) break;
        float target = uniform(state) * total, sum = 0;
        int reaction = 3;
        for (int k = 0; k < 4; k++)
            if ((sum += rates[k]) >= target) { reaction = k; break; }
        for (int k = 0; k < 2; k++) counts[k] += CHANGES[reaction][k];
    }
    proteins[2 * i] = counts[0], proteins[2 * i + 1] = counts[1];
}
