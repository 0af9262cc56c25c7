//! A block with tiles keeps in step: the proof that it does, and what a panic does to it.

mod broadcast;
mod compile;
mod panics;
mod proofs;
mod random;
