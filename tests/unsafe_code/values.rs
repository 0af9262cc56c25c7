//! `transmute`, unions, packed structs and the wrappers of `mem`.

cases! {
    values {
        use core::cell::UnsafeCell;
        use core::mem::{self, ManuallyDrop, MaybeUninit, transmute};

        #[derive(Clone, Copy)]
        #[repr(C)]
        pub union Word {
            pub float: f32,
            pub bits: u32,
            pub halves: [i16; 2],
            pub bytes: [u8; 4],
        }

        pub union Either {
            pub wide: u64,
            pub pair: ManuallyDrop<[f32; 2]>,
            pub flag: bool,
        }

        #[derive(Clone, Copy)]
        #[repr(C)]
        pub union Block {
            pub words: [u32; 80],
            pub bytes: [u8; 320],
        }

        #[derive(Clone, Copy, PartialEq, PartialOrd, Default)]
        #[repr(C, packed)]
        pub struct Record {
            pub tag: u8,
            pub size: u32,
            pub scale: f64,
            pub rest: [i16; 3],
        }

        #[derive(Clone, Copy)]
        #[repr(C, packed(2))]
        pub struct Outer {
            pub first: u8,
            pub wide: u64,
            pub inner: (u32, u32),
            pub many: [u32; 70],
        }

        #[derive(Clone, Copy, PartialEq)]
        #[repr(u8)]
        pub enum Colour {
            Red = 1,
            Green = 2,
            Blue = 200,
        }

        pub enum Shape {
            Dot,
            Line(u32),
        }

        pub const BYTES: [u8; 8] = unsafe { transmute(-2.5f64) };
        pub const PATCHED: u32 = unsafe {
            let mut word = Word { float: 1.0 };
            word.bytes[1] = 7;
            word.bits
        };
        pub const WORDS: [Word; 3] = [Word { bits: 5 }, Word { float: 2.0 }, Word { halves: [-1, 3] }];

        pub fn record(n: u32) -> Record {
            Record { tag: n as u8, size: noise(n, 0) as u32, scale: n as f64 / 3.0, rest: [-1, n as i16, 3] }
        }

        pub struct Stack<T, const N: usize> {
            items: [MaybeUninit<T>; N],
            len: usize,
        }

        impl<T, const N: usize> Stack<T, N> {
            const EMPTY: MaybeUninit<T> = MaybeUninit::uninit();

            pub const fn new() -> Self {
                Self { items: [Self::EMPTY; N], len: 0 }
            }

            pub fn insert(&mut self, index: usize, value: T) {
                assert!(index <= self.len && self.len < N);
                unsafe {
                    let at = self.items.as_mut_ptr().add(index) as *mut T;
                    at.copy_to(at.add(1), self.len - index);
                    at.write(value);
                }
                self.len += 1;
            }

            pub fn as_slice(&self) -> &[T] {
                unsafe { core::slice::from_raw_parts(self.items.as_ptr().cast(), self.len) }
            }
        }

        pub fn bump(cell: &UnsafeCell<u32>) {
            unsafe { *cell.get() += 3 };
        }
    }

    fn transmutes(n, log) {
        let bits = noise(n, 0);
        unsafe {
            log.see(transmute::<u64, [i8; 8]>(bits));
            log.see(transmute::<[u16; 4], f64>([n as u16, 1, 2, 0x4000]));
            log.see(transmute::<u128, [u32; 4]>(wide_noise(n, 1)));
            log.see(transmute::<[f32; 2], i64>([n as f32, -1.0]));
            log.see(transmute::<u8, bool>(n as u8 & 1));
            log.see(transmute::<u8, Colour>(if n < 9 { 200 } else { 1 + (n as u8 & 1) }) == Colour::Blue);
            log.see(transmute::<[Colour; 2], u16>([Colour::Red, if n < 7 { Colour::Blue } else { Colour::Green }]));
            log.see(*transmute::<&u64, &[u16; 4]>(&bits));
            log.see(mem::transmute_copy::<[u8; 6], u32>(&[1, n as u8, 3, 4, 5, 6]));
            log.see(transmute::<Record, [u8; 19]>(record(n)));
        }
        log.see((BYTES, PATCHED));
    }

    fn large_transmutes(n, log) {
        let words: [u32; 70] = core::array::from_fn(|index| noise(n, index as u64) as u32);
        let bytes: [u8; 280] = unsafe { transmute(words) };
        log.see(&bytes[n as usize..][..9]);
        let wide: [u64; 35] = unsafe { transmute(bytes) };
        log.see(wide);
    }

    fn unions(n, log) {
        let mut word = Word { float: n as f32 * -1.5 };
        let copy = word;
        unsafe {
            log.see((copy.bits, copy.halves));
            word.bytes[2] = 9;
            word.halves[0] -= 5;
            log.see(word.bytes[n as usize % 4]);
            for round in 0..n % 5 {
                word.bits = word.bits.rotate_left(5);
                word.bytes[0] ^= round as u8;
            }
            match word {
                Word { bytes: [0..128, ..] } => log.see(word.float),
                Word { bits } => log.see(bits),
            }
            let mut either = Either { wide: noise(n, 1) };
            (*either.pair)[1] = 0.25;
            either.flag = n > 5;
            log.see(either.wide);
            let mut both = move || {
                word.bytes[3] += 1;
                word.bits
            };
            log.see((both(), both()));
            log.see(WORDS[n as usize % 3].halves);
        }
    }

    fn large_unions(n, log) {
        let mut block = Block { words: [n; 80] };
        unsafe { block.bytes[n as usize * 5] = 0xee };
        let copy = block;
        log.see(unsafe { copy.words });
    }

    fn packed(n, log) {
        let mut it = record(n);
        it.size ^= 0x0f0f;
        it.scale *= 3.0;
        it.rest[1] += 7;
        let Record { tag, size, rest: [_, rest @ ..], .. } = it;
        log.see(((tag, size), (it.scale, rest)));
        log.see((it == record(n), it < record(n)));
        log.see(it.clone() != Record::default());
        let mut grow = || it.size += 1;
        grow();
        unsafe {
            let field = &raw mut it.scale;
            field.write_unaligned(field.read_unaligned() + 1.0);
        }
        log.see((it.size, it.scale));
    }

    fn packed_in_memory(n, log) {
        let mut all = [record(n), record(n + 1), record(n + 2), record(3), record(4), record(5)];
        all[n as usize % 6].rest[n as usize % 3] = -77;
        all.swap(0, n as usize % 5);
        all[n as usize % 4].size += 1;
        for it in &all {
            log.see(((it.size, it.scale), it.rest));
        }
        let mut outer = Outer { first: 1, wide: noise(n, 2), inner: (n, 4), many: [n; 70] };
        outer.many[n as usize] = outer.inner.1 + outer.wide as u32;
        let (copy, many) = (outer, outer.many);
        log.see(((copy.first, copy.inner), many));
    }

    fn uninitialised(n, log) {
        let mut slot = MaybeUninit::<(u8, u64)>::uninit();
        slot.write((1, 2)).1 += n as u64;
        log.see(unsafe { slot.assume_init() });
        let mut all = [const { MaybeUninit::<u32>::uninit() }; 70];
        for (index, it) in all.iter_mut().enumerate() {
            it.write(index as u32 * n);
        }
        log.see(unsafe { transmute::<_, [u32; 70]>(all) });
        let mut pair = MaybeUninit::<[u16; 2]>::zeroed();
        unsafe {
            pair.as_mut_ptr().cast::<u8>().add(2).write(n as u8);
            log.see(pair.assume_init_ref());
            let (number, pointer): ((u8, f64), *const u8) = mem::zeroed();
            log.see((number, pointer.is_null()));
            log.see(mem::zeroed::<[Option<&u32>; 2]>());
        }
    }

    fn partly_initialised(n, log) {
        let mut all: [MaybeUninit<u64>; 90] = unsafe { MaybeUninit::uninit().assume_init() };
        let mut pairs = [MaybeUninit::<[u16; 2]>::uninit(); 70];
        for index in 0..=n as usize {
            all[index] = MaybeUninit::new(noise(n, index as u64));
            pairs[index].write([index as u16, 3]);
        }
        let (moved, at) = (all, n as usize / 2);
        log.see(unsafe { (moved[at].assume_init(), pairs[at].assume_init()) });
    }

    fn a_stack_of_any_type(n, log) {
        let mut stack = Stack::<(u8, Option<u32>), 9>::new();
        for round in 0..n % 10 {
            stack.insert((n % (round + 1)) as usize, (round as u8, n.checked_sub(9 * round)));
        }
        log.see(stack.as_slice());
    }

    fn characters(n, log) {
        let text = ["héllo", "kernel"][n as usize % 2];
        log.see((unsafe { *text.as_ptr().add(2) }, size_of_val(text)));
        log.see(unsafe { transmute::<&str, &[u8]>(text) });
        log.see((unsafe { transmute::<char, u32>('é') }, size_of::<Option<char>>()));
    }

    fn wrappers(n, log) {
        let mut kept = ManuallyDrop::new([n, 2]);
        kept[1] += kept.len() as u32;
        log.see(ManuallyDrop::into_inner(kept));
        let cells = (UnsafeCell::new(n), 1);
        bump(&cells.0);
        (|| bump(&cells.0))();
        log.see(cells.0.into_inner() + cells.1);
        let shape = if n % 3 == 0 { Shape::Dot } else { Shape::Line(n) };
        log.see(mem::discriminant(&shape) == mem::discriminant(&Shape::Line(0)));
        if let Shape::Line(len) = shape {
            log.see(len);
        }
    }
}

#[cudarun::kernel]
fn scratch(x: &mut [u32]) {
    use core::mem::MaybeUninit;
    let mut all: [MaybeUninit<u32>; 100] = unsafe { MaybeUninit::uninit().assume_init() };
    const EMPTY: MaybeUninit<u32> = MaybeUninit::uninit();
    let mut more = [EMPTY; 100];
    all[x[0] as usize].write(1);
    more[x[1] as usize].write(2);
    x[0] = unsafe { all[x[2] as usize].assume_init() + more[x[3] as usize].assume_init() };
}

#[test]
fn what_is_uninitialised_is_neither_filled_nor_copied() {
    let ptx = crate::ptx("values::scratch");
    let count = |text| ptx.matches(text).count();
    assert_eq!([count("\t.local"), count("st.local"), count("ld.local")], [2; 3], "{ptx}");
}

#[test]
fn small_values_stay_in_registers() {
    for name in ["transmutes", "unions", "packed", "wrappers"] {
        crate::assert_in_registers(&format!("values::{name}"));
    }
}
