//! Raises 256-bit numbers to a small power modulo a prime, by Montgomery products of 32-bit limbs.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const LIMBS: usize = 8;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Big(pub [u32; LIMBS]);

    /// The order of the BN254 curve, and the negated inverse of its low limb.
    const MODULUS: [u32; LIMBS] = [
        0xf000_0001,
        0x43e1_f593,
        0x79b9_7091,
        0x2833_e848,
        0x8181_585d,
        0xb850_45b6,
        0xe131_a029,
        0x3064_4e72,
    ];
    const INVERSE: u32 = 0xefff_ffff;

    /// The low and high halves of `a * b + c + carry`.
    fn multiply_add(a: u32, b: u32, c: u32, carry: u32) -> (u32, u32) {
        let wide = a as u64 * b as u64 + c as u64 + carry as u64;
        (wide as u32, (wide >> 32) as u32)
    }

    fn multiply(a: &Big, b: &Big) -> Big {
        let mut t = [0; LIMBS];
        for &limb in &b.0 {
            let (low, mut carry) = multiply_add(a.0[0], limb, t[0], 0);
            let m = low.wrapping_mul(INVERSE);
            let (_, mut reduced) = multiply_add(m, MODULUS[0], low, 0);
            for j in 1..LIMBS {
                (t[j], carry) = multiply_add(a.0[j], limb, t[j], carry);
                (t[j - 1], reduced) = multiply_add(m, MODULUS[j], t[j], reduced);
            }
            t[LIMBS - 1] = carry + reduced;
        }
        let (mut less, mut borrow) = (t, false);
        for (limb, m) in less.iter_mut().zip(MODULUS) {
            let (first, under) = limb.overflowing_sub(m);
            let (second, again) = first.overflowing_sub(borrow as u32);
            (*limb, borrow) = (second, under | again);
        }
        Big(if borrow { t } else { less })
    }

    #[kernel(block = 128)]
    pub fn montgomery_power(exponent: u32, bases: &[Big], powers: &mut [Big]) {
        let i = thread::index();
        if i < bases.len() {
            let base = bases[i];
            let mut power = base;
            for bit in (0..exponent.ilog2()).rev() {
                power = multiply(&power, &power);
                if exponent >> bit & 1 == 1 {
                    power = multiply(&power, &base);
                }
            }
            powers[i] = power;
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let n = bench.size(40usize, 1 << 20);
    let bases = bench.repeating(n, |random| {
        device::Big(std::array::from_fn(|k| random.bits() as u32 >> if k == 7 { 3 } else { 0 }))
    })?;
    let mut powers = bench.zeros(n)?;
    pair!(
        bench,
        grid(n.div_ceil(128), 128),
        montgomery_power(40_503u32, &bases, &mut powers),
        [n],
        Exact
    )
}
