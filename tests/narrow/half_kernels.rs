//! The kernels for `halves`, written once for both types.

macro_rules! half_kernels {
    ($ty:ident $($case:literal)*) => {
        #[kernels]
        pub mod kernels {
            use cudarun::prelude::*;
            use half::$ty as H;

            #[derive(Clone, Copy, DeviceCopy)]
            #[repr(C, align(16))]
            pub struct Eight(pub [H; 8]);

            pub fn compute(case: u32, a: [H; 8], b: [H; 8], s: H) -> [H; 8] {
                let mut c = a;
                match case {
                    0 => {
                        for i in 0..8 {
                            c[i] = a[i] + b[i];
                        }
                    }
                    1 => c.iter_mut().zip(&b).for_each(|(c, b)| *c -= b),
                    2 => c = std::array::from_fn(|i| a[i] * b[i]),
                    3 => c = a.map(|a| a * s),
                    4 => {
                        for (i, (a, b)) in a.into_iter().zip(b).enumerate() {
                            c[i] = b + a;
                        }
                    }
                    5 => c = std::array::from_fn(|i| H::from_f32(a[i].to_f32() + f32::from(b[i]))),
                    6 => c = std::array::from_fn(|i| H::from_f32(a[i].to_f32() * 0.3 + b[i].to_f32())),
                    7 => c = std::array::from_fn(|i| H::from_f32(a[i].to_f32() * 0.3) * b[i]),
                    8 => c = std::array::from_fn(|i| (-a[i] + b[i].abs()).copysign(a[i])),
                    9 => c = std::array::from_fn(|i| a[i].max(b[i])),
                    10 => c = a.map(|a| if a >= H::ZERO { a } else { a * H::from_f32(0.125) }),
                    // The sum hides the sign of a zero, which `min` leaves open.
                    11 => c = std::array::from_fn(|i| Float::min(a[i], b[i]) + H::ZERO),
                    12 => c = std::array::from_fn(|i| a[i] * H::from_f32(3.0 + 2.0 * i as f32)),
                    13 => c = std::array::from_fn(|i| a[i] * b[i] - a[i]),
                    14 => c = std::array::from_fn(|i| a[i] + b[i ^ 1]),
                    15 => c = std::array::from_fn(|i| if a[0].to_bits() % 3 == 0 { a[i] + b[i] } else { a[i] }),
                    _ => c = std::array::from_fn(|i| a[i].mul_add(b[i], s)),
                }
                c
            }

            #[kernel(CASE = [$($case),*])]
            pub fn eight<const CASE: u32>(a: &[Eight], b: &[Eight], s: H, c: &mut [Eight]) {
                let i = thread::index();
                if i < c.len() {
                    c[i] = Eight(compute(CASE, a[i].0, b[i].0, s));
                }
            }

            pub fn alone(a: H, b: H) -> [H; 8] {
                let truths = [a < b, a <= b, a == b, a != b, a > b, a >= b];
                let truths = H::from_bits(truths.iter().fold(0, |all, &it| all * 2 + it as u16));
                [a + b, a - b, a * b, a / b, a * b + a, a.min(b), -(a * H::PI), truths]
            }

            #[kernel]
            pub fn scalars(a: &[H], b: &[H], c: &mut [[H; 8]]) {
                let i = thread::index();
                if i < c.len() {
                    c[i] = alone(a[i], b[i]);
                }
            }

            pub fn dot(a: &[Eight], b: &[Eight]) -> [H; 8] {
                let mut sums = [H::ZERO; 8];
                for (a, b) in a.iter().zip(b) {
                    for i in 0..8 {
                        sums[i] += a.0[i] * b.0[i];
                    }
                }
                sums
            }

            #[kernel]
            pub fn accumulate(a: &[Eight], b: &[Eight], c: &mut [Eight]) {
                let count = thread::index();
                c[count] = Eight(dot(&a[..count], &b[..count]));
            }

            #[kernel(fast_math)]
            pub fn fused(a: &[Eight], b: &[Eight], c: &mut [Eight]) {
                let (a, b, sums) = (a[0].0, b[0].0, c[0].0);
                c[0] = Eight(std::array::from_fn(|i| sums[i] + a[i] * b[i]));
                c[1] = Eight(std::array::from_fn(|i| b[i].mul_add(b[i], sums[i])));
            }

            #[kernel(block = 32)]
            pub fn fold_lanes(x: &mut [Eight]) {
                let mut own = x[thread::index()].0;
                for distance in [1, 2] {
                    let other = warp::shuffle_xor(own, distance);
                    own = std::array::from_fn(|i| own[i] + other[i]);
                }
                x[thread::index()] = Eight(own);
            }

            #[kernel(block = 32)]
            pub fn swap_results(x: &mut [H]) {
                let own = x[thread::index()];
                let own = if own > H::ZERO { Ok([own; 3]) } else { Err(-own) };
                x[thread::index()] = warp::shuffle_xor(own, 1).map(|it| it[2] + it[1]).unwrap_or_else(|it| it);
            }

            #[kernel]
            pub fn widen(x: &[Eight], y: &mut [[f32; 8]]) {
                y[thread::index()] = x[thread::index()].0.map(H::to_f32);
            }

            #[kernel]
            pub fn round(x: &[[f32; 8]], paired: &mut [Eight], alone: &mut [[H; 8]], back: usize) {
                let i = thread::index();
                if i < x.len() {
                    paired[i] = Eight(x[i].map(H::from_f32));
                    // `back` is 0, which hides that these are neighbours.
                    for (k, &x) in x[i - back].iter().enumerate() {
                        alone[i][k ^ back] = H::from_f32(x);
                    }
                }
            }

            /// Only three of the eight are ever written.
            #[kernel(block = 1)]
            pub fn partly_written(x: &[H], count: usize, y: &mut [H]) {
                // SAFETY: only what is written reaches `y`.
                let tile = unsafe { cudarun::device::shared_uninit::<Eight>() };
                tile.0[..count].copy_from_slice(&x[..count]);
                block::sync();
                let squares = tile.0.map(|x| (x * x).max(H::ONE));
                for i in 0..8 {
                    if i < count {
                        y[i] = squares[i];
                    }
                }
            }

            #[kernel]
            pub fn add_each(cells: &mut [H], values: &mut [H]) {
                let i = thread::index();
                if i < cells.len() {
                    let mut own = cells[i];
                    let cell = if i % 3 == 0 { &mut own } else { &mut cells[i] };
                    values[i] = atomic::add(cell, values[i]);
                    if i % 3 == 0 {
                        cells[i] = own;
                    }
                }
            }

            #[kernel(block = 32)]
            pub fn add_all(x: &[Eight], total: &mut [Eight], shifted: &mut [H]) {
                let (x, part) = (x[0], shared::<H>());
                for (total, x) in total[0].0.iter_mut().zip(x.0) {
                    atomic::add(total, x);
                }
                atomic::add(part, H::ONE);
                block::sync();
                if thread::idx().x == 0 {
                    atomic::add(&mut shifted[0], *part);
                    atomic::add(&mut shifted[1], H::ONE);
                }
            }
        }
    };
}
