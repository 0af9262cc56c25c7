//! Matrix descriptors, which tell `wgmma` how a matrix lies in shared memory.

use super::transfer::{CHUNK, swizzle};

/// A descriptor keeps this many bits of an address.
const ADDRESS_MASK: u64 = (1 << 18) - 1;

#[derive(Clone, Copy)]
pub(super) struct Descriptor {
    start: u64,
    leading: u64,
    stride: u64,
    /// The row of 128 bytes at which the swizzle's pattern starts.
    base: u64,
    /// The bytes of a swizzled row, or one chunk if there is no swizzle.
    span: u64,
}

impl Descriptor {
    pub fn new(bits: u64) -> Self {
        let field = |shift: u32| bits >> shift << 4 & ADDRESS_MASK;
        let span = [16, 128, 64, 32][(bits >> 62) as usize];
        Self { start: field(0), leading: field(16), stride: field(32), base: bits >> 49 & 7, span }
    }

    /// The offset of a chunk of a K-major matrix: number `chunk` along K, in a line of M or N.
    pub fn k_major(self, line: u64, chunk: u64) -> u64 {
        let along = if self.span == CHUNK as u64 { self.leading } else { CHUNK as u64 };
        self.place(line % 8 * self.span + line / 8 * self.stride + chunk * along)
    }

    /// The offset of a chunk of a transposed matrix: number `chunk` along M or N, in line `k`.
    pub fn transposed(self, k: u64, chunk: u64) -> u64 {
        let byte = chunk * CHUNK as u64;
        let (along, across) = match self.span == CHUNK as u64 {
            true => (self.stride, self.leading),
            false => (self.leading, self.stride),
        };
        self.place(k % 8 * self.span + k / 8 * across + byte / self.span * along + byte % self.span)
    }

    fn place(self, offset: u64) -> u64 {
        swizzle((self.start + offset) & ADDRESS_MASK, self.span, self.base)
    }
}
