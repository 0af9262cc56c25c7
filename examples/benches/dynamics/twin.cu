// A step of the molecular dynamics example with its thermostat off, in CUDA C++ with CUB's sort.

#include <cmath>
#include <cub/device/device_radix_sort.cuh>

constexpr double DENSITY = 0.8442;
constexpr float DT = 0.005f, CUTOFF = 2.5f;
constexpr int SLICES = 8;

struct Space {
    float side;
    int3 counts;
    float3 cells_per_length;

    __device__ int3 cell_of(float4 p) const {
        return {min(int(p.x * cells_per_length.x), counts.x - 1), min(int(p.y * cells_per_length.y), counts.y - 1),
                min(int(p.z * cells_per_length.z), counts.z - 1)};
    }
};

__device__ int image_of(int cell, int count) { return (cell >= count) - (cell < 0); }

// One instruction, which `1.0f / x` and `__fdividef` are only under -use_fast_math.
__device__ float reciprocal(float x) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

// A particle's `w` holds the bits of its id.
__global__ void __launch_bounds__(256)
drift(int n, Space space, float dt, const float4* __restrict__ particles, const float4* __restrict__ velocities,
      const float4* __restrict__ forces, float4* __restrict__ moved, float4* __restrict__ moved_velocities,
      unsigned* __restrict__ keys, unsigned* __restrict__ order) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i >= n) return;
    float4 p = particles[i], v = velocities[i], f = forces[i];
    float half = dt / 2, inverse = 1.0f / space.side;
    v.x += half * f.x, v.y += half * f.y, v.z += half * f.z;
    p.x += dt * v.x, p.y += dt * v.y, p.z += dt * v.z;
    p.x -= space.side * floorf(p.x * inverse);
    p.y -= space.side * floorf(p.y * inverse);
    p.z -= space.side * floorf(p.z * inverse);
    int3 cell = space.cell_of(p);
    moved[i] = p, moved_velocities[i] = v;
    keys[i] = (cell.z * space.counts.y + cell.y) * space.counts.x + cell.x, order[i] = i;
}

__global__ void __launch_bounds__(256)
reorder(int n, const float4* __restrict__ unsorted, const unsigned* __restrict__ order, float4* __restrict__ sorted) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i < n) sorted[i] = unsorted[order[i]];
}

__global__ void __launch_bounds__(256)
find_starts(int n, int cells, const unsigned* __restrict__ keys, unsigned* __restrict__ starts) {
    unsigned cell = blockIdx.x * 256 + threadIdx.x, low = 0, high = n;
    if (cell > cells) return;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (keys[middle] < cell) low = middle + 1; else high = middle;
    }
    starts[cell] = low;
}

__global__ void __launch_bounds__(256, 5)
kick(int n, Space space, float dt, const float4* __restrict__ particles, const unsigned* __restrict__ starts,
     const float4* __restrict__ unsorted_velocities, const unsigned* __restrict__ order,
     float4* __restrict__ velocities, float4* __restrict__ forces) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i >= n) return;
    float4 own = particles[i], f = {};
    int3 home = space.cell_of(own), counts = space.counts;
    int left = home.x - SLICES, right = home.x + SLICES;
    for (int image_x = image_of(left, counts.x); image_x <= image_of(right, counts.x); image_x++) {
        int first = max(left - image_x * counts.x, 0), last = min(right - image_x * counts.x, counts.x - 1);
#pragma unroll 1
        for (int row = 0; row < 9; row++) {
            int y = home.y + row % 3 - 1, z = home.z + row / 3 - 1;
            int image_y = image_of(y, counts.y), image_z = image_of(z, counts.z);
            int base = ((z - image_z * counts.z) * counts.y + y - image_y * counts.y) * counts.x;
            int start = starts[base + first], end = starts[base + last + 1];
            float3 centre = {own.x - image_x * space.side, own.y - image_y * space.side, own.z - image_z * space.side};
#pragma unroll 4
            for (int j = start; j < end; j++) {
                float4 other = __ldg(particles + j);
                float3 gap = {centre.x - other.x, centre.y - other.y, centre.z - other.z};
                float r2 = fmaf(gap.x, gap.x, fmaf(gap.y, gap.y, gap.z * gap.z));
                bool is_near = r2 < CUTOFF * CUTOFF & __float_as_int(other.w) != __float_as_int(own.w);
                float inverse2 = reciprocal(r2), inverse6 = inverse2 * inverse2 * inverse2;
                float repulsion = inverse2 * inverse6 * (48.0f * inverse6 - 24.0f);
                if (is_near) f.x += gap.x * repulsion, f.y += gap.y * repulsion, f.z += gap.z * repulsion;
            }
        }
    }
    float4 v = unsorted_velocities[order[i]];
    float half = dt / 2;
    v.x += half * f.x, v.y += half * f.y, v.z += half * f.z;
    velocities[i] = v, forces[i] = f;
}

// The buffers are the particles, their velocities and their forces. With no scratch, it gives the scratch's size.
extern "C" int take_step(void* scratch, size_t& bytes, void** buffers, size_t len, cudaStream_t stream) {
    float side = std::cbrt(len / DENSITY);
    int n = len, rows = side / CUTOFF, cells = SLICES * rows * rows * rows, bits = 32 - __builtin_clz(cells - 1);
    Space space = {side, {SLICES * rows, rows, rows}, {SLICES * rows / side, rows / side, rows / side}};

    size_t used = 0, sort_bytes = 0;
    auto take = [&](size_t size) {
        void* part = (void*)((size_t)scratch + used);
        used += (size + 255) / 256 * 256;
        return part;
    };
    auto words = [&](size_t count) { return (unsigned*)take(4 * count); };
    auto moved = (float4*)take(16 * len), moved_velocities = (float4*)take(16 * len);
    cub::DoubleBuffer<unsigned> keys{words(len), words(len)}, order{words(len), words(len)};
    unsigned* starts = words(cells + 1);
    if (int error = cub::DeviceRadixSort::SortPairs(nullptr, sort_bytes, keys, order, n, 0, bits)) return error;
    void* sort_scratch = take(sort_bytes);
    if (!scratch) return bytes = used, 0;

    auto particles = (float4*)buffers[0], velocities = (float4*)buffers[1], forces = (float4*)buffers[2];
    drift<<<(n + 255) / 256, 256, 0, stream>>>(n, space, DT, particles, velocities, forces, moved, moved_velocities,
                                               keys.Current(), order.Current());
    if (int error = cub::DeviceRadixSort::SortPairs(sort_scratch, sort_bytes, keys, order, n, 0, bits, stream))
        return error;
    reorder<<<(n + 255) / 256, 256, 0, stream>>>(n, moved, order.Current(), particles);
    find_starts<<<cells / 256 + 1, 256, 0, stream>>>(n, cells, keys.Current(), starts);
    kick<<<(n + 255) / 256, 256, 0, stream>>>(n, space, DT, particles, starts, moved_velocities, order.Current(),
                                              velocities, forces);
    return cudaGetLastError();
}
