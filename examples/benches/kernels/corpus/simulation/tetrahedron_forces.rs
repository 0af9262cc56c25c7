//! The elastic forces of finite elements of St Venant-Kirchhoff material, added to their nodes.

use cudarun_tests::random::Random;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct Matrix(pub [[f64; 3]; 3]);

    impl Matrix {
        fn new(entry: impl Fn(usize, usize) -> f64) -> Self {
            Self(core::array::from_fn(|i| core::array::from_fn(|j| entry(i, j))))
        }

        fn transposed(&self) -> Self {
            Self::new(|i, j| self.0[j][i])
        }
    }

    impl core::ops::Mul for Matrix {
        type Output = Self;

        fn mul(self, other: Self) -> Self {
            Self::new(|i, j| (0..3).fold(0.0, |sum, k| self.0[i][k].mul_add(other.0[k][j], sum)))
        }
    }

    #[kernel(block = 128)]
    pub fn tetrahedron_forces(
        mu: f64,
        lambda: f64,
        corners: &[U32x4],
        rest_inverses: &[Matrix],
        volumes: &[f64],
        positions: &[[f64; 3]],
        forces: &mut [[f64; 3]],
    ) {
        let e = thread::index();
        if e >= corners.len() {
            return;
        }
        let nodes = corners[e].to_array().map(|node| node as usize);
        let x = nodes.map(|node| positions[node]);
        let identity = |i, j| if i == j { 1.0 } else { 0.0 };
        let deformation = Matrix::new(|i, j| x[j][i] - x[3][i]) * rest_inverses[e];
        let stretch = deformation.transposed() * deformation;
        let strain = Matrix::new(|i, j| 0.5 * (stretch.0[i][j] - identity(i, j)));
        let pressure = lambda * (0..3).map(|i| strain.0[i][i]).sum::<f64>();
        let stress =
            Matrix::new(|i, j| (2.0 * mu).mul_add(strain.0[i][j], pressure * identity(i, j)));
        let h = deformation * stress * rest_inverses[e].transposed();
        for (axis, row) in h.0.iter().enumerate() {
            let pulls = row.map(|entry| entry * volumes[e]);
            for (node, pull) in nodes.iter().zip(pulls) {
                atomic::add(&mut forces[*node][axis], -pull);
            }
            atomic::add(&mut forces[nodes[3]][axis], pulls.iter().sum());
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (n, nodes) = bench.size((150usize, 60), (1 << 20, 1 << 18));
    let corners = bench.table(n, |e, _| {
        let at = |offset: usize| ((e / 4 + offset) % nodes) as u32;
        U32x4::new(at(0), at(1 + e % 2), at(64 + e % 4), at(4096 + e % 3))
    })?;
    let triple = |random: &mut Random| [(); 3].map(|()| f64::from(random.signed()));
    let rest_inverses =
        bench.repeating(n, |random| device::Matrix([(); 3].map(|()| triple(random))))?;
    let volumes = bench.repeating(n, |random| f64::from(random.between(0.5, 1.0)))?;
    let (positions, mut forces) = (bench.repeating(nodes, triple)?, bench.zeros(nodes)?);
    pair!(
        bench,
        grid(n.div_ceil(128), 128),
        tetrahedron_forces(3f64, 2f64, &corners, &rest_inverses, &volumes, &positions, &mut forces),
        [n],
        Within(1e-11)
    )
}
