//! Loops for the common forms of `cvt`.

use super::flushing;
use crate::decode::convert::Conversion;
use crate::decode::modifiers::Type;
use crate::float::host::{self, Direction, canonical, is_tiny, single};
use crate::float::{Format, Mode, Rounding};
use crate::lanes::low_bits;
use crate::program::formula::Formula;

pub(in crate::decode) fn from_integer(from: Type, mode: Mode, exact: Formula) -> Formula {
    if (Mode { flushes: false, ..mode }) != Mode::plain(mode.format) {
        return exact;
    }
    let (mask, sign) =
        (low_bits(from.bits) as u32, u32::from(from.is_signed()) << ((from.bits - 1) % 32));
    match (mode.format, from.is_signed(), from.bits) {
        (Format::F32, false, 32) => narrow!(|a| (a as f32).to_bits()),
        (Format::F32, _, ..=32) => {
            narrow!(|a| ((a & mask ^ sign).wrapping_sub(sign) as i32 as f32).to_bits())
        }
        (Format::F32, false, _) => wide!(|a| (a as f32).to_bits() as u64),
        (Format::F32, true, _) => wide!(|a| (a as i64 as f32).to_bits() as u64),
        (Format::F64, false, 32) => wide!(|a| (a as u32 as f64).to_bits()),
        (Format::F64, true, 32) => wide!(|a| (a as i32 as f64).to_bits()),
        (Format::F64, false, 64) => wide!(|a| (a as f64).to_bits()),
        (Format::F64, true, 64) => wide!(|a| (a as i64 as f64).to_bits()),
        _ => exact,
    }
}

/// The result may fill a register of 64 bits, so these loops are wide.
pub(in crate::decode) fn to_integer(
    to: Type,
    mode: Mode,
    rounding: Rounding,
    exact: Formula,
) -> Formula {
    let (direction, flushes) = (Direction::of(rounding), mode.flushes);
    let word = Type { bits: to.bits.min(32), ..to };
    let [least, greatest] = [i128::MIN, i128::MAX].map(|it| word.saturate(it) as i64 as f64);
    let convert = move |value: f64| {
        let (whole, is_doubtful) = direction.whole(value);
        let bits = crate::row::join(host::low_word(whole), if whole < 0.0 { !0 } else { 0 });
        (bits, is_doubtful | (whole < least) | (whole > greatest))
    };
    match mode.format {
        Format::F32 => wide_guess!(exact, |a| {
            let (bits, is_doubtful) = convert(single(a as u32));
            (bits, is_doubtful | flushes & is_tiny(a as u32))
        }),
        Format::F64 if !flushes => wide_guess!(exact, |a| convert(f64::from_bits(a))),
        _ => exact,
    }
}

pub(in crate::decode) fn conversion(conversion: Conversion, exact: Formula) -> Formula {
    let Conversion { source, target, to_whole, stays_finite } = conversion;
    if stays_finite || target.rectifies || target.rounding != Rounding::Nearest {
        return exact;
    }
    let flushes = source.flushes || target.flushes;
    match (source.format, target.format, to_whole.map(Direction::of), target.saturates) {
        (Format::F32, Format::F32, None, true) => {
            let clamp = narrow!(|a| {
                let value = f32::from_bits(a);
                if value > 0.0 { if value < 1.0 { value } else { 1.0 } } else { 0.0f32 }.to_bits()
            });
            flushing(source, clamp, exact)
        }
        (_, _, _, true) => exact,
        (Format::F32, Format::F32, Some(direction), _) => guess!(exact, |a| {
            let (whole, is_doubtful) = direction.whole(single(a));
            ((whole as f32).to_bits(), is_doubtful | flushes & is_tiny(a))
        }),
        _ if flushes => exact,
        (Format::F64, Format::F64, Some(direction), _) => wide_guess!(exact, |a| {
            let (whole, is_doubtful) = direction.whole(f64::from_bits(a));
            (whole.to_bits(), is_doubtful)
        }),
        (_, _, Some(_), _) => exact,
        (Format::F32, Format::F64, ..) => {
            wide_guess!(exact, |a| (single(a as u32).to_bits(), host::is_nan(a as u32)))
        }
        (Format::F64, Format::F32, ..) => wide_guess!(exact, |a| {
            let value = f64::from_bits(a) as f32;
            (value.to_bits() as u64, value.is_nan())
        }),
        (Format::F16, Format::F32, ..) => narrow!(|a| canonical(host::from_half(a))),
        (Format::F32, Format::F16, ..) => narrow!(|a| host::to_half(a)),
        (Format::F32, Format::BF16, ..) => narrow!(|a| host::to_brain(a)),
        _ => exact,
    }
}
