//! Finds the first place where a Rust layout and a kernel's type disagree.
//!
//! It goes by bytes rather than by nesting: each of the kernel's numbers must meet a Rust number of
//! its kind at its offset. So `[f32; 4]` fits a `float4`, and Rust may spell padding out as fields.

use super::text::Text;
use super::{Foreign, ForeignField, ForeignKind};
use crate::data::{Field, Form, Layout};

#[derive(Clone, Copy)]
pub(super) enum Reason<'a> {
    Type,
    Alignment,
    /// The kernel has a field at this offset, where no Rust field starts.
    Offset(usize),
    /// The Rust field has the name of another of the kernel's fields.
    Swapped(&'a str),
}

#[derive(Clone, Copy)]
pub(super) struct Difference<'a> {
    pub reason: Reason<'a>,
    pub rust: &'a Layout,
    pub foreign: &'a Foreign<'a>,
    /// The kernel's name for the field, or nothing.
    pub field: &'a str,
}

type Outcome<'a> = Option<Difference<'a>>;

#[inline]
const fn differ<'a>(reason: Reason<'a>, rust: &'a Layout, foreign: &'a Foreign<'a>) -> Outcome<'a> {
    Some(Difference { reason, rust, foreign, field: "" })
}

/// Compares only what the driver needs to copy an argument.
#[inline]
pub(super) const fn placement<'a>(rust: &'a Layout, foreign: &'a Foreign<'a>) -> Outcome<'a> {
    if !has_size(rust, foreign) {
        return differ(Reason::Type, rust, foreign);
    }
    match foreign.align {
        Some(align) if align != rust.align => differ(Reason::Alignment, rust, foreign),
        _ => None,
    }
}

/// Compares an argument. On a difference, `path` has grown to name the place.
#[inline]
pub(super) const fn argument<'a>(
    rust: &'a Layout,
    foreign: &'a Foreign<'a>,
    path: &mut Text,
) -> Outcome<'a> {
    let is_wrong_size = !has_size(rust, foreign) && !are_structs(rust, foreign);
    if is_wrong_size || is_scalar(foreign) && matches!(rust.form, Form::Array(..)) {
        return differ(Reason::Type, rust, foreign);
    }
    match parts(rust, 0, foreign, path) {
        None => placement(rust, foreign),
        difference => difference,
    }
}

#[inline]
const fn has_size(rust: &Layout, foreign: &Foreign<'_>) -> bool {
    match foreign.size {
        // C++ gives an empty struct one byte.
        Some(1) if rust.size == 0 => {
            matches!(foreign.kind, ForeignKind::Unknown | ForeignKind::Struct([]))
        }
        Some(size) => size == rust.size,
        None => true,
    }
}

/// Then fields come before sizes, so that the message can name the one at fault.
#[inline]
const fn are_structs(rust: &Layout, foreign: &Foreign<'_>) -> bool {
    matches!((&rust.form, foreign.kind), (Form::Struct(_), ForeignKind::Struct(_)))
}

#[inline]
const fn is_scalar(foreign: &Foreign<'_>) -> bool {
    !matches!(foreign.kind, ForeignKind::Unknown | ForeignKind::Array(..) | ForeignKind::Struct(_))
}

/// A Rust element may be several of the kernel's, as `[f32; 3]` is for a `float*`, but never part of
/// one: then a slice's length would promise more than it holds.
#[inline]
const fn pointee<'a>(rust: &'a Layout, foreign: &'a Foreign<'a>, path: &mut Text) -> Outcome<'a> {
    let start = path.len();
    let Some(size @ 1..) = foreign.size else {
        // Small numbers pass for a named type: each library has its own wrappers of 8- and 16-bit floats.
        let is_number =
            matches!(rust.form, Form::Signed | Form::Unsigned | Form::Float) && rust.size > 2;
        if !(is_number && matches!(foreign.kind, ForeignKind::Named)) {
            return None;
        }
        path.push("[_]");
        return differ(Reason::Type, rust, foreign);
    };
    path.push("[_]");
    let is_run = is_scalar(foreign) || matches!(rust.form, Form::Array(..));
    let difference =
        if rust.size == size || is_run && rust.size > size && rust.size.is_multiple_of(size) {
            elements(rust, 0, foreign, rust.size / size, path)
        } else if are_structs(rust, foreign)
            && let Some(difference) = parts(rust, 0, foreign, path)
        {
            Some(difference)
        } else {
            differ(Reason::Type, rust, foreign)
        };
    if difference.is_none() {
        path.truncate(start);
    }
    difference
}

/// Compares `foreign` with what stands `offset` bytes into `rust`.
#[inline]
const fn parts<'a>(
    rust: &'a Layout,
    offset: usize,
    foreign: &'a Foreign<'a>,
    path: &mut Text,
) -> Outcome<'a> {
    let (Some(size), false) = (foreign.size, matches!(foreign.kind, ForeignKind::Unknown)) else {
        return None;
    };
    let start = path.len();
    let (rust, offset) = narrow(rust, offset, size, foreign, path);
    let difference = match (foreign.kind, &rust.form) {
        (_, Form::Opaque) => None,
        (ForeignKind::Struct(fields), _) => members(rust, offset, fields, path),
        (ForeignKind::Array(element, len), _) => elements(rust, offset, element, len, path),
        (_, Form::Struct(_)) => differ(Reason::Offset(offset), rust, foreign),
        _ if offset != 0 || rust.size != size => differ(Reason::Type, rust, foreign),
        (ForeignKind::Pointer(target), Form::Pointer(element)) => pointee(element, target, path),
        _ if scalars_agree(rust, foreign.kind) => None,
        _ => differ(Reason::Type, rust, foreign),
    };
    if difference.is_none() {
        path.truncate(start);
    }
    difference
}

/// Goes down to the smallest part of `rust` that holds the range, or for a scalar its first byte.
#[inline]
const fn narrow<'a>(
    mut rust: &'a Layout,
    mut offset: usize,
    size: usize,
    foreign: &Foreign<'_>,
    path: &mut Text,
) -> (&'a Layout, usize) {
    let size = if is_scalar(foreign) { 1 } else { size };
    loop {
        match rust.form {
            Form::Array(element, _)
                if element.size > 0 && offset % element.size + size <= element.size =>
            {
                path.push("[").number(offset / element.size).push("]");
                (rust, offset) = (element, offset % element.size);
            }
            Form::Struct(fields) => match field_at(fields, offset) {
                Some(field) if offset + size <= field.offset + field.layout.size => {
                    path.push(".").push(field.name);
                    (rust, offset) = (field.layout, offset - field.offset);
                }
                _ => return (rust, offset),
            },
            _ => return (rust, offset),
        }
    }
}

#[inline]
const fn field_at(mut fields: &[Field], offset: usize) -> Option<&Field> {
    while let [field, rest @ ..] = fields {
        if field.offset <= offset && offset < field.offset + field.layout.size {
            return Some(field);
        }
        fields = rest;
    }
    None
}

#[inline]
const fn elements<'a>(
    rust: &'a Layout,
    offset: usize,
    element: &'a Foreign<'a>,
    len: usize,
    path: &mut Text,
) -> Outcome<'a> {
    let Some(size @ 1..) = element.size else { return None };
    // Both sides repeat, so one period of a long array stands for the rest.
    let len = match rust.form {
        _ if matches!(element.kind, ForeignKind::Unknown) => 0,
        Form::Array(own, _) if size.is_multiple_of(own.size) && len > 0 => 1,
        Form::Array(own, _) if own.size.is_multiple_of(size) && own.size / size < len => {
            own.size / size
        }
        _ => len,
    };
    let mut index = 0;
    while index < len {
        if let Some(difference) = parts(rust, offset + index * size, element, path) {
            return Some(difference);
        }
        index += 1;
    }
    None
}

#[inline]
const fn members<'a>(
    rust: &'a Layout,
    offset: usize,
    all: &'a [ForeignField<'a>],
    path: &mut Text,
) -> Outcome<'a> {
    let mut fields = all;
    while let [field, rest @ ..] = fields {
        let found = match swapped(rust, offset, field, all, path) {
            None => parts(rust, offset + field.offset, field.ty, path),
            difference => difference,
        };
        if let Some(mut difference) = found {
            if difference.field.is_empty() {
                difference.field = field.name;
            }
            return Some(difference);
        }
        fields = rest;
    }
    None
}

/// Names are free to differ. Only a Rust field that has the name of another of the kernel's, while
/// this one's name is in use too, shows a mistake.
#[inline]
const fn swapped<'a>(
    rust: &'a Layout,
    offset: usize,
    field: &'a ForeignField<'a>,
    mut others: &[ForeignField<'_>],
    path: &mut Text,
) -> Outcome<'a> {
    let Form::Struct(mut own_fields) = rust.form else { return None };
    let Some(own) = field_at(own_fields, offset + field.offset) else { return None };
    if same_name(own.name, field.name) {
        return None;
    }
    let (mut has_others_name, mut is_name_in_use) = (false, false);
    while let [other, rest @ ..] = others {
        has_others_name |= same_name(own.name, other.name);
        others = rest;
    }
    while let [other, rest @ ..] = own_fields {
        is_name_in_use |= same_name(other.name, field.name);
        own_fields = rest;
    }
    if !(has_others_name && is_name_in_use) {
        return None;
    }
    path.push(".").push(own.name);
    differ(Reason::Swapped(own.name), own.layout, field.ty)
}

/// `row_count` is `rowCount`.
#[inline]
const fn same_name(a: &str, b: &str) -> bool {
    let (mut a, mut b) = (a.as_bytes(), b.as_bytes());
    loop {
        (a, b) = match (a, b) {
            ([b'_', rest @ ..], other) | (other, [b'_', rest @ ..]) => (rest, other),
            ([x, a @ ..], [y, b @ ..]) if x.eq_ignore_ascii_case(y) => (a, b),
            _ => return a.is_empty() && b.is_empty(),
        };
    }
}

/// The sizes are equal.
#[inline]
const fn scalars_agree(rust: &Layout, foreign: ForeignKind<'_>) -> bool {
    use ForeignKind as K;
    match rust.form {
        Form::Signed => matches!(foreign, K::Bits | K::Word | K::Integer | K::Signed),
        // No buffer holds a `bool`, and `f16` is optional, so their raw bits may stand in.
        Form::Unsigned => match foreign {
            K::Float | K::BrainFloat => rust.size == 2,
            _ => matches!(foreign, K::Bits | K::Word | K::Integer | K::Unsigned | K::Bool),
        },
        Form::Enum => matches!(foreign, K::Bits | K::Word | K::Integer | K::Signed | K::Unsigned),
        Form::Bool => matches!(foreign, K::Bits | K::Word | K::Bool),
        Form::Float => matches!(foreign, K::Bits | K::Float),
        Form::BrainFloat => matches!(foreign, K::Bits | K::BrainFloat),
        Form::Pointer(_) => matches!(foreign, K::Bits | K::Word),
        _ => false,
    }
}
