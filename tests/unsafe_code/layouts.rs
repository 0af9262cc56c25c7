//! Sizes and offsets, of the types whose layout Rust promises and of those that rustc confirms.

#![allow(dead_code)]

cases! {
    layouts {
        use core::mem::{self, MaybeUninit, offset_of};
        use core::ptr::NonNull;

        pub struct Loose {
            pub a: u8,
            pub b: u64,
            pub c: u16,
        }

        #[derive(Clone, Copy)]
        pub struct Point {
            pub x: f32,
            pub y: f32,
        }

        #[repr(C)]
        pub struct Nested {
            pub flag: bool,
            pub points: [Point; 2],
            pub pair: (u64, u64),
            pub next: *const Nested,
        }

        pub enum Tree {
            Leaf,
            Small(u8),
            Large(u32, u16),
        }

        pub enum Wide {
            Low = -1,
            High = 1000,
        }

        #[repr(C)]
        pub enum Tagged {
            Byte(u8),
            Float(f64),
        }

        pub const ROOM: usize = size_of::<Loose>();

        pub fn both<T>() -> (usize, usize) {
            (size_of::<T>(), align_of::<T>())
        }
    }

    fn sizes(n, log) {
        log.see([both::<Loose>(), both::<Nested>(), both::<(u8, u32, u8)>(), both::<[Loose; 3]>(), both::<()>()]);
        log.see([both::<Tree>(), both::<Wide>(), both::<Tagged>(), both::<core::cmp::Ordering>()]);
        log.see([both::<Option<u32>>(), both::<Option<&u8>>(), both::<Option<Option<bool>>>(), both::<Option<Tree>>()]);
        log.see([both::<&[u8]>(), both::<Option<NonNull<u8>>>(), both::<Option<MaybeUninit<&u8>>>()]);
        log.see([both::<Result<u16, u8>>(), both::<core::ops::Range<u16>>()]);
        let all = [n as u16; 9];
        log.see((size_of_val(&all[..n as usize % 9]), mem::align_of_val(&all[1..])));
        log.see(([0u8; ROOM].len(), mem::size_of_val(&(n, 1u8))));
    }

    fn offsets(n, log) {
        log.see([offset_of!(Nested, points), mem::offset_of!(Nested, pair.1), core::mem::offset_of!(Point, y)]);
        let point = Point { x: n as f32, y: 2.0 };
        log.see(unsafe { mem::transmute::<Point, [u32; 2]>(point) });
    }
}
