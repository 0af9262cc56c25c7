//! Runs a case on both sides.

use cudarun::prelude::*;

pub const THREADS: usize = 64;
pub const ROOM: usize = 256;

#[kernels]
pub mod log {
    /// What a case has seen, in order.
    pub struct Log<'a> {
        pub words: &'a mut [u64],
        pub len: usize,
    }

    pub trait Seen {
        fn show(self, log: &mut Log<'_>);
    }

    impl Log<'_> {
        pub fn see(&mut self, value: impl Seen) {
            value.show(self);
        }

        pub fn word(&mut self, word: u64) {
            self.words[self.len] = word;
            self.len += 1;
        }

        pub fn all<T: Seen>(&mut self, items: impl IntoIterator<Item = T>) {
            for item in items {
                self.see(item);
            }
            self.word(0xe0d);
        }
    }

    // Each type leaves its own mark, so that a wrongly inferred one shows.
    impl Seen for bool {
        fn show(self, log: &mut Log<'_>) {
            log.word(self as u64 ^ 1 << 56);
        }
    }

    impl Seen for u8 {
        fn show(self, log: &mut Log<'_>) {
            log.word(self as u64 ^ 2 << 56);
        }
    }

    impl Seen for u16 {
        fn show(self, log: &mut Log<'_>) {
            log.word(self as u64 ^ 3 << 56);
        }
    }

    impl Seen for u32 {
        fn show(self, log: &mut Log<'_>) {
            log.word(self as u64 ^ 4 << 56);
        }
    }

    impl Seen for u64 {
        fn show(self, log: &mut Log<'_>) {
            log.word(self as u64 ^ 5 << 56);
        }
    }

    impl Seen for usize {
        fn show(self, log: &mut Log<'_>) {
            log.word(self as u64 ^ 6 << 56);
        }
    }

    impl Seen for i8 {
        fn show(self, log: &mut Log<'_>) {
            log.word(self as u64 ^ 7 << 56);
        }
    }

    impl Seen for i16 {
        fn show(self, log: &mut Log<'_>) {
            log.word(self as u64 ^ 8 << 56);
        }
    }

    impl Seen for i32 {
        fn show(self, log: &mut Log<'_>) {
            log.word(self as u64 ^ 9 << 56);
        }
    }

    impl Seen for i64 {
        fn show(self, log: &mut Log<'_>) {
            log.word(self as u64 ^ 10 << 56);
        }
    }

    impl Seen for isize {
        fn show(self, log: &mut Log<'_>) {
            log.word(self as u64 ^ 11 << 56);
        }
    }

    impl Seen for u128 {
        fn show(self, log: &mut Log<'_>) {
            log.word(self as u64);
            log.word((self >> 64) as u64 ^ 12 << 56);
        }
    }

    impl Seen for i128 {
        fn show(self, log: &mut Log<'_>) {
            log.see(self as u128 ^ 1 << 120);
        }
    }

    impl Seen for f32 {
        fn show(self, log: &mut Log<'_>) {
            log.word(if self.is_nan() { 1 << 32 } else { self.to_bits().into() });
        }
    }

    impl Seen for f64 {
        fn show(self, log: &mut Log<'_>) {
            log.word(if self.is_nan() { 2 << 32 } else { self.to_bits() });
        }
    }

    impl<T: Seen + Copy> Seen for &T {
        fn show(self, log: &mut Log<'_>) {
            log.see(*self);
        }
    }

    impl<T: Seen + Copy> Seen for &[T] {
        fn show(self, log: &mut Log<'_>) {
            log.all(self);
        }
    }

    impl<T: Seen, const N: usize> Seen for [T; N] {
        fn show(self, log: &mut Log<'_>) {
            log.all(self);
        }
    }

    impl<T: Seen> Seen for Option<T> {
        fn show(self, log: &mut Log<'_>) {
            log.see(self.is_some());
            if let Some(value) = self {
                log.see(value);
            }
        }
    }

    impl<A: Seen, B: Seen> Seen for (A, B) {
        fn show(self, log: &mut Log<'_>) {
            log.see(self.0);
            log.see(self.1);
        }
    }

    impl Seen for core::cmp::Ordering {
        fn show(self, log: &mut Log<'_>) {
            log.see(self as i8);
        }
    }

    /// A number that looks random, or is on an edge, for each `n` and `salt`.
    pub fn noise(n: u32, salt: u64) -> u64 {
        let mut bits = (n as u64 + salt * 64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        bits = (bits ^ bits >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        match (n >> (3 * salt % 6)) % 8 {
            0 => (bits >> 62).wrapping_sub(2),
            1 => (1u64 << ((8 << (bits >> 62)) - 1)).wrapping_sub(bits >> 61 & 1),
            2 => bits >> 58,
            _ => bits ^ bits >> 32,
        }
    }

    /// The same in the low word, under a high one of the same kind.
    pub fn wide_noise(n: u32, salt: u64) -> u128 {
        (noise(n, salt + 6) as u128) << 64 | noise(n, salt) as u128
    }
}

pub fn compare(
    host: fn(u32, &mut log::Log<'_>),
    device: fn(Launch<'_>, &mut Slice<u64>) -> cudarun::Result<()>,
) {
    let gpu = Gpu::auto().unwrap();
    let mut buffer = gpu.zeros::<u64>(THREADS * ROOM).unwrap();
    device(gpu.grid(2, THREADS / 2), &mut buffer).unwrap();
    for (n, found) in buffer.to_vec().unwrap().chunks(ROOM).enumerate() {
        let mut log = log::Log { words: &mut [0; ROOM], len: 0 };
        host(n as u32, &mut log);
        assert!(log.len > 0, "the case saw nothing");
        if let Some(at) = (0..ROOM).find(|&at| found[at] != log.words[at]) {
            panic!(
                "with n = {n}, word {at} is {:#x} on the device and {:#x} on the host",
                found[at], log.words[at]
            );
        }
    }
}

/// A module with some `items`, and a test for each case.
macro_rules! cases {
    ($module:ident { $($item:item)* } $(fn $name:ident($n:ident, $log:ident) $body:block)*) => {
        #[cudarun::kernels(uses(crate::harness::log))]
        mod $module {
            use crate::harness::log::*;

            $($item)*

            $(
                pub mod $name {
                    use super::*;

                    pub fn case($n: u32, $log: &mut Log<'_>) $body

                    #[test]
                    fn agrees() {
                        crate::harness::compare(case, super::$name);
                    }
                }

                #[kernel]
                fn $name(words: &mut [u64]) {
                    let n = thread::index();
                    $name::case(n as u32, &mut Log { words: &mut words[n * 256..][..256], len: 0 });
                }
            )*
        }
    };
}
