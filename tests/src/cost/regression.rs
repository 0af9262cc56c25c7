//! Least absolute deviations with no negative unknowns, by the simplex method.
//!
//! Like a median, such a fit ignores a minority of equations that are far off.

/// Asks that the sum of some multiples of the unknowns be `value`, which is not negative.
pub struct Equation {
    pub terms: Vec<(usize, f64)>,
    pub value: f64,
    /// The price of each unit by which the sum is too low, and too high.
    pub prices: [f64; 2],
}

const TOLERANCE: f64 = 1e-8;

/// The unknowns with the least total price. `prices` has that of a unit of each.
pub fn fit(prices: &[f64], equations: &[Equation]) -> Vec<f64> {
    // The columns are the unknowns, each equation's shortfall and excess, and the values.
    let last = prices.len() + 2 * equations.len();
    let mut costs = prices.to_vec();
    costs.extend(equations.iter().flat_map(|equation| equation.prices).chain([0.0]));
    let (mut rows, mut basis) = (Vec::new(), Vec::new());
    for (index, equation) in equations.iter().enumerate() {
        let (mut row, shortfall) = (vec![0.0; last + 1], prices.len() + 2 * index);
        equation.terms.iter().for_each(|&(unknown, factor)| row[unknown] += factor);
        (row[shortfall], row[shortfall + 1]) = (1.0, -1.0);
        // Values that differ a little leave no ties, among which the method could cycle.
        row[last] = equation.value + 1e-9 * (1.0 + (index as f64).sqrt().fract());
        subtract(&mut costs, equation.prices[0], &sparse(&row));
        rows.push(row);
        basis.push(shortfall);
    }
    for _ in 0..100 * last {
        let column = (0..last).min_by(|&a, &b| costs[a].total_cmp(&costs[b])).expect("a column");
        let room = |row: &usize| rows[*row][last] / rows[*row][column];
        let limits = (0..rows.len()).filter(|&row| rows[row][column] > TOLERANCE);
        let tightest = limits.min_by(|a, b| room(a).total_cmp(&room(b)));
        let Some(pivot) = tightest.filter(|_| costs[column] < -TOLERANCE) else {
            let mut values = vec![0.0; last];
            basis.iter().zip(&rows).for_each(|(&column, row)| values[column] = row[last].max(0.0));
            return values[..prices.len()].to_vec();
        };
        let scale = rows[pivot][column];
        rows[pivot].iter_mut().for_each(|cell| *cell /= scale);
        let cells = sparse(&rows[pivot]);
        for (index, row) in rows.iter_mut().chain([&mut costs]).enumerate() {
            let factor = row[column];
            if index != pivot && factor != 0.0 {
                subtract(row, factor, &cells);
            }
        }
        basis[pivot] = column;
    }
    panic!("the fit of {} equations does not settle", equations.len())
}

fn sparse(row: &[f64]) -> Vec<(usize, f64)> {
    row.iter().copied().enumerate().filter(|cell| cell.1.abs() > 1e-13).collect()
}

fn subtract(row: &mut [f64], factor: f64, cells: &[(usize, f64)]) {
    for &(column, cell) in cells {
        row[column] -= factor * cell;
    }
}
