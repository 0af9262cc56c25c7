//! `cudarun::algorithms`, against the standard library.

#[allow(dead_code)]
mod inputs;
mod sort;
