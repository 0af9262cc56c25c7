//! A table is one kernel, and each of its rows shows what some members give.

use cudarun::prelude::*;

use crate::harness::THREADS;
use crate::harness::log::Log;

pub struct Table {
    /// The pages of the documentation that have its members: `u8`, `option::Option`, or a module's name.
    pub owners: &'static [&'static str],
    /// The members that each row is about, and its code.
    pub rows: &'static [(&'static [&'static str], &'static str)],
    /// How far apart the two sides' words may be.
    pub ulps: u64,
    pub host: fn(u32, &mut Log<'_>),
    pub device: fn(Launch<'_>, &mut Slice<u64>) -> cudarun::Result<()>,
}

impl Table {
    pub fn compare(&self) {
        let gpu = Gpu::auto().unwrap();
        let mut buffer = gpu.zeros::<u64>(THREADS * seen::WORDS).unwrap();
        (self.device)(gpu.grid(2, THREADS / 2), &mut buffer).unwrap();
        for (n, found) in buffer.to_vec().unwrap().chunks(seen::WORDS).enumerate() {
            let mut log = Log { words: &mut [0; seen::WORDS], len: 0 };
            (self.host)(n as u32, &mut log);
            let is_end = |word: &u64| *word == seen::END_OF_ROW;
            let (mut found, mut expected) = (found.split(is_end), log.words.split(is_end));
            for (_, code) in self.rows {
                let (found, expected) = (found.next().unwrap(), expected.next().unwrap());
                let agree = found.iter().zip(expected).all(|(a, b)| a.abs_diff(*b) <= self.ulps);
                assert!(
                    agree && found.len() == expected.len(),
                    "with n = {n}, `{code}` gives {found:x?} on the device and {expected:x?} on the host"
                );
            }
        }
    }
}

#[kernels(uses(crate::harness::log))]
pub mod seen {
    use core::cell::Cell;
    use core::num::{Saturating, Wrapping};

    use crate::harness::log::*;

    pub const WORDS: usize = 1024;
    pub const END_OF_ROW: u64 = 0xe0f0_e0f0_e0f0_e0f0;

    /// Shows an iterator's bounds and items.
    pub struct Forwards<I>(pub I);

    /// The same, with items from each end in turn.
    pub struct BothEnds<I>(pub I);

    impl<T: Seen, I: Iterator<Item = T>> Seen for Forwards<I> {
        fn show(self, log: &mut Log<'_>) {
            log.see(self.0.size_hint());
            log.all(self.0);
        }
    }

    impl<T: Seen, I: DoubleEndedIterator<Item = T>> Seen for BothEnds<I> {
        fn show(mut self, log: &mut Log<'_>) {
            log.see(self.0.size_hint());
            let mut is_front = true;
            while let Some(item) = if is_front { self.0.next() } else { self.0.next_back() } {
                log.see(item);
                is_front = !is_front;
            }
        }
    }

    impl Seen for () {
        fn show(self, log: &mut Log<'_>) {
            log.word(0);
        }
    }

    impl<A: Seen, B: Seen, C: Seen> Seen for (A, B, C) {
        fn show(self, log: &mut Log<'_>) {
            log.see((self.0, (self.1, self.2)));
        }
    }

    impl<T: Seen + Copy> Seen for &mut T {
        fn show(self, log: &mut Log<'_>) {
            log.see(*self);
        }
    }

    impl<T: Seen + Copy> Seen for &mut [T] {
        fn show(self, log: &mut Log<'_>) {
            log.see(&*self);
        }
    }

    impl<T: Seen, E: Seen> Seen for Result<T, E> {
        fn show(self, log: &mut Log<'_>) {
            match self {
                Ok(value) => log.see((true, value)),
                Err(error) => log.see((false, error)),
            }
        }
    }

    impl<T: Seen> Seen for Wrapping<T> {
        fn show(self, log: &mut Log<'_>) {
            log.see(self.0);
        }
    }

    impl<T: Seen> Seen for Saturating<T> {
        fn show(self, log: &mut Log<'_>) {
            log.see(self.0);
        }
    }

    pub struct Counted<'a>(&'a Cell<u32>);

    impl Drop for Counted<'_> {
        fn drop(&mut self) {
            self.0.set(self.0.get() + 1);
        }
    }

    /// How often `work` drops the value that it is given.
    pub fn drops(work: impl FnOnce(Counted<'_>)) -> u32 {
        let count = Cell::new(0);
        work(Counted(&count));
        count.get()
    }

    /// Six small numbers, of which some are equal.
    pub fn digits(n: u32, salt: u64) -> [u8; 6] {
        let bits = (n as u64 + salt * 64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        core::array::from_fn(|at| (bits >> (61 - 3 * at)) as u8 % 8)
    }
}

/// Each table has items, the statements that make its inputs, and two kinds of row:
///
/// - `Wrap: receiver => first second, (arguments);` shows `Wrap(receiver.first(arguments))`, and so on;
/// - `first second: expression;` shows an expression that uses those members, or only operators and traits.
///
/// Each row makes its inputs anew. After it, the table shows the `state`.
macro_rules! tables {
    ($(
        mod $table:ident for $($owner:literal)* $(within $ulps:literal ulps)? { $($item:item)* }
        |$n:ident| $inputs:pat = $make:expr, state $state:expr;
        { $($wrap:ident: $receiver:expr => $($method:ident)+, $arguments:tt;)* }
        { $($($member:ident)*: $value:expr;)* }
    )*) => {
        pub const TABLES: &[$crate::table::Table] = &[$($table::TABLE),*];

        $(mod $table {
            pub const TABLE: $crate::table::Table = $crate::table::Table {
                owners: &[$($owner),*],
                rows: &[
                    $($((&[stringify!($method)], concat!(stringify!($receiver), ".", stringify!($method), stringify!($arguments))),)+)*
                    $((&[$(stringify!($member)),*], stringify!($value)),)*
                ],
                ulps: 0 $(+ $ulps)?,
                host: kernels::rows,
                device: kernels::run,
            };

            #[test]
            fn agrees() {
                TABLE.compare();
            }

            #[cudarun::kernels(uses(crate::harness::log, crate::table::seen))]
            #[allow(unused, const_item_mutation)]
            mod kernels {
                use core::convert::identity as Is;

                use crate::harness::log::*;
                use crate::table::seen::*;

                $($item)*

                pub fn rows($n: u32, log: &mut Log<'_>) {
                    let inputs = $make;
                    $($({
                        let $inputs = inputs;
                        unsafe { log.see($wrap($receiver.$method $arguments)) };
                        log.see($state);
                        log.word(END_OF_ROW);
                    })+)*
                    $({
                        let $inputs = inputs;
                        unsafe { log.see($value) };
                        log.see($state);
                        log.word(END_OF_ROW);
                    })*
                }

                #[kernel]
                pub fn run(words: &mut [u64]) {
                    let n = thread::index();
                    rows(n as u32, &mut Log { words: &mut words[n * WORDS..][..WORDS], len: 0 });
                }
            }
        })*
    };
}
