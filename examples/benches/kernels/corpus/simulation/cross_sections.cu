struct Point { double energy, sections[5]; };
struct Ingredient { unsigned nuclide; float density; };

extern "C" __global__ void cross_sections(
    int points, const Point* __restrict__ tables, const int* __restrict__ starts,
    const Ingredient* __restrict__ ingredients, const unsigned char* __restrict__ materials,
    const double* __restrict__ energies, double* __restrict__ totals, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    double energy = energies[i], total[5] = {};
    int material = materials[i];
    for (int j = starts[material]; j < starts[material + 1]; j++) {
        Ingredient part = ingredients[j];
        const Point* table = tables + part.nuclide * points;
        int above = 0, end = points;
        while (above < end) {
            int middle = (above + end) >> 1;
            if (table[middle].energy <= energy) above = middle + 1;
            else end = middle;
        }
        above = min(max(above, 1), points - 1);
        const Point &low = table[above - 1], &high = table[above];
        double share = (energy - low.energy) / (high.energy - low.energy);
        for (int k = 0; k < 5; k++) total[k] += part.density * (low.sections[k] + share * (high.sections[k] - low.sections[k]));
    }
    for (int k = 0; k < 5; k++) totals[i * 5 + k] = total[k];
}
