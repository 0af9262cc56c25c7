//! cuSPARSE's products against the host.

use cudarun::Result;
use cudarun::prelude::*;
use cudarun::sparse::{self, Csr, Matrix, MatrixMut, Real};
use cudarun_tests::random::Random;

use crate::support::*;

on_both!(times_a_vector, times_a_matrix, the_values_can_change, no_entries_ignore_the_input);

/// Rows and columns, and one in how many cells has an entry.
const SHAPES: [(usize, usize, usize); 6] =
    [(1, 1, 1), (7, 5, 2), (300, 200, 40), (4, 3, usize::MAX), (4, 0, 1), (0, 3, 1)];

/// A row, a column and a value.
type Entry = (usize, usize, f64);

/// Some of its rows are empty, and the others have their columns in falling order.
fn random<T: Sample + Real>(
    gpu: &Gpu,
    (rows, cols, rarity): (usize, usize, usize),
) -> Result<(Csr<T>, Vec<Entry>)> {
    let (mut random, values) = (Random(4), numbers::<T>(rows * cols, 5));
    let (mut entries, mut offsets) = (Vec::new(), vec![0]);
    for row in 0..rows {
        let columns = (0..cols).rev().filter(|_| row % 5 != 3 && random.below(rarity) == 0);
        entries.extend(columns.map(|col| (row, col, values[row * cols + col])));
        offsets.push(entries.len() as u32);
    }
    let (columns, values): (Vec<_>, Vec<_>) =
        entries.iter().map(|it| (it.1 as u32, T::of(it.2))).unzip();
    Ok((Csr::new(gpu, (rows, cols), &offsets, &columns, &values)?, entries))
}

/// What a product's output holds before and should hold after.
fn expect<T: Sample>(
    entries: &[Entry],
    (b, from): (&[f64], Place),
    to: Place,
    beta: f64,
) -> (Vec<f64>, Vec<f64>) {
    let mut before = numbers::<T>(to.len(), 2);
    let mut after = before.clone();
    for at in to.cells().map(|(i, j)| to.at(i, j)) {
        after[at] *= beta;
        before[at] = if beta == 0.0 { f64::NAN } else { before[at] };
    }
    for &(row, col, value) in entries {
        (0..to.cols).for_each(|j| after[to.at(row, j)] += 2.0 * value * b[from.at(col, j)]);
    }
    (before, after)
}

fn times_a_vector(gpu: &Gpu, found: &mut Findings) -> Result<()> {
    spmv::<f32>(gpu, found).and(spmv::<f64>(gpu, found))
}

fn spmv<T: Sample + Real>(gpu: &Gpu, found: &mut Findings) -> Result<()> {
    for (shape, (gap, beta)) in SHAPES.into_iter().flat_map(|it| [(it, (0, 0.0)), (it, (1, 0.5))]) {
        let (a, entries) = random::<T>(gpu, shape)?;
        let [to, from] =
            [shape.0, shape.1].map(|rows| Place { rows, cols: 1, is_row_major: false, gap });
        let x = numbers::<T>(from.len(), 1);
        let (y, wanted) = expect::<T>(&entries, (&x, from), to, beta);
        let (x, mut y) = (upload::<T>(gpu, &x)?, upload::<T>(gpu, &y)?);
        let (x, mut out) = (x.slice(gap..gap + from.rows), y.slice_mut(gap..gap + to.rows));
        let got = sparse::spmv(gpu, T::of(2.0), &a, &x, T::of(beta), &mut out)
            .and_then(|()| download(&y));
        found.close(format!("{} {a:?} gap={gap}", T::NAME), got, &wanted, T::TOLERANCE);
    }
    Ok(())
}

fn times_a_matrix(gpu: &Gpu, found: &mut Findings) -> Result<()> {
    for (cols, gap, beta) in [(8, 0, 0.0), (3, 1, 0.5), (1, 0, 0.5), (1, 4, 0.0), (0, 0, 0.5)] {
        for orders in [[true, true], [true, false], [false, true], [false, false]] {
            let like = orders.map(|is_row_major| Place { rows: 0, cols, is_row_major, gap });
            spmm::<f32>(gpu, found, like, beta)?;
            spmm::<f64>(gpu, found, like, beta)?;
        }
    }
    Ok(())
}

fn spmm<T: Sample + Real>(
    gpu: &Gpu,
    found: &mut Findings,
    like: [Place; 2],
    beta: f64,
) -> Result<()> {
    for shape in SHAPES {
        let (a, entries) = random::<T>(gpu, shape)?;
        let (from, to) = (Place { rows: shape.1, ..like[0] }, Place { rows: shape.0, ..like[1] });
        let b = numbers::<T>(from.len(), 1);
        let (c, wanted) = expect::<T>(&entries, (&b, from), to, beta);
        let (b, mut c) = (upload::<T>(gpu, &b)?, upload::<T>(gpu, &c)?);
        let (b, mut out) = (b.slice(from.gap..), c.slice_mut(to.gap..));
        let (b, out) = (matrix!(Matrix, &b, from), matrix!(MatrixMut, &mut out, to));
        let got =
            sparse::spmm(gpu, T::of(2.0), &a, b, T::of(beta), out).and_then(|()| download(&c));
        found.close(format!("{} {a:?} {from:?} {to:?}", T::NAME), got, &wanted, T::TOLERANCE);
    }
    Ok(())
}

fn the_values_can_change(gpu: &Gpu, found: &mut Findings) -> Result<()> {
    let mut a = Csr::new(gpu, (2, 3), &[0, 2, 3], &[0, 2, 1], &[0.0f32; 3])?;
    a.values_mut().write(&[1.0, 2.0, 3.0])?;
    let (x, mut y) = (gpu.upload(&[1.0, 10.0, 100.0])?, gpu.zeros(2)?);
    sparse::spmv(gpu, 1.0, &a, &x, 0.0, &mut y)?;
    found.equal("y", y.to_vec(), vec![201.0, 30.0]);
    found.equal("the offsets", a.offsets().to_vec(), vec![0, 2, 3]);
    found.equal("the columns", a.columns().to_vec(), vec![0, 2, 1]);
    let stream = sparse::with_handle(gpu, [], |handle, []| Ok(handle.raw_stream()));
    found.equal("the handle's stream", stream, gpu.raw_stream()?);
    Ok(())
}

fn no_entries_ignore_the_input(gpu: &Gpu, found: &mut Findings) -> Result<()> {
    let a = Csr::<f32>::new(gpu, (2, 1), &[0; 3], &[], &[])?;
    let (x, mut y) = (gpu.upload(&[f32::INFINITY])?, gpu.filled(2, 1.0)?);
    sparse::spmv(gpu, 1.0, &a, &x, 3.0, &mut y)?;
    found.equal("y", y.to_vec(), vec![3.0; 2]);
    found.equal("the offsets", a.offsets().to_vec(), vec![0; 3]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU with 18 GB free, and cuSPARSE"]
fn gpu_dense_matrices_of_over_2_to_the_31_are_not_truncated() -> Result<()> {
    let (gpu, rows, cols) = (Gpu::open(0)?, (1 << 21) + 1, 1024);
    // Its one entry doubles the last row.
    let offsets: Vec<u32> = (0..=rows).map(|row| u32::from(row == rows)).collect();
    let a = Csr::new(&gpu, (rows, rows), &offsets, &[rows as u32 - 1], &[2.0f32])?;
    let (mut b, mut c, last) =
        (gpu.zeros(rows * cols)?, gpu.zeros(rows * cols)?, (rows - 1) * cols);
    gpu.fill(&mut b.slice_mut(last..), 3.0)?;
    let (from, to) = (Matrix::row_major(&b, rows, cols), MatrixMut::row_major(&mut c, rows, cols));
    sparse::spmm(&gpu, 1.0, &a, from, 0.0, to)?;
    assert_eq!(c.slice(last..).to_vec()?, vec![6.0; cols]);
    assert_eq!(c.slice(..cols).to_vec()?, vec![0.0; cols]);
    Ok(())
}
