//! `u128` and `i128`, beyond what `numbers` does with every integer.

use cudarun::prelude::*;

cases! {
    uses {
        const PRIME: u128 = (1 << 127) - 1;
        const FOLDED: u128 = PRIME / 0xffff_ffff_0000_0001 % 1_000_000_007 * 3u128.pow(60);
        static POWERS: [i128; 3] = [-1 << 100, 7, i128::MIN];

        #[derive(Clone, Copy, PartialEq, PartialOrd, Default)]
        #[repr(C)]
        struct Tagged {
            tag: u8,
            value: u128,
        }

        fn modulo<const P: u128>(value: u128) -> u128 {
            value % P
        }

        #[derive(Clone, Copy)]
        enum Sign {
            Minus = -1,
            Plus = 1,
        }
    }

    fn products_and_residues(n, log) {
        let (a, b, p) = (noise(n, 0), noise(n, 1), noise(n, 2) | 1);
        let product = a as u128 * b as u128;
        log.see([(product >> 64) as u64, product as u64, (product % p as u128) as u64]);
        log.see([product / p as u128, product % 0xffff_ffff_0000_0001, product % 3, product / 10]);
        log.see([product % (1 << 64), product / (1 << 70), product % (1 << 5), product / 1]);
        let signed = a as i64 as i128 * b as i64 as i128;
        log.see([signed, signed >> 64, signed % p as i128, signed / -8, signed.rem_euclid(97)]);
        log.see([modulo::<7>(product), modulo::<{ 1 << 40 }>(product)]);
    }

    fn constants_and_patterns(n, log) {
        let a = wide_noise(n, 0);
        log.see([FOLDED, PRIME & a, 340_282_366_920_938_463_463_374_607_431_768_211_455, core::u128::MAX]);
        log.see([POWERS[n as usize % 3], -170_141_183_460_469_231_731_687_303_715_884_105_728]);
        log.see(match a {
            0 | 1 => 0,
            PRIME => 1,
            2..=0xffff_ffff_ffff_ffff => 2,
            0x1_0000_0000_0000_0000..0x8000_0000_0000_0000_0000_0000_0000_0000 => 3,
            _ => 4,
        });
        log.see(matches!(a as i128, ..-5 | 3..=90));
        log.see(if n % 2 == 0 { Sign::Minus } else { Sign::Plus } as i128);
        let pair = Tagged { tag: n as u8 & 1, value: a };
        log.see((pair > Tagged::default(), [size_of::<Tagged>(), align_of::<i128>()]));
    }

    fn conversions(n, log) {
        let (a, word) = (wide_noise(n, 1), noise(n, 2));
        log.see([u128::from(word), word as i8 as u128, word as i32 as u128, word as u32 as u128]);
        log.see([i128::from(word as i64), i128::from(word), i128::from(word as i16)]);
        log.see((u64::try_from(a).ok(), (i128::try_from(a).ok(), i32::try_from(a as i128).ok())));
        log.see((u128::try_from(word as i64).ok(), (word << a, word as u8 >> a as i128)));
        let x = f64::from_bits(word >> 12 | (1015 + 9 * (n as u64 % 17)) << 52);
        log.see([x as u128, -x as u128, x as f32 as u128, f64::INFINITY as u128]);
        log.see([x as i128, -x as i128, -x as f32 as i128, f32::NEG_INFINITY as i128]);
    }

    fn ranges(n, log) {
        let start = wide_noise(n, 2) >> 1;
        log.all(start..start + 3);
        log.all((-2..=1).rev().map(|it: i128| it << 70));
        log.all((start..u128::MAX).step_by(1 << 63).take(4));
        log.all((0..u128::MAX).skip(usize::MAX).zip(0..2u8));
        log.see(((0..start).size_hint(), (0..=start).size_hint()));
        log.see(((0..start).nth(usize::MAX), (1..start).nth_back(5)));
        log.see(((1..=20).product::<u128>(), [start, 7].iter().sum::<u128>()));
        log.see(((5..start).contains(&99), (start..start + n as u128).count()));
    }
}

#[kernel(block = 64)]
fn affine(x: &mut [u128], _padding: u8, factor: u128, offset: i128, total: &mut [u128]) {
    let i = thread::index();
    x[i] = (x[i] * factor).wrapping_add_signed(offset);
    let sum = block::sum(x[i]);
    if i == 0 {
        total[0] = sum;
    }
}

#[test]
fn they_are_elements_parameters_and_terms_of_a_blocks_sum() -> cudarun::Result<()> {
    let (gpu, factor, offset) = (Gpu::auto()?, 0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645, -1 << 90);
    let given: Vec<_> = (0..64).map(|n| crate::harness::log::wide_noise(n, 0)).collect();
    let (mut x, mut total) = (gpu.upload(&given)?, gpu.zeros(1)?);
    affine(gpu.over(64), &mut x, 1, factor, offset, &mut total)?;
    let wanted: Vec<_> = given.iter().map(|x| (x * factor).wrapping_add_signed(offset)).collect();
    assert_eq!(x.to_vec()?, wanted);
    assert_eq!(total.to_vec()?, [wanted.into_iter().fold(0, u128::wrapping_add)]);
    Ok(())
}

#[kernel]
fn quotient(x: &mut [i128], divisor: i128) {
    x[0] /= divisor;
    assert!(x[0] > 0, "{} and {:x}", x[0], x[0] as u128);
}

#[test]
fn their_panics_have_the_hosts_messages() {
    let message = |dividend: i128, divisor| {
        let gpu = Gpu::auto().unwrap();
        let mut x = gpu.upload(&[dividend]).unwrap();
        let outcome = quotient(gpu.grid(1, 1), &mut x, divisor).and_then(|()| gpu.sync());
        outcome.unwrap_err().to_string()
    };
    for (dividend, divisor, wanted) in [
        (1, 0, "attempt to divide by zero"),
        (i128::MIN, -1, "attempt to divide with overflow"),
        (1 << 70, -2, "-590295810358705651712 and ffffffffffffffe00000000000000000"),
    ] {
        let found = message(dividend, divisor);
        assert!(found.contains(wanted), "{found}");
    }
}

#[kernel]
fn upper_half(x: &mut [u64], factor: u64) {
    x[0] = ((x[0] as u128 * factor as u128) >> 64) as u64;
}

#[test]
fn the_high_half_of_a_product_is_one_instruction() {
    let ptx = crate::ptx("wide::upper_half");
    assert_eq!(ptx.matches("\tmul.").count(), 1, "{ptx}");
    assert!(ptx.contains("mul.hi.u64") && !ptx.contains("selp"), "{ptx}");
}
