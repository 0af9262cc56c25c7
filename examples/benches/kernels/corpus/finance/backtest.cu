enum Position { FLAT, LONG, SHORT };

struct Report { float profit, drawdown; unsigned trades; };

extern "C" __global__ void backtest(
    int days, const float* __restrict__ prices, const float3* __restrict__ strategies,
    Report* __restrict__ reports, int count) {
    int asset = blockIdx.y, s = blockIdx.x * blockDim.x + threadIdx.x;
    if (s >= count || days == 0) return;
    auto [fast_rate, slow_rate, stop] = strategies[s];
    prices += asset * days;
    float fast = prices[0], slow = fast, peak = 0, entry = 0;
    Position position = FLAT;
    Report report = {};
    for (int day = 1; day < days; day++) {
        float price = prices[day];
        fast += fast_rate * (price - fast);
        slow += slow_rate * (price - slow);
        if (position == FLAT) {
            position = fast > slow ? LONG : SHORT;
            entry = price;
        } else if (position == LONG ? fast < slow || price < entry - stop : fast > slow || price > entry + stop) {
            report.profit += position == LONG ? price - entry : entry - price;
            position = FLAT;
            report.trades++;
            peak = fmaxf(peak, report.profit);
            report.drawdown = fmaxf(report.drawdown, peak - report.profit);
        }
    }
    reports[asset * count + s] = report;
}
