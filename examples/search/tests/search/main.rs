//! The search example: on small made-up models against plain code, and on the real one against sentence-transformers.

mod files;
mod kernels;
mod plain;
mod reference;
mod tiny;
