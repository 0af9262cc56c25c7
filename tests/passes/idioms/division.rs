//! Quotients and remainders.

use cudarun::Gpu;
use cudarun_ptxgen::rust::ir::*;
use cudarun_tests::random::Random;

use super::word;
use crate::build::Build;
use crate::random::seeds;
use crate::run::{Compiled, Inputs, Outcome};

idioms! { "division":
    by_constants [("div.", 0), ("rem.", 0), ("mul.hi.u32", 3)] |a: u32| a / 10 ^ a % 7 ^ a / 14;
    signed_by_constants [("div.", 0), ("rem.", 0), ("mul.hi.s64", 2)] |a: i64| a / 10 ^ a % -15 ^ a / 8 ^ a % i64::MIN;
    a_small_dividend [("mul.hi", 0), ("mul.lo", 2)] |a: u8, b: u8| a as u32 * b as u32 / 255;
    a_sum_of_residues [("mul.lo", 0), ("min.u32", 1)] |a: u32, b: u32| ((a >> 3) + (b >> 3)) % 998_244_353;
    a_product_of_residues [("rem.", 0), ("mul.hi.u64", 1)] |a: u32, b: u32| a as u64 * b as u64 % 998_244_353;
    a_quotient_and_its_remainder [("div.u32", 1), ("rem.", 0)] |a: u32, b: u32| a % (b | 1) * 3 ^ a / (b | 1);
    a_signed_quotient_and_its_remainder [("div.s64", 1), ("rem.", 0)] |a: i64, b: i64| a.div_euclid(b & !1 | 2);
    not_a_remainder_of_another_dividend [("mul.lo", 0)] |a: u32, b: u32, c: u32| a / (b | 1) ^ c % (b | 1);
    one_modulus_twice [("div.u64", 1), ("rem.", 0)] |a: u64, b: u64, p: u64| a * b % p.max(1) * b % p.max(1);
    one_modulus_in_a_loop [("div.u64", 1), ("rem.", 0)] |a: u64, n: u64, p: u64| {
        let (mut power, mut rest) = (a, n | 1);
        while rest > 0 {
            (power, rest) = (power * power % p.max(1), rest >> 9);
        }
        power
    };
}

/// Every kind of divisor, with dividends of every width, at the ends and beside the multiples where an error shows.
#[test]
fn every_constant_divides_exactly() {
    use Binary::*;
    let gpu = Gpu::auto().unwrap();
    for seed in seeds(0..150) {
        let (mut random, mut build, mut wanted) = (Random(seed), Build::new(), Vec::new());
        let ty = *random.pick(&[Type::I32, Type::I64]);
        let mask = ty.mask() >> (random.below(2) * random.below(ty.bits() as usize));
        let divisor = if seed < 40 { seed.wrapping_sub(20) } else { word(&mut random) };
        let divisor = (divisor & ty.mask()).max(1);
        let mut words = Vec::new();
        for near in [0, mask, mask >> 1, (mask >> 1) + 1, word(&mut random) & mask] {
            let multiple = near / divisor * divisor;
            words.extend([near, multiple, multiple.wrapping_sub(1), multiple.wrapping_neg()]);
        }
        let cell = if ty == Type::I32 { Cell::I32 } else { Cell::I64 };
        for (index, &bits) in words.iter().enumerate() {
            let at = build.unchecked(build.x, Value::i64(2 * index as u64));
            let loaded = build.load(cell, at);
            let dividend = build.binary(And, loaded, Value::new(ty, mask));
            for op in [UnsignedDiv, UnsignedRem, Div, Rem] {
                let [a, b] = [bits & mask, divisor].map(|bits| Value::new(ty, bits));
                if a == Value::new(ty, !(ty.mask() >> 1)) && divisor == ty.mask() {
                    continue;
                }
                let result = build.binary(op, dividend, b);
                let at = build.unchecked(build.y, Value::i64(2 * wanted.len() as u64));
                build.store(cell, at, result);
                wanted.push(eval::eval(Op::Binary(op, a, b)).and_then(Value::bits).unwrap());
            }
        }
        let halves =
            |words: &[u64]| words.iter().flat_map(|&it| [it as u32, (it >> 32) as u32]).collect();
        let inputs = Inputs { x: halves(&words), y: vec![0; 2 * wanted.len()], scalars: [0; 4] };
        let compiled = Compiled::new(&build.finish(), &[]);
        assert!(!compiled.text.contains("div.") && !compiled.text.contains("rem."), "seed {seed}");
        let found = compiled.run(&gpu, &inputs).unwrap();
        assert_eq!(found, Outcome::Output(halves(&wanted)), "seed {seed}: {ty:?} by {divisor:#x}");
    }
}
