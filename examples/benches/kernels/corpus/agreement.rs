//! When two kernels' outputs count as the same.

use cudarun::__private::{Form, Layout};
use cudarun::half::{bf16, f16};

/// Outputs whose bytes differ are judged by about this many of their numbers, which keeps a debug build quick.
const SAMPLE: usize = 1 << 17;

#[derive(Clone, Copy, Debug)]
pub enum Agreement {
    /// Every byte is the same.
    Exact,
    /// Integers are the same, and floats differ by at most this much of their size, as nvcc's fused products make them.
    Within(f64),
    /// As `Within`, for all but one number in a hundred. It is for kernels in which a last bit can tip a branch.
    Mostly(f64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Number {
    Integer(u128),
    Float(f64),
}

/// Adds the numbers in the value at the start of `bytes`.
fn read(layout: &Layout, bytes: &[u8], numbers: &mut Vec<Number>) {
    match layout.form {
        Form::Array(element, len) => {
            (0..len).for_each(|index| read(element, &bytes[index * element.size..], numbers))
        }
        Form::Struct(fields) => {
            fields.iter().for_each(|field| read(field.layout, &bytes[field.offset..], numbers))
        }
        ref form => {
            let mut wide = [0; 16];
            wide[..layout.size].copy_from_slice(&bytes[..layout.size]);
            let bits = u128::from_le_bytes(wide);
            numbers.push(match (form, layout.size) {
                (Form::BrainFloat, _) => Number::Float(bf16::from_bits(bits as u16).to_f64()),
                (Form::Float, 2) => Number::Float(f16::from_bits(bits as u16).to_f64()),
                (Form::Float, 4) => Number::Float(f32::from_bits(bits as u32).into()),
                (Form::Float, 8) => Number::Float(f64::from_bits(bits as u64)),
                _ => Number::Integer(bits),
            });
        }
    }
}

/// The numbers in elements that are spread evenly over `bytes`.
fn sample(element: &Layout, bytes: &[u8]) -> Vec<Number> {
    let mut numbers = Vec::new();
    read(element, bytes, &mut numbers);
    let len = bytes.len() / element.size;
    // An odd step meets every lane.
    let step = (len * numbers.len() / SAMPLE) | 1;
    for index in (step..len).step_by(step) {
        read(element, &bytes[index * element.size..], &mut numbers);
    }
    numbers
}

impl Agreement {
    /// Says how an output differs from nvcc's, if it does by more than is allowed.
    pub fn difference(self, element: &Layout, found: &[u8], expected: &[u8]) -> Option<String> {
        let (tolerance, percent_wrong) = match self {
            _ if found == expected => return None,
            Self::Exact => {
                let at = found.iter().zip(expected).position(|(a, b)| a != b)?;
                let (index, ours, theirs) = (at / element.size, found[at], expected[at]);
                return Some(format!("element {index} has the byte {ours}, and nvcc's {theirs}"));
            }
            Self::Within(tolerance) => (tolerance, 0),
            Self::Mostly(tolerance) => (tolerance, 1),
        };
        let (found, expected) = (sample(element, found), sample(element, expected));
        // A number that is small by cancellation is judged by the usual size.
        let (total, count) = expected.iter().fold((0.0, 0.0), |(total, count), it| match it {
            Number::Float(value) if value.is_finite() => (total + value.abs(), count + 1.0),
            _ => (total, count),
        });
        let is_close = |pair: &(&Number, &Number)| match pair {
            (Number::Float(a), Number::Float(b)) if b.is_finite() => {
                (a - b).abs() <= tolerance * b.abs().max(total / count)
            }
            (a, b) => a == b,
        };
        let wrong: Vec<_> = found.iter().zip(&expected).filter(|pair| !is_close(pair)).collect();
        (wrong.len() * 100 > expected.len() * percent_wrong).then(|| {
            let (count, all, (ours, theirs)) = (wrong.len(), expected.len(), wrong[0]);
            format!("{count} of {all} numbers differ; the first is {ours:?}, and nvcc's {theirs:?}")
        })
    }
}
