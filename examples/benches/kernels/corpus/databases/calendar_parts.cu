struct __align__(8) Parts { int year; unsigned char month, day, weekday, hour; };

template <class T> __device__ T floor_div(T a, T b) { return a / b - (a % b < 0); }

extern "C" __global__ void calendar_parts(
    const long long* __restrict__ changes, const int* __restrict__ offsets, const long long* __restrict__ stamps,
    Parts* __restrict__ parts, int count, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, low = 0, high = count;
    if (i >= n) return;
    long long utc = floor_div(stamps[i], 1000000ll);
    while (low < high) {
        int middle = (low + high) / 2;
        if (changes[middle] <= utc) low = middle + 1;
        else high = middle;
    }
    long long local = utc + offsets[low];
    int days = floor_div(local, 86400ll), era = floor_div(days + 719468, 146097);
    unsigned seconds = local - days * 86400ll, in_era = days + 719468 - era * 146097;
    unsigned year = (in_era - in_era / 1460 + in_era / 36524 - in_era / 146096) / 365;
    unsigned in_year = in_era - (365 * year + year / 4 - year / 100), month = (5 * in_year + 2) / 153;
    Parts out;
    out.year = era * 400 + year + (month >= 10), out.month = month < 10 ? month + 3 : month - 9;
    out.day = in_year - (153 * month + 2) / 5 + 1, out.weekday = days + 3 - floor_div(days + 3, 7) * 7, out.hour = seconds / 3600;
    parts[i] = out;
}
