struct Contract { double spot, strike, years, volatility; };

__device__ double normal_cdf(double x) { return 0.5 * erfc(-x * 0.70710678118654752); }

extern "C" __global__ void black_scholes(
    double rate, const Contract* __restrict__ contracts, double* __restrict__ calls,
    double* __restrict__ puts, double* __restrict__ deltas, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    Contract c = contracts[i];
    double spread = c.volatility * sqrt(c.years);
    double d1 = (log(c.spot / c.strike) + (rate + 0.5 * c.volatility * c.volatility) * c.years) / spread;
    double delta = normal_cdf(d1), discounted = c.strike * exp(-rate * c.years);
    double call = c.spot * delta - discounted * normal_cdf(d1 - spread);
    calls[i] = call;
    puts[i] = call - c.spot + discounted;
    deltas[i] = delta;
}
