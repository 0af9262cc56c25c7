//! The operators, casts and methods of scalars, as templates with one on each line.
//!
//! Two things are left to the device, and are kept from the results: `tame` hides a NaN's bits, and adding
//! zero hides which zero `min` or `max` chose.

use crate::scope::{Generator, Typed};
use crate::types::{BOOL, Type};

const ARITHMETIC: &str =
    "($S + $T); ($T + $S); ($S - $T); ($T - $S); ($S * $T); ($S * $T + $T); ($S / $D)";

const INTEGER: &str = "($S % $D); ($S & $T); ($T | $S); ($S ^ $T); (!$S); ($S << $I); ($S >> $I); \
    ($S << $n); ($S >> $n); $K.min($T); $K.max($T)";

const INTEGER_METHODS: &str = "$K.wrapping_add($T); $K.wrapping_sub($T); $K.wrapping_mul($T); \
    $K.wrapping_neg(); $K.wrapping_div($D); $K.wrapping_rem($D); $K.wrapping_shl($W); \
    $K.wrapping_shr($W); $K.saturating_add($T); $K.saturating_sub($T); $K.saturating_mul($T); \
    $K.rotate_left($W); $K.rotate_right($n); $K.swap_bytes(); $K.reverse_bits(); $K.pow($n); \
    $K.wrapping_pow($W & 63); $K.div_euclid($D); $K.rem_euclid($D); $K.clamp($n, 9); \
    $K.checked_add($T).unwrap_or($T); $K.checked_sub($T).unwrap_or($T); $K.checked_mul($T).unwrap_or($T); \
    $K.checked_div($T).unwrap_or($T); $K.checked_rem($T).unwrap_or($T); $K.checked_shl($W).unwrap_or($T); \
    $K.overflowing_add($T).0; $K.overflowing_mul($T).0; #::max($T, $T); ($K.abs_diff($T) as #); \
    #::from($B); ($B as #); ($I.count_ones() as #); ($I.count_zeros() as #); ($I.leading_zeros() as #); \
    ($I.trailing_zeros() as #); (tame($F as f64).to_bits() as #); ((tame($F as f64) as f32).to_bits() as #); \
    ($L as #); (($n - $n * 1000) as #); ((1 << ($W & 63)) as #); (-2.5e9 as #); \
    $K.midpoint($T); $K.unbounded_shl($W); $K.unbounded_shr($W); $K.checked_neg().unwrap_or($T); \
    ($I.leading_ones() as #); ($I.trailing_ones() as #); #::from_be_bytes($K.to_le_bytes()); \
    (({ $K }).cmp(&$L) as #)";

const MORE_INTEGER_METHODS: &str = "$K.to_be(); #::from_ne_bytes($K.to_be_bytes()); $K.saturating_div($D); \
    $K.wrapping_rem_euclid($D); $K.checked_div_euclid($T).unwrap_or($T); $K.overflowing_neg().0; \
    ($K.overflowing_pow($n).1 as #); ($K.checked_ilog10().unwrap_or(77) as #); ($K.checked_ilog($T).unwrap_or(77) as #); \
    (core::num::Wrapping($K) * core::num::Wrapping($T)).0; (-core::num::Wrapping($K) >> $Z).0; \
    (core::num::Saturating($K) - core::num::Saturating($T)).0; core::num::NonZero::new($K).map_or($K, |it| it.get()); \
    core::cell::Cell::new($K).replace($T); (($I as u8).to_ascii_uppercase() as #); \
    [$K, $T, $T].iter().try_fold(1 as #, |all, &it| all.checked_add(it)).unwrap_or($T); \
    core::cmp::max_by_key($K, $T, |it| it & 3); ($K.to_le_bytes().rsplit(|it| *it < 9).count() as #)";

const SIGNED: &str = "(-$S); $K.abs(); $K.signum(); $K.wrapping_abs(); ($K.unsigned_abs() as #); \
    $K.saturating_abs(); $K.saturating_neg(); $K.checked_abs().unwrap_or($T)";

const UNSIGNED: &str = "$K.div_ceil($D); $K.next_multiple_of($D); ($K >> 1).next_power_of_two(); \
    (($K | 1).ilog2() as #); $K.isqrt(); $K.checked_add_signed($I as _).unwrap_or($T); \
    ($K.is_power_of_two() as #); ($K.is_multiple_of($T) as #)";

const FLOAT: &str = "(-$S); ($S % $T); $K.abs(); $K.abs().sqrt(); $K.sqrt(); $K.floor(); $K.ceil(); \
    $K.trunc(); $K.round(); $K.round_ties_even(); $K.fract(); $K.recip(); $K.signum(); \
    $K.mul_add($T, $T); ($K.min($T) + 0.0); ($K.max($T) + 0.0); ($K.clamp(-1.5, 8.0) + 0.0); \
    $K.copysign(tame($K as f64) as #); $K.rem_euclid($T); $K.to_radians(); #::from_bits($I as _); \
    (0.1 as #); ((0.1 + 0.2) as #); (16777217 as #); $K.div_euclid($T); $K.to_degrees(); \
    $K.next_up(); $K.next_down(); $K.midpoint($T); ($K.classify() as u8 as #); \
    (tame($F as f64).total_cmp(&-0.0) as i8 as #); ($F.is_normal() as u8 as #); core::#::consts::FRAC_PI_6";

const HALF: &str =
    "(-$K); ($K % $K); #::from_f32($F as f32); #::from_f32($I as f32); #::from_bits($I as u16)";

const LOGIC: &str = "($B && $B); ($B || $B); (!$B); ($B & $B); ($B | $B); ($B ^ $B)";

const COMPARISONS: &str = "($K == $T); ($K != $T); ($K < $T); ($K <= $T); ($K > $T); ($K >= $T)";

const INTEGER_TESTS: &str = "($T < $K); ($K & 1 == 0); $K.overflowing_add($T).1; $K.overflowing_sub($T).1; \
    $K.overflowing_mul($T).1; matches!($K, 0 | 2..=9); (1..$K).contains(&$T)";

const FLOAT_TESTS: &str = "$K.is_nan(); $K.is_finite(); $K.is_infinite()";

impl Generator {
    pub fn one_of(&mut self, templates: &'static str) -> &'static str {
        self.pick(&templates.split("; ").collect::<Vec<_>>())
    }

    /// An operation that gives the scalar `ty`.
    pub fn operation(&mut self, ty: &Type, typed: Typed, depth: usize) -> String {
        if *ty == BOOL {
            return self.test(depth);
        }
        let templates = match self.below(20) {
            0..4 if ty.is_number() => return self.cast(ty, depth),
            0..10 => ARITHMETIC,
            _ if ty.is_float() => FLOAT,
            _ if ty.is_half() => HALF,
            10..14 => INTEGER,
            14..17 => INTEGER_METHODS,
            17..19 => MORE_INTEGER_METHODS,
            _ if ty.is_signed() => SIGNED,
            _ => UNSIGNED,
        };
        let template = self.one_of(templates);
        self.fill(template, ty, typed, depth)
    }

    fn cast(&mut self, to: &Type, depth: usize) -> String {
        let enums = self.named_types.iter().filter(|it| matches!(it, Type::Enum(..)));
        let from = match enums.cloned().next_back() {
            Some(from) if to.is_integer() && self.chance(15) => from,
            _ => self.scalar(|it| *it != BOOL),
        };
        let widening = if from.is_half() { self.pick(&[".to_f32()", ".to_f64()"]) } else { "" };
        self.fill(&format!("($K{widening} as {to})"), &from, Typed::ByItself, depth)
    }

    fn test(&mut self, depth: usize) -> String {
        let ty = if self.chance(15) { self.any_type(1) } else { self.scalar(|it| *it != BOOL) };
        let templates = match self.below(10) {
            0..2 => LOGIC,
            2 if ty.is_integer() => INTEGER_TESTS,
            2 if ty.is_float() || ty.is_half() => FLOAT_TESTS,
            2..6 if matches!(ty, Type::Option(_)) => "$K.is_some(); $K.is_none()",
            _ => COMPARISONS,
        };
        let template = self.one_of(templates);
        match ty.is_number() {
            true => self.fill(template, &ty, Typed::ByItself, depth),
            // These are compared by reference.
            false => self.purely(|this| this.fill(template, &ty, Typed::ByItself, depth)),
        }
    }
}
