// CUB's sums, scans and selections. Lengths are 32-bit where CUB lets them be, which is its fastest.

#include <cub/cub.cuh>

#define PEER(name) \
    extern "C" int name(void* scratch, size_t& bytes, void** buffers, size_t len, cudaStream_t stream)
#define IN(type, index) static_cast<const type*>(buffers[index])
#define OUT(type, index) static_cast<type*>(buffers[index])

#define SUMS(name, type)                                                                                \
    PEER(sum_##name) {                                                                                  \
        return cub::DeviceReduce::Sum(scratch, bytes, IN(type, 0), OUT(type, 1), int(len), stream);     \
    }                                                                                                   \
    PEER(prefix_sum_##name) {                                                                           \
        return cub::DeviceScan::ExclusiveSum(scratch, bytes, IN(type, 0), OUT(type, 1), int(len), stream); \
    }                                                                                                   \
    PEER(select_##name) {                                                                               \
        return cub::DeviceSelect::Flagged(                                                              \
            scratch, bytes, IN(type, 0), IN(uint8_t, 1), OUT(type, 2), OUT(size_t, 3), int(len), stream); \
    }

SUMS(u8, uint8_t)
SUMS(u32, uint32_t)
SUMS(f32, float)
SUMS(f64, double)

PEER(max_f32) {
    return cub::DeviceReduce::Max(scratch, bytes, IN(float, 0), OUT(float, 1), int(len), stream);
}

PEER(argmax_f32) {
    return cub::DeviceReduce::ArgMax(
        scratch, bytes, IN(float, 0), OUT(float, 1), OUT(int64_t, 2), len, stream);
}

PEER(unique_u32) {
    return cub::DeviceSelect::Unique(
        scratch, bytes, IN(uint32_t, 0), OUT(uint32_t, 1), OUT(size_t, 2), int(len), stream);
}

PEER(histogram_u8) {
    return cub::DeviceHistogram::HistogramEven(
        scratch, bytes, IN(uint8_t, 0), OUT(uint32_t, 1), 257, 0, 256, int(len), stream);
}

PEER(histogram_f32) {
    return cub::DeviceHistogram::HistogramEven(
        scratch, bytes, IN(float, 0), OUT(uint32_t, 1), 257, 0.0f, 256.0f, int(len), stream);
}

// Here `len` is the number of segments.
PEER(segmented_sum) {
    return cub::DeviceSegmentedReduce::Sum(
        scratch, bytes, IN(uint32_t, 0), OUT(uint32_t, 2), int(len), IN(int, 1), IN(int, 1) + 1, stream);
}
