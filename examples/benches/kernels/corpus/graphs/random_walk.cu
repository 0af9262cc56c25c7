struct Alias { float threshold; unsigned own, other; };

struct Pcg {
    unsigned long long state;

    __device__ unsigned next() {
        unsigned long long old = state;
        state = old * 6364136223846793005ull + 1442695040888963407ull;
        unsigned mixed = (old >> 18 ^ old) >> 27;
        return __funnelshift_r(mixed, mixed, old >> 59);
    }
    __device__ float unit() { return (next() >> 8) / 16777216.f; }
};

extern "C" __global__ void random_walk(
    unsigned walkers, unsigned steps, float restart, const unsigned* __restrict__ offsets,
    const Alias* __restrict__ edges, unsigned* __restrict__ paths, unsigned vertices) {
    unsigned walker = blockIdx.x * blockDim.x + threadIdx.x;
    if (walker >= walkers) return;
    Pcg random = {(walker + 1ull) * 0x9e3779b97f4a7c15};
    unsigned home = walker % vertices, at = home;
    for (unsigned step = 0; step < steps; step++) {
        unsigned first = offsets[at], degree = offsets[at + 1] - first;
        const Alias* edge = edges + first + __umulhi(random.next(), degree);
        if (degree > 0 && random.unit() >= restart) at = random.unit() < edge->threshold ? edge->own : edge->other;
        else at = home;
        paths[step * walkers + walker] = at;
    }
}
