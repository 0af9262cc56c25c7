//! The generators that cuRAND has, and the settings that each takes.

use super::api::*;
use crate::error::{Error, Result};

/// The most dimensions that cuRAND has direction vectors for.
const MAX_DIMENSIONS: u32 = 20_000;

/// An algorithm, and where in its sequence to start.
///
/// The Sobol kinds are quasirandom. They fill a slice with `len / dimensions` points, one dimension
/// after another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias = "curandRngType_t")]
pub enum Kind {
    /// Philox 4x32-10, which is the quickest to set up.
    Philox {
        /// Which sequence it is.
        seed: u64,
        /// How many numbers to skip.
        offset: u64,
    },
    /// XORWOW, cuRAND's default.
    Xorwow {
        /// Which sequence it is.
        seed: u64,
        /// How many numbers to skip.
        offset: u64,
    },
    /// L'Ecuyer's MRG32k3a.
    Mrg32k3a {
        /// Which sequence it is.
        seed: u64,
        /// How many numbers to skip.
        offset: u64,
    },
    /// The Mersenne Twister for GPUs.
    Mtgp32 {
        /// Which sequence it is.
        seed: u64,
    },
    /// The Mersenne Twister.
    Mt19937 {
        /// Which sequence it is.
        seed: u64,
    },
    /// A 32-bit Sobol sequence.
    Sobol32 {
        /// The numbers in each point, from 1 to 20,000.
        dimensions: u32,
        /// How many points to skip.
        offset: u64,
    },
    /// A scrambled 32-bit Sobol sequence.
    ScrambledSobol32 {
        /// The numbers in each point, from 1 to 20,000.
        dimensions: u32,
        /// How many points to skip.
        offset: u64,
    },
    /// A 64-bit Sobol sequence.
    Sobol64 {
        /// The numbers in each point, from 1 to 20,000.
        dimensions: u32,
        /// How many points to skip.
        offset: u64,
    },
    /// A scrambled 64-bit Sobol sequence.
    ScrambledSobol64 {
        /// The numbers in each point, from 1 to 20,000.
        dimensions: u32,
        /// How many points to skip.
        offset: u64,
    },
}

pub(super) enum Source {
    Pseudo { seed: u64 },
    Quasi { dimensions: u32, bits: usize },
}

impl Kind {
    /// cuRAND's number for it, what it draws from, and its offset.
    pub(super) fn parts(self) -> (curandRngType_t, Source, u64) {
        let pseudo = |code, seed, offset| (code, Source::Pseudo { seed }, offset);
        let quasi = |code, bits, dimensions, at| (code, Source::Quasi { dimensions, bits }, at);
        match self {
            Self::Philox { seed, offset } => pseudo(CURAND_RNG_PSEUDO_PHILOX4_32_10, seed, offset),
            Self::Xorwow { seed, offset } => pseudo(CURAND_RNG_PSEUDO_XORWOW, seed, offset),
            Self::Mrg32k3a { seed, offset } => pseudo(CURAND_RNG_PSEUDO_MRG32K3A, seed, offset),
            Self::Mtgp32 { seed } => pseudo(CURAND_RNG_PSEUDO_MTGP32, seed, 0),
            Self::Mt19937 { seed } => pseudo(CURAND_RNG_PSEUDO_MT19937, seed, 0),
            Self::Sobol32 { dimensions, offset } => {
                quasi(CURAND_RNG_QUASI_SOBOL32, 32, dimensions, offset)
            }
            Self::ScrambledSobol32 { dimensions, offset } => {
                quasi(CURAND_RNG_QUASI_SCRAMBLED_SOBOL32, 32, dimensions, offset)
            }
            Self::Sobol64 { dimensions, offset } => {
                quasi(CURAND_RNG_QUASI_SOBOL64, 64, dimensions, offset)
            }
            Self::ScrambledSobol64 { dimensions, offset } => {
                quasi(CURAND_RNG_QUASI_SCRAMBLED_SOBOL64, 64, dimensions, offset)
            }
        }
    }

    pub(super) fn check(self) -> Result<()> {
        let (_, Source::Quasi { dimensions, bits }, offset) = self.parts() else { return Ok(()) };
        let cure = if !(1..=MAX_DIMENSIONS).contains(&dimensions) {
            format!("give it from 1 to {MAX_DIMENSIONS} dimensions")
        } else if bits == 32 && offset > u32::MAX.into() {
            "its sequence has 2^32 points, so use a 64-bit kind".into()
        } else {
            return Ok(());
        };
        Err(Error::invalid(format!("there is no generator {self:?}; {cure}")))
    }
}
