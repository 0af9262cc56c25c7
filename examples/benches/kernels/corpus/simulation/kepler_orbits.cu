constexpr double TAU = 6.283185307179586;
struct Orbit { double axis, eccentricity, inclination, node, perigee, anomaly; };

__device__ double2 turn(double x, double y, double angle) {
    double s, c;
    sincos(angle, &s, &c);
    return {x * c - y * s, x * s + y * c};
}

extern "C" __global__ void __launch_bounds__(128) kepler_orbits(
    double seconds, const Orbit* __restrict__ orbits, double3* __restrict__ places, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    Orbit orbit = orbits[i];
    double a = orbit.axis, e = orbit.eccentricity, s, c, rise, run;
    double mean = orbit.anomaly + seconds * sqrt(398600.4418 / (a * a * a));
    mean -= TAU * floor(mean / TAU);
    double anomaly = mean + e * sin(mean);
    for (int k = 0; k < 12; k++) {
        sincos(anomaly, &s, &c);
        double change = (anomaly - e * s - mean) / (1 - e * c);
        anomaly -= change;
        if (fabs(change) < 1e-12) break;
    }
    sincos(anomaly, &s, &c);
    double2 p = turn(a * (c - e), a * sqrt(1 - e * e) * s, orbit.perigee);
    sincos(orbit.inclination, &rise, &run);
    double2 q = turn(p.x, p.y * run, orbit.node - 7.292115e-5 * seconds);
    places[i] = {atan2(p.y * rise, hypot(q.x, q.y)), atan2(q.y, q.x), (a * (1 - e * c) - 6371) * 1e-3};
}
