//! Grouped parameters, references to single values, slices of buffers, `#[requires]`, and views.

mod buffers;
mod costs;
mod groups;
mod requires;
mod values;
mod views;
