//! The 8-bit floats. The host is held to their definition, and each image to the host.

use cudarun::Result;
use cudarun::device::{F8E4M3, F8E5M2};
use cudarun::prelude::*;
use half::{bf16, f16};

use crate::{around, devices, ptx, targets};

macro_rules! bytes {
    ($module:ident $ty:ident, $fraction_bits:literal, $bias:literal, $max:literal) => {
        mod $module {
            use super::*;
            use kernels::{Eight, Halves};

            #[kernels]
            pub mod kernels {
                use cudarun::device::$ty as B;
                use cudarun::prelude::*;
                use half::{bf16, f16};

                #[derive(Clone, Copy, Debug, DeviceCopy)]
                #[repr(C, align(8))]
                pub struct Eight(pub [B; 8]);

                #[derive(Clone, Copy, DeviceCopy)]
                #[repr(C, align(16))]
                pub struct Halves(pub [f16; 8]);

                #[kernel]
                pub fn round(
                    x: &[[f32; 8]],
                    paired: &mut [Eight],
                    alone: &mut [[B; 8]],
                    back: usize,
                ) {
                    let i = thread::index();
                    if i < x.len() {
                        paired[i] = Eight(x[i].map(B::from_f32));
                        // `back` is 0, which hides that these are neighbours.
                        for (k, &x) in x[i - back].iter().enumerate() {
                            alone[i][k ^ back] = B::from_f32(x);
                        }
                    }
                }

                #[kernel]
                pub fn widen(x: &[Eight], y: &mut [[f32; 8]], z: &mut [Halves]) {
                    let i = thread::index();
                    (y[i], z[i]) = (x[i].0.map(f32::from), Halves(x[i].0.map(B::to_f16)));
                }

                pub fn rest(a: B, b: B) -> [u16; 6] {
                    let bits = u16::from_le_bytes([a.to_bits(), b.to_bits()]);
                    let truths = [a < b, a <= b, a == b, a > b, a >= b, a.is_nan(), a.is_finite()];
                    [
                        B::from_f16(f16::from_bits(bits)).to_bits().into(),
                        B::from_bf16(bf16::from_bits(bits)).to_bits().into(),
                        a.to_f16().to_bits(),
                        if a.is_nan() { 0 } else { a.to_bf16().to_bits() },
                        u16::from_le_bytes([(-a).to_bits(), b.abs().to_bits()]),
                        truths.iter().fold(0, |all, &it| all * 2 + it as u16),
                    ]
                }

                #[kernel]
                pub fn every_pair(y: &mut [[u16; 6]]) {
                    let i = thread::index();
                    y[i] = rest(B::from_bits(i as u8), B::from_bits((i >> 8) as u8));
                }

                #[kernel]
                pub fn complain(x: B) {
                    panic!("{x} {:?} {:.1}", -x, B::from_f32(2.4));
                }
            }

            fn name(kernel: &str) -> String {
                format!("{}::kernels::{kernel}", stringify!($module))
            }

            /// The finite values from zero up, by the formula in the format's specification.
            fn sizes() -> Vec<f32> {
                let size = |bits: i32| {
                    let (field, unit) = (bits >> $fraction_bits, 1 << $fraction_bits);
                    let digits = bits % unit + if field == 0 { 0 } else { unit };
                    digits as f32 * 2f32.powi(field.max(1) - $bias - $fraction_bits)
                };
                (0..128).map(size).take_while(|&size| size <= $max).collect()
            }

            #[test]
            fn the_host_follows_the_definition() {
                let sizes = sizes();
                for bits in 0..=255u8 {
                    let (x, size) = ($ty::from_bits(bits), sizes.get(usize::from(bits & 0x7f)));
                    assert_eq!(x.is_finite().then(|| x.to_f32().abs()), size.copied());
                    assert_eq!(x.is_nan(), x.to_f32().is_nan());
                    assert!(x.is_nan() || x.to_f32().is_sign_negative() == x.is_sign_negative());
                }
                for x in around(sizes.iter().copied()) {
                    let distance =
                        |bits: usize| (f64::from(x.abs().min($max)) - f64::from(sizes[bits])).abs();
                    let nearest =
                        (0..sizes.len()).min_by_key(|&bits| (distance(bits).to_bits(), bits % 2));
                    let expected = u8::from(x.is_sign_negative()) << 7 | nearest.unwrap() as u8;
                    assert_eq!(
                        $ty::from_f32(x).to_bits(),
                        if x.is_nan() { 0x7f } else { expected },
                        "{x:e}"
                    );
                }
                let constants =
                    [$ty::ZERO, $ty::ONE, $ty::MAX, $ty::MIN, $ty::EPSILON, $ty::MIN_POSITIVE];
                let powers = [-$fraction_bits, 1 - $bias].map(|exponent| 2f32.powi(exponent));
                assert_eq!(constants.map(f32::from), [0.0, 1.0, $max, -$max, powers[0], powers[1]]);
            }

            #[test]
            fn every_boundary_rounds_as_on_the_host() -> Result<()> {
                let x = around(sizes().into_iter());
                for gpu in devices() {
                    let rows = x.len() / 8;
                    let (mut paired, mut alone) = (gpu.zeros(rows)?, gpu.zeros(rows)?);
                    kernels::round(
                        gpu.over(rows),
                        &gpu.upload(x.as_chunks().0)?,
                        &mut paired,
                        &mut alone,
                        0,
                    )?;
                    let paired = paired.to_vec()?.into_iter().flat_map(|it| it.0);
                    for ((&x, paired), alone) in x.iter().zip(paired).zip(alone.to_vec()?.concat())
                    {
                        assert_eq!(
                            [paired, alone].map($ty::to_bits),
                            [$ty::from_f32(x).to_bits(); 2],
                            "{x:e}"
                        );
                    }
                }
                assert_eq!(targets(&name("round")), ["sm_70", "sm_89"]);
                assert_eq!(ptx(&name("round"), 90).matches("cvt.rn.satfinite").count(), 4 + 8);
                Ok(())
            }

            #[test]
            fn every_value_widens_in_pairs() -> Result<()> {
                let all: Vec<_> = (0..=255).map($ty::from_bits).collect();
                let x: Vec<_> = all.as_chunks().0.iter().copied().map(Eight).collect();
                for gpu in devices() {
                    let (mut y, mut z) = (gpu.zeros(32)?, gpu.zeros::<Halves>(32)?);
                    kernels::widen(gpu.grid(1, 32), &gpu.upload(&x)?, &mut y, &mut z)?;
                    let z = z.to_vec()?.into_iter().flat_map(|it| it.0);
                    for ((x, y), z) in all.iter().zip(y.to_vec()?.concat()).zip(z) {
                        assert!(
                            y.to_bits() == x.to_f32().to_bits() || y.is_nan() && x.is_nan(),
                            "{x}"
                        );
                        assert_eq!(z.to_bits(), x.to_f16().to_bits());
                    }
                }
                assert_eq!(ptx(&name("widen"), 90).matches("cvt.rn.f16x2.e").count(), 4);
                Ok(())
            }

            #[test]
            fn every_half_rounds_and_every_pair_compares() -> Result<()> {
                for gpu in devices() {
                    let mut y = gpu.zeros(1 << 16)?;
                    kernels::every_pair(gpu.grid(256, 256), &mut y)?;
                    for (i, y) in y.to_vec()?.into_iter().enumerate() {
                        let [a, b] = (i as u16).to_le_bytes().map($ty::from_bits);
                        assert_eq!(y, kernels::rest(a, b), "{i:#x}");
                    }
                }
                Ok(())
            }

            #[test]
            fn a_panic_shows_the_value() -> Result<()> {
                let gpu = Gpu::auto()?;
                let stream = gpu.stream()?;
                kernels::complain(stream.grid(1, 1), $ty::from_f32(0.75))?;
                let message = stream.sync().unwrap_err().to_string();
                assert!(message.contains("0.75 -0.75 2.5"), "{message}");
                Ok(())
            }
        }
    };
}

bytes!(e4m3 F8E4M3, 3, 7, 448.0);
bytes!(e5m2 F8E5M2, 2, 15, 57344.0);

#[test]
fn only_e5m2_has_infinities_and_no_conversion_gives_one() {
    assert_eq!(
        [F8E5M2::INFINITY, F8E5M2::NEG_INFINITY].map(f32::from),
        [f32::INFINITY, -f32::INFINITY]
    );
    assert_eq!(F8E5M2::from_f16(f16::INFINITY), F8E5M2::MAX);
    assert_eq!(F8E4M3::from_bf16(bf16::NEG_INFINITY), F8E4M3::MIN);
}
