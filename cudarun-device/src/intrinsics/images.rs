//! Textures and surfaces, which have no meaning on the host. Each word holds one channel.

#![allow(unused_variables)]

/// The constants of a surface: its rank, and the bytes of a texel and of a channel.
type Sizes = (usize, usize, usize);

/// `rank` is a constant.
pub fn sample_texture(handle: u64, x: f32, y: f32, z: f32, rank: usize) -> (u32, u32, u32, u32) {
    unreachable!("`require_device` comes first")
}

/// `at` starts with x, which counts bytes.
pub fn load_surface(handle: u64, at: [u32; 3], sizes: Sizes) -> (u32, u32, u32, u32) {
    unreachable!("`require_device` comes first")
}

pub fn store_surface(handle: u64, at: [u32; 3], sizes: Sizes, words: [u32; 4]) {
    unreachable!("`require_device` comes first")
}
