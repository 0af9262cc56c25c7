//! Strings, characters and messages.

#![allow(unsafe_code)]

/// Whether a message can show a `T` with `{:?}`.
#[allow(clippy::extra_unused_type_parameters)]
pub fn can_show<T>() -> bool {
    true
}

pub fn text_bytes(text: &str) -> &[u8] {
    text.as_bytes()
}

/// # Safety
///
/// The bytes must stay UTF-8.
pub unsafe fn text_bytes_mut(text: &mut str) -> &mut [u8] {
    // SAFETY: the caller's promise.
    unsafe { text.as_bytes_mut() }
}

/// # Safety
///
/// The bytes must be UTF-8.
pub unsafe fn text_of(bytes: &[u8]) -> &str {
    // SAFETY: the caller's promise.
    unsafe { std::str::from_utf8_unchecked(bytes) }
}

/// # Safety
///
/// The bytes must be UTF-8.
pub unsafe fn text_of_mut(bytes: &mut [u8]) -> &mut str {
    // SAFETY: the caller's promise.
    unsafe { std::str::from_utf8_unchecked_mut(bytes) }
}

/// # Safety
///
/// The part must be in the string, and start and end between characters.
pub unsafe fn text_part(text: &str, start: usize, len: usize) -> &str {
    // SAFETY: the caller's promise.
    unsafe { text.get_unchecked(start..start + len) }
}

/// # Safety
///
/// It must be a Unicode scalar value.
pub unsafe fn char_of(code: u32) -> char {
    // SAFETY: the caller's promise.
    unsafe { char::from_u32_unchecked(code) }
}

// For each of the rest, the compiler makes a table, and has `corelib::char::unicode` search it.

pub fn char_is_alphabetic(character: char) -> bool {
    character.is_alphabetic()
}

pub fn char_is_lowercase(character: char) -> bool {
    character.is_lowercase()
}

pub fn char_is_uppercase(character: char) -> bool {
    character.is_uppercase()
}

pub fn char_is_numeric(character: char) -> bool {
    character.is_numeric()
}

/// Whether `escape_debug` leaves it as it is.
pub fn char_is_printable(character: char) -> bool {
    character.escape_debug().len() == 1
}

/// Zeros follow the last character.
pub fn char_to_lowercase(character: char) -> [u32; 3] {
    let mut all = character.to_lowercase();
    std::array::from_fn(|_| all.next().map_or(0, u32::from))
}

/// Zeros follow the last character.
pub fn char_to_uppercase(character: char) -> [u32; 3] {
    let mut all = character.to_uppercase();
    std::array::from_fn(|_| all.next().map_or(0, u32::from))
}
