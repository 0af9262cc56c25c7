//! Semantic search: finds the sentences whose meaning is nearest to a query's.
//!
//! A BERT model turns each sentence into an *embedding*, a vector of length one. Sentences that mean much the same
//! get vectors that point much the same way, so the best matches have the largest dot products with the query's.
//!
//! Read `forward.rs` for the model's steps, and `kernels` for what the GPU does in each.

mod config;
mod encoder;
mod files;
mod forward;
#[cfg(feature = "hub")]
mod hub;
mod kernels;
mod model;
mod ranking;
mod weights;

pub use config::{Config, Pooling};
pub use encoder::{Batch, Encoder};
pub use files::{Files, read_lines};
pub use model::{DEFAULT_MODEL, Model};
pub use ranking::{Match, best_matches};
