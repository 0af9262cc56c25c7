//! Tests of the Rust compiler's back end.

mod branches;
mod build;
mod expressions;
mod fills;
mod idioms;
mod images;
mod intrinsics;
mod limits;
mod loops;
mod operations;
mod pairs;
mod random;
mod run;
mod speculation;
mod statements;
mod versions;
mod zeroing;
