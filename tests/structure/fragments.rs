//! Each kind of fragment, in each place that a macro can stand. rustc expands a second copy of every case.

/// Like `cases!`, but the host's side is outside any `#[kernels]` module.
macro_rules! twins {
    ($module:ident { $($item:tt)* } $(fn $name:ident($n:ident, $log:ident) $body:block)*) => {
        mod $module {
            #[cudarun::kernels(uses(crate::harness::log))]
            mod ours {
                use crate::harness::log::*;

                $($item)*

                $(
                    pub mod $name {
                        use super::*;

                        pub fn case($n: u32, $log: &mut Log<'_>) $body
                    }

                    #[kernel]
                    pub fn $name(words: &mut [u64]) {
                        let n = thread::index();
                        $name::case(n as u32, &mut Log { words: &mut words[n * 256..][..256], len: 0 });
                    }
                )*
            }

            mod rustc_s {
                use crate::harness::log::*;

                $($item)*

                $(pub fn $name($n: u32, $log: &mut Log<'_>) $body)*
            }

            $(
                #[test]
                fn $name() {
                    crate::harness::compare(rustc_s::$name, ours::$name);
                    crate::harness::compare(ours::$name::case, ours::$name);
                }
            )*
        }
    };
}

pub(crate) use twins;

twins! {
    bodies {
        macro_rules! square { ($e:expr) => { $e * $e }; }
        macro_rules! plus_one { ($e:expr) => { $e + 1 }; }
        macro_rules! sum {
            () => { 0 };
            ($first:expr $(, $rest:expr)* $(,)?) => { $first + sum!($($rest),*) };
        }
        macro_rules! rows { ($($($cell:expr),+);+) => { [$(0 $(^ $cell)+),+] }; }
        macro_rules! kind {
            ($l:literal) => { 1 };
            ($i:ident) => { 2 };
            ($l:lifetime) => { 3 };
            (<$t:ty>) => { 5 };
            ({ $($s:tt)* }) => { 4 };
            ($e:expr) => { 6 };
            ($($t:tt)*) => { 7 };
        }
        macro_rules! as_expr { ($e:expr) => { kind!($e) }; }
        macro_rules! as_type { ($t:ty) => { kind!($t) }; }
        macro_rules! count { () => { 0 }; ($t:tt $($rest:tt)*) => { 1 + count!($($rest)*) }; }
        macro_rules! each { ($($s:stmt);*) => { $($s)* }; }
        macro_rules! small { () => { 0 | 2 | 5 }; }
        macro_rules! test { ($e:expr, $p:pat $(if $guard:expr)?) => { match $e { whole @ $p $(if $guard)? => whole, _ => 99 } }; }
        macro_rules! pair { ($t:ty) => { ($t, [$t; square!(1 + 1)]) }; }
        macro_rules! call { ($f:path, $t:ty, $p:pat_param => $b:block) => {{ let $p = $f(<$t>::default()); $b }}; }
        macro_rules! apply { ($a:ident $($op:tt $b:expr);*) => { $($a $op $b;)* }; }
        macro_rules! absolute { ($l:literal) => { $l.abs() }; }
        macro_rules! narrow { ($e:expr, $t:ty) => { $e as $t << 1 }; }
        macro_rules! sized { ($e:expr) => { size::<$e>() }; }
        macro_rules! inner_size { ($outer:ident<$t:ty> $($op:tt $e:expr)?) => { size_of::<$t>() $($op $e)? }; }
        macro_rules! leave { ($l:lifetime if $c:expr) => { if $c { break $l; } }; }

        type Same<T> = T;
        fn size<const N: usize>() -> usize { N }
        fn same<T>(value: T) -> T { value }
    }

    fn an_expression_stays_whole(n, log) {
        log.see(square!(n + 1));
        log.see(2 * plus_one!(n));
        log.see(plus_one!(n).pow(2));
        log.see(absolute!(-3i32));
        log.see(narrow!(n + 200, u8));
        log.see(sized!({ 2 + 3 }));
        assert!(plus_one!(n) > n, "{}", square!(n));
        log.see(matches!(plus_one!(n), small!() | 9 if square!(n) != 1));
    }

    fn repetitions_nest_and_recurse(n, log) {
        log.see(sum!(n, 2 * n, n << 3,));
        log.see(rows!(n, 1; 2; 3, n + 4, 5));
        log.see(count!(a <<= 'b ..= (c d) -1 "e"));
    }

    fn the_first_rule_that_matches_is_taken(n, log) {
        log.see([kind!(-1.5), kind!(n), kind!('a), kind!({ n }), kind!(<&[u8]>), kind!(n + 1), kind!(, ,), n]);
        log.see([as_expr!(7), as_expr!(n), as_type!(u8)]);
    }

    fn statements_patterns_and_types(n, log) {
        each!(let mut a = n; a += 1; let b: u32 = a * 2; log.see(b));
        apply!(a <<= 2; ^= b; -= 1);
        log.see(a);
        log.see((test!(n, 3 | 4), test!(n, 10..=20 if n != 12)));
        log.see(matches!(n, small!()));
        let both: pair!(u16) = (n as u16, [7; 4]);
        log.see(both);
        log.see([inner_size!(Option<Same<u16>>), inner_size!(Option<Same<Same<u64>>> >> 1)]);
        apply!(a >>= 1);
        log.see(a);
        log.see(call!(same<(u8, u8)>, (u8, u8), (x, y) => { x + y + 1 }));
        'outer: for i in 0..4 {
            for j in 0..4 {
                leave!('outer if i * 4 + j > n);
                log.see(j);
            }
        }
    }
}

twins! {
    items {
        macro_rules! record {
            ($(#[$attr:meta])* $vis:vis struct $name:ident { $($field_vis:vis $field:ident: $ty:ty = $value:expr),* $(,)? }) => {
                $(#[$attr])*
                $vis struct $name { $($field_vis $field: $ty),* }

                impl $name {
                    const FIELDS: usize = [$(one!($field)),*].len();
                    $(getter!($field: $ty);)*
                    fn new() -> Self { Self { $($field: $value),* } }
                }
            };
        }
        macro_rules! one { ($any:tt) => { 1u8 }; }
        macro_rules! getter { ($name:ident: $ty:ty) => { fn $name(&self) -> $ty { self.$name } }; }
        macro_rules! operators {
            ($($op:ident $method:ident $sign:tt),*) => {$(
                impl core::ops::$op for Mass {
                    type Output = Self;
                    fn $method(self, other: Self) -> Self { Self { grams: self.grams $sign other.grams, ..self } }
                }
            )*};
        }
        macro_rules! only_if { ($predicate:meta, $($item:item)*) => { $(#[cfg($predicate)] $item)* }; }
        macro_rules! required { ($name:ident) => { fn $name(self) -> u32; }; }
        macro_rules! widths { ($($t:ty)*) => { $(impl Width for $t { fn width(self) -> u32 { <$t>::BITS + <$t>::MAX.count_ones() } })* }; }
        macro_rules! define { ($name:ident = $factor:expr) => { macro_rules! $name { ($e:expr) => { $e * $factor }; } }; }

        record! {
            /// It has a comment.
            #[derive(Clone, Copy, PartialEq)]
            pub(crate) struct Mass { pub grams: u32 = 5, error: Option<u8> = Some(1), }
        }
        operators!(Add add +, Mul mul *);
        only_if!(target_pointer_width = "64", const WORD: u32 = 64; fn word() -> u32 { WORD });
        only_if!(not(target_pointer_width = "64"), const WORD: u32 = 32; fn word() -> u32 { WORD });
        trait Width { required!(width); }
        widths!(u8 i16);
        define!(triple = 1 + 2);
    }

    fn types_impls_and_members(n, log) {
        let mass = Mass { grams: n, ..Mass::new() };
        log.see(((mass + Mass::new()) * mass).grams());
        log.see((mass.error(), Mass::FIELDS));
        log.see(mass == Mass::new());
        log.see([1u8.width(), 1i16.width(), word(), triple!(n)]);
    }

    fn items_of_a_block(n, log) {
        record!(struct Local { count: u32 = 2 });
        define!(double = 2);
        log.see(double!(Local::new().count() + n) + Local::FIELDS as u32);
    }
}
