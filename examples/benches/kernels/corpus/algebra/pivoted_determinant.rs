//! The determinants of eight by eight matrices, by elimination with pivoting. A lane has a row.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const N: usize = 8;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Row(pub [f32; N]);

    #[kernel(block = 128)]
    pub fn pivoted_determinant(rows: &[Row], determinants: &mut [f32]) {
        let team = warp::part::<N>();
        let Row(mut row) = rows[thread::index()];
        let (mut determinant, mut unused) = (1.0, (1u32 << N) - 1);
        #[unroll]
        for column in 0..N {
            let size = if unused >> team.lane() & 1 == 1 { row[column].abs() } else { -1.0 };
            let (_, chosen) = team.reduce((size, team.lane()), |a, b| if a > b { a } else { b });
            unused &= !(1 << chosen);
            let pivot = team.shuffle(row[column], chosen);
            let rows_passed = (unused & ((1 << chosen) - 1)).count_ones();
            determinant *= if rows_passed % 2 == 1 { -pivot } else { pivot };
            let factor = -row[column] / pivot;
            for entry in &mut row[column + 1..] {
                *entry = factor.mul_add(team.shuffle(*entry, chosen), *entry);
            }
        }
        if team.lane() == 0 {
            determinants[thread::index() / N] = determinant;
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let n = bench.size(16usize, 1 << 20);
    let rows = bench.repeating(8 * n, |random| device::Row([(); 8].map(|()| random.signed())))?;
    let mut determinants = bench.zeros(n)?;
    pair!(bench, grid(n / 16, 128), pivoted_determinant(&rows, &mut determinants), [], Within(1e-4))
}
