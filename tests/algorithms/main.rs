//! `cudarun::algorithms`, against the standard library.

mod extremes;
mod forms;
mod histogram;
mod inputs;
mod large;
mod mailboxes;
mod operations;
mod segments;
mod select;
mod sort;
mod streams;
mod sums;
