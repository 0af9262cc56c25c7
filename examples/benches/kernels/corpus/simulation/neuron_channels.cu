struct __align__(16) Neuron { float voltage, m, h, n; };

__device__ float ramp(float x) { return fabsf(x) < 1e-4f ? 1 - x / 2 : x / expm1f(x); }

__device__ void relax(float& gate, float opening, float closing, float dt) {
    float rest = opening / (opening + closing);
    gate = rest + (gate - rest) * expf(-dt * (opening + closing));
}

extern "C" __global__ void neuron_channels(
    unsigned steps, float dt, const float* __restrict__ currents, Neuron* __restrict__ neurons,
    unsigned* __restrict__ spikes, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    Neuron cell = neurons[i];
    float current = currents[i];
    for (unsigned step = 0; step < steps; step++) {
        float v = cell.voltage;
        relax(cell.m, ramp(-0.1f * (v + 40)), 4 * expf(-(v + 65) / 18), dt);
        relax(cell.h, 0.07f * expf(-0.05f * (v + 65)), 1 / (1 + expf(-0.1f * (v + 35))), dt);
        relax(cell.n, 0.1f * ramp(-0.1f * (v + 55)), 0.125f * expf(-0.0125f * (v + 65)), dt);
        float square = cell.n * cell.n;
        float sodium = 120 * (cell.m * cell.m * cell.m) * cell.h, potassium = 36 * (square * square);
        float drive = current + 50 * sodium - 77 * potassium - 16.3f;
        cell.voltage = (v + dt * drive) / (1 + dt * (sodium + potassium + 0.3f));
        if (v < 0 && cell.voltage >= 0) spikes[i]++;
    }
    neurons[i] = cell;
}
