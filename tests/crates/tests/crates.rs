//! Each wrapped crate in a kernel, against the crate itself on the host.

#[allow(unused_macros, clippy::unnecessary_cast)]
#[path = "../../language/harness.rs"]
mod harness;

use cudarun::kernels;

#[kernels(uses(harness::log))]
mod input {
    pub const MOST: usize = 3 * 64;

    /// Each thread has other bytes, and uses the first `3 * n`.
    pub fn bytes(n: u32) -> [u8; MOST] {
        core::array::from_fn(|at| (log::noise(n, at as u64) >> 3) as u8 ^ at as u8)
    }
}

macro_rules! crates {
    ($(fn $name:ident($n:ident, $bytes:ident, $log:ident) $body:block)*) => {$(
        mod $name {
            #[cudarun::kernels(uses(crate::harness::log, crate::input, cudarun_crates::$name))]
            mod wrapped {
                use crate::harness::log::*;

                fn case($n: u32, $bytes: &[u8], $log: &mut Log<'_>) $body

                #[kernel]
                pub fn run(words: &mut [u64]) {
                    let n = thread::index();
                    let log = &mut Log { words: &mut words[n * 256..][..256], len: 0 };
                    case(n as u32, &input::bytes(n as u32)[..3 * n], log);
                }
            }

            use crate::harness::log::*;

            fn case($n: u32, $bytes: &[u8], $log: &mut Log<'_>) $body

            #[test]
            fn agrees() {
                crate::harness::compare(|n, log| case(n, &crate::input::bytes(n)[..3 * n as usize], log), wrapped::run);
            }
        }
    )*};
}

crates! {
    fn adler2(n, bytes, log) {
        use core::hash::Hasher;
        log.see(adler2::adler32_slice(bytes));
        let mut sum = adler2::Adler32::from_checksum(noise(n, 0) as u32 % 65_521);
        sum.write(bytes);
        sum.write_u32(n);
        log.see(sum.finish());
    }

    fn fletcher(n, bytes, log) {
        log.see(fletcher::calc_fletcher16(bytes));
        log.see(fletcher::calc_fletcher64(&[noise(n, 0) as u32, noise(n, 1) as u32, n]));
        let mut sum = fletcher::Fletcher32::with_initial_values(n as u16, 7);
        sum.update(&[noise(n, 2) as u16, 9]);
        log.see(sum.value());
    }

    fn fnv(n, bytes, log) {
        use core::hash::{Hash, Hasher};
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(bytes);
        log.see(hasher.finish());
        let mut hasher = fnv::FnvHasher::with_key(noise(n, 0));
        (n, bytes).hash(&mut hasher);
        log.see(hasher.finish());
    }

    fn siphasher(n, bytes, log) {
        use siphasher::prelude::*;
        log.see(sip::SipHasher13::new_with_keys(noise(n, 0), noise(n, 1)).hash(bytes));
        let mut hasher = sip128::SipHasher24::new_with_key(&wide_noise(n, 2).to_le_bytes());
        hasher.write_u8(n as u8);
        hasher.write(bytes);
        log.see(hasher.finish128().as_u128());
    }

    fn sha1_smol(n, bytes, log) {
        let mut hash = sha1_smol::Sha1::new();
        for part in [&bytes[..n as usize], &bytes[n as usize..]] {
            hash.update(part);
        }
        log.see(hash.digest().bytes());
    }

    fn xxhash_rust(n, bytes, log) {
        use xxhash_rust::{const_xxh64, xxh32, xxh64};
        const NAME: u64 = const_xxh64::xxh64(b"worked out by the compiler", 1);
        log.see([NAME, xxh64::xxh64(bytes, noise(n, 0))]);
        let mut hasher = xxh32::Xxh32::new(n);
        for part in bytes.chunks(23) {
            hasher.update(part);
        }
        log.see([hasher.digest(), xxh32::xxh32(bytes, n)]);
    }

    fn oorandom(n, bytes, log) {
        let mut narrow = oorandom::Rand32::new(noise(n, 0));
        log.see((narrow.rand_i32(), narrow.rand_float()));
        log.see(narrow.rand_range(n..3_000_000_000));
        let mut wide = oorandom::Rand64::new(wide_noise(n, 1));
        log.see((wide.rand_u64(), wide.rand_float()));
        log.see(wide.rand_range(0..1 + bytes.len() as u64));
    }

    fn noise_perlin(n, bytes, log) {
        let (x, y) = (n as f32 * 0.37, bytes.len() as f32 * 1.91);
        log.see([noise_perlin::perlin_2d(x, y), noise_perlin::perlin_3d(y, x, x * y)]);
    }

    fn agb_fixnum(n, bytes, log) {
        use agb_fixnum::{Num, Vector2D};
        let a: Num<i32, 8> = Num::from_raw(n as i32 * 37 + 1);
        let b = Num::<i32, 8>::new(bytes.len() as i32) / 7 - 3;
        log.see([a * b, b / a, a.sqrt(), b.cos(), b.sin(), b.rem_euclid(a)].map(Num::to_raw));
        log.see(a.change_base::<i32, 12>().to_raw());
        let moved = Vector2D::new(a, b) * 2 + Vector2D::new(b, a);
        log.see((moved.magnitude().to_raw(), moved.floor().y));
    }

    fn ethnum(n, bytes, log) {
        use ethnum::{I256, U256};
        let a = U256::from_words(wide_noise(n, 0), wide_noise(n, 1));
        let b = U256::from_words(wide_noise(n, 2) >> (2 * n), wide_noise(n, 3) | 1);
        let signed = a.as_i256().wrapping_sub(I256::from(n)) >> bytes.len();
        for value in [a.wrapping_mul(b), a / b, a.rotate_left(4 * n) ^ b, signed.as_u256()] {
            log.see(value.into_words());
        }
        log.see((a.checked_add(b).is_some(), a.cmp(&b)));
        log.see(b.leading_zeros());
    }
}
