//! A hash that is the same in every build, for what is kept on disk.

/// FNV-1a, over pieces whose lengths count too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Fingerprint(pub u64);

impl Default for Fingerprint {
    fn default() -> Self {
        Self(0xCBF2_9CE4_8422_2325)
    }
}

impl Fingerprint {
    pub fn and(mut self, piece: &[u8]) -> Self {
        for bytes in [piece, &(piece.len() as u64).to_le_bytes()] {
            for &byte in bytes {
                self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3);
            }
        }
        self
    }

    pub fn and_word(self, word: u64) -> Self {
        self.and(&word.to_le_bytes())
    }
}
