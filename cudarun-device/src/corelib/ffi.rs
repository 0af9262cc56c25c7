//! C's types, apart from those whose width or sign depends on the host.

#![allow(non_camel_case_types)]

#[repr(u8)]
pub enum c_void {
    First,
    Second,
}

pub type c_schar = i8;
pub type c_uchar = u8;
pub type c_short = i16;
pub type c_ushort = u16;
pub type c_int = i32;
pub type c_uint = u32;
pub type c_longlong = i64;
pub type c_ulonglong = u64;
pub type c_float = f32;
pub type c_double = f64;
