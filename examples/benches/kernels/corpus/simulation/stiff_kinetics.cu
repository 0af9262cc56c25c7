__device__ double dot(double3 a, double3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ double3 cross(double3 a, double3 b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }

__device__ bool solve(double3 a, double3 b, double3 c, double3 right, double3& x) {
    double3 first = cross(b, c);
    double determinant = dot(a, first);
    if (determinant == 0) return false;
    double inverse = 1 / determinant;
    x = {dot(first, right) * inverse, dot(cross(c, a), right) * inverse, dot(cross(a, b), right) * inverse};
    return true;
}

extern "C" __global__ void stiff_kinetics(
    unsigned steps, double dt, const float* __restrict__ temperatures, double3* __restrict__ amounts, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    double pace = dt * exp(4 - 4000.0 / temperatures[i]), p = 0.04 * pace, q = 1e4 * pace, r = 3e7 * pace;
    double3 y = {1, 0, 0};
    for (unsigned step = 0; step < steps; step++) {
        double3 old = y, change;
        for (int k = 0; k < 12; k++) {
            double qy = q * y.y, qz = q * y.z, ry = r * y.y, gain = qz * y.y - p * y.x;
            double3 residual = {y.x - old.x - gain, y.y - old.y + gain + ry * y.y, y.z - old.z - ry * y.y};
            if (!solve({1 + p, -p, 0}, {-qz, 1 + qz + 2 * ry, -2 * ry}, {-qy, qy, 1}, residual, change)) break;
            y = {y.x - change.x, y.y - change.y, y.z - change.z};
            if (fabs(change.x) < 1e-10 && fabs(change.y) < 1e-10 && fabs(change.z) < 1e-10) break;
        }
    }
    amounts[i] = y;
}
