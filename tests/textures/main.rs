//! Arrays, textures and surfaces, on whatever device `Gpu::auto` opens.

mod arrays;
mod filtering;
mod foreign;
mod kernels;
