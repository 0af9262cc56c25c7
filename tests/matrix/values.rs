//! Matrices whose elements try a tensor core's alignment, rounding and special values.

use cudarun_tests::random::Random;

/// The bits that an element takes up.
pub fn width(ty: &str) -> usize {
    match ty {
        "e4m3" | "e5m2" => 8,
        _ => ty.trim_start_matches(char::is_alphabetic).parse().unwrap(),
    }
}

fn exponent_bits(ty: &str) -> Option<usize> {
    match ty {
        "e4m3" => Some(4),
        "e5m2" | "f16" => Some(5),
        "bf16" | "tf32" | "f32" => Some(8),
        "f64" => Some(11),
        _ => None,
    }
}

fn element(ty: &str, style: usize, centre: i64, random: &mut Random) -> u64 {
    let (bits, all) = (random.bits() >> (64 - width(ty)), u64::MAX >> (64 - width(ty)));
    let (sign, near) = (all ^ all >> 1, random.bits() % 4096);
    let Some(exponent_bits) = exponent_bits(ty) else {
        return match style {
            1 => (sign + near % (all + 1).div_ceil(8)) & all,
            3 => sign - 1 - near % sign.div_ceil(4),
            5 => all,
            _ => bits,
        };
    };
    let (point, top) = (width(ty) - 1 - exponent_bits, (1 << exponent_bits) - 1);
    let (mut rest, middle) = (bits & !((top as u64) << point), top / 2 + centre);
    let mut spread = |count: usize| random.below(count) as i64 - count as i64 / 2;
    let field = match style {
        0 => middle + spread(3),
        1 => middle + spread(13),
        2 => top / 2 + spread(top as usize),
        // Sums that grow, mostly zeros, subnormals, infinities and NaNs, and sums that cancel.
        3 => {
            rest &= !sign;
            middle + spread(2)
        }
        4 if near % 8 != 0 => return bits & sign,
        5 => spread(3) + 1,
        6 if near < 50 => return rest | (top as u64) << point,
        6 if near < 100 => return bits & sign | (top as u64) << point,
        6 if near < 400 => return 0,
        7 => {
            rest &= sign | 1;
            middle
        }
        _ => middle + spread(9),
    };
    rest | (field.clamp(0, top - 1) as u64) << point
}

/// A register of elements for A or B, or for a sum, in case number `case`.
pub fn register(ty: &str, is_sum: bool, case: usize, random: &mut Random) -> u64 {
    let bias = exponent_bits(ty).map_or(0, |bits| (1 << (bits - 1)) - 1);
    // The products lie around 1, or at either end of the sum's range.
    let edge = if is_sum { bias } else { (bias + 1) / 2 };
    let centre = [0, -edge, edge - 2, -edge - 5][case / 8 % 4];
    let style = if is_sum { case + case / 32 * 3 } else { case } % 8;
    let places = (0..32).step_by(width(ty));
    places.fold(0, |word, place| word | element(ty, style, centre, random) << place)
}

/// Valid metadata for a sparse matrix of these elements.
pub fn metadata(ty: &str, is_ordered: bool, random: &mut Random) -> u64 {
    let all = [0b0100, 0b1110, 0b1000, 0b1100, 0b1001, 0b1101, 0b0001, 0b0110, 0b1011, 0b0011];
    let count = match (ty, is_ordered) {
        ("tf32", _) => 2,
        (_, true) => 6,
        _ => all.len(),
    };
    (0..8).fold(0, |word, _| word << 4 | random.pick(&all[..count]))
}
