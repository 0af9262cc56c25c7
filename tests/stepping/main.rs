//! Barriers, collectives and spin loops under the hardest control flow, as a shader must arrange them.

mod compiled;
mod ends;
mod forms;
mod programs;
mod random;
mod spins;
