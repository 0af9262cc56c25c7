struct Bond { double price, coupon; unsigned short periods, per_year; float accrued; };

extern "C" __global__ void bond_yield(const Bond* __restrict__ bonds, double2* __restrict__ results, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    Bond bond = bonds[i];
    double rate = 0.02, payment = bond.coupon / bond.per_year, value, weighted;
    for (int tries = 0; tries < 30; tries++) {
        double step = 1 / (1 + rate), discount = pow(1 + rate, (double)bond.accrued);
        value = weighted = 0;
        for (int period = 1; period <= bond.periods; period++) {
            discount *= step;
            double flow = (period == bond.periods ? payment + 100 : payment) * discount;
            value += flow;
            weighted += flow * (period - (double)bond.accrued);
        }
        double change = (value - bond.price) * (1 + rate) / weighted;
        rate += change;
        if (fabs(change) < 1e-12) break;
    }
    results[i] = {rate * bond.per_year, weighted / value / bond.per_year};
}
