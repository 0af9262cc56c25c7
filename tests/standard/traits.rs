//! Hashing, borrowing, the ends of ranges, `ControlFlow` and hints.

tables! {
    mod hashing for "hash::Hasher" "hash::Hash" "hash::BuildHasher" {
        use core::hash::{BuildHasher, BuildHasherDefault, Hash, Hasher};

        /// Its result shows where each write began, and which of two methods it went through.
        #[derive(Clone, Copy, Default)]
        pub struct Trail(u64);

        impl Hasher for Trail {
            fn finish(&self) -> u64 {
                self.0
            }

            fn write(&mut self, bytes: &[u8]) {
                self.0 = bytes.iter().fold(self.0 ^ 0x55, |all, &byte| (all + byte as u64) * 0x100_0000_01b3);
            }

            fn write_u16(&mut self, value: u16) {
                self.0 = self.0.rotate_left(9) ^ value as u64;
            }
        }

        #[derive(Hash)]
        enum Shape<T> { Dot, Line(T, bool), Box { sides: [u16; 2] } }

        #[derive(Hash)]
        #[repr(u64)]
        enum Far { Near = 1, Away = u64::MAX - 1 }

        #[derive(Hash)]
        #[repr(i16)]
        enum Sign { Minus = -1, Plus = 1 }

        #[derive(Hash)]
        enum Lone { Only(u8) }

        #[derive(Hash)]
        struct Record<'a> { shape: Shape<i64>, tags: (Far, Sign, Lone), rest: Option<&'a [u32]> }

        fn record(n: u32, words: &[u32]) -> Record<'_> {
            let shape = match n % 3 { 0 => Shape::Dot, 1 => Shape::Line(-5, n > 9), _ => Shape::Box { sides: [n as u16, 2] } };
            let tags = if n % 2 == 0 { (Far::Near, Sign::Minus, Lone::Only(1)) } else { (Far::Away, Sign::Plus, Lone::Only(2)) };
            Record { shape, tags, rest: words.get(n as usize % 5..) }
        }
    }
    |n| mut trail = Trail(n as u64), state trail.0;
    {
        Is: trail => finish, ();
        Is: trail => write, (&digits(n, 0));
        Is: trail => write_u8 write_u16 write_u32 write_u64 write_u128 write_usize write_i8 write_i16 write_i32 write_i64
            write_i128 write_isize, (wide_noise(n, 0) as _);
        Is: record(n, &[n, 7, !n]) => hash, (&mut trail);
        Is: (n.cmp(&9), core::num::Wrapping(n), 1..n, Ok::<u8, ()>(3), [(); 2], [true, false]) => hash, (&mut &mut trail);
        Is: BuildHasherDefault::<Trail>::new() => hash_one, (digits(n, 0));
    }
    {
        hash_slice: i16::hash_slice(&[n as i16, -2], &mut trail);
        hash_slice: (u32::hash_slice(&const { [0x0102_0304, 5, 6] }[n as usize % 3..], &mut trail), u128::hash_slice(&[wide_noise(n, 0)], &mut trail));
        build_hasher: BuildHasherDefault::<Trail>::default().clone().build_hasher().finish();
    }

    mod borrowing for "convert::AsRef" "convert::AsMut" "borrow::Borrow" "borrow::BorrowMut" {
        use core::borrow::{Borrow, BorrowMut};

        fn total(bytes: impl AsRef<[u8]>) -> u8 { bytes.as_ref().iter().sum() }
        fn clear<T: AsMut<[u8]> + ?Sized>(bytes: &mut T) { bytes.as_mut()[1] = 0 }
        fn twice(value: impl Borrow<u32>) -> u32 { value.borrow() * 2 }
        fn bump(mut bytes: impl BorrowMut<[u8]>) { bytes.borrow_mut()[0] += 1 }
    }
    |n| mut all = digits(n, 0), state all;
    {}
    {
        : [total(all), total(&all), total(&all[2..]), total(&mut all), total(b"ab")];
        : { clear(&mut all); clear(&mut all[2..]) };
        : (twice(n), twice(&n), bump(&mut all[1..]));
    }

    mod bounds for "ops::Bound" "ops::RangeBounds" "ops::ControlFlow" {
        use core::ops::Bound::{self, Excluded, Included, Unbounded};
        use core::ops::{ControlFlow, RangeBounds};

        fn end<T>(bound: Bound<T>) -> Option<(T, bool)> {
            match bound { Included(it) => Some((it, true)), Excluded(it) => Some((it, false)), Unbounded => None }
        }

        fn ends(range: impl RangeBounds<u32>, item: u32) -> ([Option<(u32, bool)>; 2], bool) {
            ([end(range.start_bound().cloned()), end(range.end_bound().map(|it| it + 1))], range.contains(&item))
        }

        fn flow(n: u32) -> ControlFlow<u8, u32> {
            if n % 2 == 0 { ControlFlow::Break(n as u8) } else { ControlFlow::Continue(n) }
        }
    }
    |n| k = n % 5, state ();
    {
        Is: flow(n) => is_break is_continue break_value continue_value, ();
    }
    {
        : [ends(1..3, k), ends(1..=3, k), ends(2.., k), ends(..2, k), ends(..=2, k), ends(.., k)];
        : ends(&1..&n, k);
        : (|| { let first = flow(n)?; ControlFlow::Continue(first + flow(n / 2)?) })().continue_value();
        : ends((Excluded(1), Included(k)), 2);
        map_break map_continue: (flow(n).map_break(|x| x + 1).break_value(), flow(n).map_continue(|x| x + 1).continue_value());
        get: digits(n, 0).get((Excluded(k as usize), Included(3))).map(|part| part.len());
    }

    mod hints for "hint" {
        use core::hint;
    }
    |n| k = n % 5, state ();
    {}
    {
        black_box select_unpredictable: hint::select_unpredictable(k < 2, hint::black_box(n), 7);
        spin_loop cold_path assert_unchecked: (hint::spin_loop(), hint::cold_path(), hint::assert_unchecked(k < 5));
        unreachable_unchecked: if k < 5 { k } else { hint::unreachable_unchecked() };
    }
}
