// CUB's sorts. Each reads buffers[0] and writes buffers[1]; values follow in the same way, or else offsets.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#define ENTRY(name) extern "C" int name(void* scratch, size_t& bytes, void** buffers, size_t len, cudaStream_t stream)
#define BUFFER(type, number) static_cast<type*>(buffers[number])

// A length of 32 bits selects CUB's fastest kernels.
#define KEYS(name, K) ENTRY(name) { \
    return cub::DeviceRadixSort::SortKeys( \
        scratch, bytes, BUFFER(K, 0), BUFFER(K, 1), int(len), 0, 8 * sizeof(K), stream); \
}
#define PAIRS(name, K, V) ENTRY(name) { \
    return cub::DeviceRadixSort::SortPairs( \
        scratch, bytes, BUFFER(K, 0), BUFFER(K, 1), BUFFER(V, 2), BUFFER(V, 3), int(len), 0, 8 * sizeof(K), stream); \
}
#define SEGMENTS(size) ENTRY(segments_##size) { \
    return cub::DeviceSegmentedSort::SortKeys( \
        scratch, bytes, BUFFER(uint32_t, 0), BUFFER(uint32_t, 1), len, (len + size - 1) / size, \
        BUFFER(uint32_t, 2), BUFFER(uint32_t, 2) + 1, stream); \
}

KEYS(keys_u32, uint32_t)
KEYS(keys_u64, uint64_t)
PAIRS(pairs_u32, uint32_t, uint32_t)
PAIRS(pairs_u64, uint64_t, uint64_t)
SEGMENTS(8)
SEGMENTS(100)
SEGMENTS(1000)
SEGMENTS(3000)
SEGMENTS(50000)
SEGMENTS(1000000)
