//! Named values, and putting them into PTX.

use crate::error::{Error, Result};

/// What [`Code::define`](super::Code::define) takes: an integer, a float, a `bool` or a string.
///
/// A float keeps its exact bits. A string is one word in PTX, such as a type or a name. In CUDA C++ it is
/// one line, which becomes the macro's body. Anything more is an error.
pub trait Value: Sealed {}

pub trait Sealed {
    fn spelling(&self) -> Spelling;
}

#[derive(Clone)]
pub struct Spelling {
    pub(super) ptx: String,
    pub(super) cpp: String,
}

macro_rules! values {
    ($($($ty:ty),* => |$value:ident| $spell:expr;)*) => {$($(
        impl Value for $ty {}

        impl Sealed for $ty {
            fn spelling(&self) -> Spelling {
                let $value = self;
                let (ptx, cpp) = $spell;
                Spelling { ptx, cpp }
            }
        }
    )*)*};
}

/// A macro's value is pasted as it is, so `-1` would turn `2-N` into `2--1`.
fn guarded(number: String) -> String {
    if number.starts_with('-') { format!("({number})") } else { number }
}

values! {
    i8, i16, i32, i64, isize, u8, u16, u32 => |value| (value.to_string(), guarded(value.to_string()));
    u64, usize => |value| (value.to_string(), match i64::try_from(*value) {
        Ok(_) => value.to_string(),
        Err(_) => format!("{value}ULL"),
    });
    bool => |value| (u8::from(*value).to_string(), value.to_string());
    &str, String => |value| (value.to_string(), value.to_string());
    f32 => |value| (format!("0f{:08X}", value.to_bits()), match value.is_finite() {
        true => guarded(format!("{value:e}f")),
        false => format!("__uint_as_float({}U)", value.to_bits()),
    });
    f64 => |value| (format!("0d{:016X}", value.to_bits()), match value.is_finite() {
        true => guarded(format!("{value:e}")),
        false => format!("__longlong_as_double({}ULL)", value.to_bits()),
    });
}

/// Replaces each `${NAME}`, which is never valid PTX. Values are not searched again.
pub(super) fn fill(text: &str, defines: &[(String, Spelling)]) -> Result<String> {
    let refuse = |message: String| Err(Error::invalid(message));
    for (name, Spelling { ptx: value, .. }) in defines {
        if value.is_empty()
            || !value.chars().all(|c| c.is_ascii_alphanumeric() || "_$%.-:".contains(c))
        {
            return refuse(format!(
                "the value of `{name}` is {value:?}, and in PTX a value is one word or number"
            ));
        }
        if !text.contains(&format!("${{{name}}}")) {
            return refuse(format!(
                "`{name}` is defined, and the PTX has no `${{{name}}}`; check its spelling"
            ));
        }
    }
    let mut filled = String::with_capacity(text.len());
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        let mut rest = line;
        while let Some((before, after)) = rest.split_once("${") {
            let (name, tail) = after.split_once('}').unwrap_or((after.trim_end(), ""));
            let value =
                defines.iter().find(|(known, _)| known == name).filter(|_| after.contains('}'));
            match value {
                Some((_, value)) => filled.extend([before, &value.ptx]),
                // A comment may speak of one.
                None if line[..line.len() - after.len()].contains("//") => break,
                None => {
                    return refuse(format!(
                        "line {number} of the PTX has `${{{name}}}`; give it a value with `define`"
                    ));
                }
            }
            rest = tail;
        }
        filled += rest;
    }
    Ok(filled)
}
