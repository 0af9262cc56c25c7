constexpr float GAMMA = 1.4f;

enum Axis { X, Y };

struct Wave { float4 flux; float speed, sound; };

__device__ float4 operator+(float4 a, float4 b) { return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; }
__device__ float4 operator-(float4 a, float4 b) { return {a.x - b.x, a.y - b.y, a.z - b.z, a.w - b.w}; }
__device__ float4 operator*(float4 a, float b) { return {a.x * b, a.y * b, a.z * b, a.w * b}; }

__device__ Wave wave(float4 u, Axis axis) {
    float inverse = 1 / u.x, pressure = (GAMMA - 1) * (u.w - 0.5f * (u.y * u.y + u.z * u.z) * inverse);
    float speed = (axis == X ? u.y : u.z) * inverse;
    float4 push = axis == X ? float4{0, 1, 0, speed} : float4{0, 0, 1, speed};
    return {u * speed + push * pressure, speed, sqrtf(GAMMA * pressure * inverse)};
}

__device__ float4 flux(float4 left, float4 right, Axis axis) {
    Wave a = wave(left, axis), b = wave(right, axis);
    float slow = fminf(a.speed - a.sound, b.speed - b.sound), fast = fmaxf(a.speed + a.sound, b.speed + b.sound);
    if (slow >= 0) return a.flux;
    if (fast <= 0) return b.flux;
    return (a.flux * fast - b.flux * slow + (right - left) * (slow * fast)) * (1 / (fast - slow));
}

extern "C" __global__ void euler_step(
    int nx, int ny, float ratio, const float4* __restrict__ u, float4* __restrict__ next) {
    int i = blockIdx.x * 32 + threadIdx.x + 1, j = blockIdx.y * 8 + threadIdx.y + 1, at = j * nx + i;
    if (i + 1 >= nx || j + 1 >= ny) return;
    float4 across = flux(u[at], u[at + 1], X) - flux(u[at - 1], u[at], X);
    float4 down = flux(u[at], u[at + nx], Y) - flux(u[at - nx], u[at], Y);
    next[at] = u[at] - (across + down) * ratio;
}
