extern "C" __global__ void voxel_walk(
    int side, const unsigned* __restrict__ occupied, const float* __restrict__ segments,
    unsigned* __restrict__ counts, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, cell[3], step[3];
    if (i >= n) return;
    float next[3], stride[3];
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
        float from = segments[6 * i + axis], span = segments[6 * i + 3 + axis] - from;
        cell[axis] = from;
        step[axis] = span > 0 ? 1 : -1;
        stride[axis] = 1 / fabsf(span);
        next[axis] = fabsf(cell[axis] + (span > 0) - from) / fabsf(span);
    }
    auto advance = [&](int axis) {
        bool has_face_left = next[axis] < 1;
        cell[axis] += step[axis];
        next[axis] += stride[axis];
        return has_face_left && cell[axis] >= 0 && cell[axis] < side;
    };
    unsigned count = 0;
    do {
        unsigned voxel = (cell[2] * side + cell[1]) * side + cell[0];
        count += occupied[voxel / 32] >> voxel % 32 & 1;
    } while (next[0] < next[1] && next[0] < next[2] ? advance(0) : next[1] < next[2] ? advance(1) : advance(2));
    counts[i] = count;
}
