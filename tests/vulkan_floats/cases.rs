//! Operands that are hard to get right.

use cudarun_tests::random::Random;

/// `CUDARUN_FLOAT_SAMPLES` replaces the usual count.
pub fn count(usual: usize) -> usize {
    std::env::var("CUDARUN_FLOAT_SAMPLES").map_or(usual, |text| text.parse().expect("a count"))
}

macro_rules! cases {
    ($name:ident, $ty:ident, $bits:ident) => {
        /// Every three edges, and then so many random cases.
        pub fn $name(count: usize) -> Vec<[$ty; 3]> {
            const DIGITS: u32 = $ty::MANTISSA_DIGITS;
            let (least, one) = ($ty::MIN_POSITIVE, 1.0 as $ty);
            let sizes =
                [0.0, $ty::from_bits(1), least.next_down(), least, 0.5, one.next_down(), one];
            let sizes = sizes.into_iter().chain([one.next_up(), $ty::MAX, $ty::INFINITY, $ty::NAN]);
            let edges: Vec<_> = sizes.flat_map(|size| [size, -size]).collect();
            let mut cases = Vec::new();
            for &a in &edges {
                edges.iter().for_each(|&b| cases.extend(edges.iter().map(|&c| [a, b, c])));
            }

            let float = |random: &mut Random| {
                let (bits, fields) = (random.bits() as $bits, 2 * $ty::MAX_EXP as usize);
                let fraction = match random.below(6) {
                    0 => bits % 16,
                    1 => !(bits % 16),
                    // Few digits make ties.
                    2 | 3 => bits << random.below(DIGITS as usize),
                    _ => bits,
                };
                let field = match random.below(8) {
                    0 => random.below(3),
                    1 => random.below(fields),
                    // The product of two of these is about subnormal.
                    2 => fields / 4 + 2 - random.below(DIGITS as usize / 2 + 4),
                    3 => fields / 2 - 30 + random.below(100),
                    _ => fields / 2 - 4 + random.below(8),
                };
                let size = (field as $bits) << (DIGITS - 1) | fraction % (1 << (DIGITS - 1));
                *random.pick(&[$ty::from_bits(size), -$ty::from_bits(size)])
            };
            let near = |x: $ty, random: &mut Random| {
                $ty::from_bits(x.to_bits().wrapping_add(random.below(5) as $bits).wrapping_sub(2))
            };
            let random = &mut Random(DIGITS.into());
            cases.extend((0..count).map(|_| {
                let [a, b, c] = [(); 3].map(|()| float(random));
                match random.below(8) {
                    0 => [a, b, near(-a * b, random)],
                    1 => [a, near(-a, random), c],
                    2 => [near(b * c, random), b, c],
                    3 => [near(a * a.abs().next_up(), random).abs(), b, c],
                    4 => {
                        let (top, bottom) = almost_halfway(DIGITS, random);
                        [top as $ty, bottom as $ty, c]
                    }
                    _ => [a, b, c],
                }
            }));
            cases
        }
    };
}

cases!(singles, f32, u32);
cases!(doubles, f64, u64);

/// Two numbers of so many digits whose quotient is often as near to halfway between two floats as any can be.
fn almost_halfway(digits: u32, random: &mut Random) -> (u64, u64) {
    let bottom = random.bits() >> (64 - digits) | 1 << (digits - 1) | 1;
    // Each of Newton's steps doubles the right bits of the inverse modulo 2^64.
    let step = |it: u64, _| it.wrapping_mul(2u64.wrapping_sub(bottom.wrapping_mul(it)));
    let inverse = (0..5).fold(bottom, step);
    let halfway = random.pick(&[inverse, inverse.wrapping_neg()]) % (2 << digits);
    (((u128::from(halfway) * u128::from(bottom) + 1) >> (digits + 1)) as u64, bottom)
}

/// Whether they have the same bits, or are both NaN.
pub fn are_same(a: impl Into<f64>, b: impl Into<f64>) -> bool {
    let (a, b) = (a.into(), b.into());
    a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()
}
