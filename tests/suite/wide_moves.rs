//! A struct that is aligned to 16 bytes moves in one instruction, whatever its fields, and no move leaves its slice.

use cudarun::__private::{compiled_ptx, general};
use cudarun::prelude::*;
use cudarun::{Kernel, Result};

#[kernels]
mod wide {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Bytes(pub [u8; 16]);

    #[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Record {
        pub tag: i8,
        pub flags: u8,
        pub delta: i16,
        pub weight: f32,
        pub id: u64,
    }

    pub fn stirred(Bytes(bytes): Bytes) -> Bytes {
        Bytes(core::array::from_fn(|k| bytes[15 - k].wrapping_mul(3) ^ bytes[k] >> 1))
    }

    pub fn aged(it: Record) -> Record {
        Record {
            tag: it.tag >> 1,
            flags: !it.flags,
            delta: it.delta / 3 + i16::from(it.tag),
            weight: it.weight * 0.5,
            id: it.id.rotate_left(9),
        }
    }

    #[kernel]
    pub fn stir(x: &[Bytes], y: &mut [Bytes]) {
        y[thread::index()] = stirred(x[thread::index()]);
    }

    #[kernel]
    pub fn age(x: &mut [Record]) {
        x[thread::index()] = aged(x[thread::index()]);
    }

    /// Three words of four, of which the last row has no fourth.
    #[kernel]
    pub fn three_of_four(x: &[u32], y: &mut [u32]) {
        let at = thread::index() * 4;
        let (a, b, c) = (x[at], x[at + 1], x[at + 2]);
        (y[at], y[at + 1], y[at + 2]) = (c, a, b);
    }
}
use wide::*;

#[track_caller]
fn assert_one_load_and_one_store(name: &str) {
    let kernel = Kernel::named(&format!("wide::{name}")).unwrap();
    for ptx in [kernel, general(kernel)].map(compiled_ptx) {
        for word in ["ld.global", "st.global"] {
            let is_whole = |line: &&str| line.contains(word) && line.contains(".v4.");
            assert_eq!(ptx.lines().filter(is_whole).count(), 1, "{ptx}");
        }
    }
}

#[test]
fn sixteen_bytes_move_at_once() -> Result<()> {
    assert_one_load_and_one_store("stir");
    let gpu = Gpu::auto()?;
    let x = [0, 1, 2].map(|row| Bytes(std::array::from_fn(|k| (row * 77 + k * 19) as u8)));
    let mut y = gpu.upload(&x)?;
    stir(gpu.grid(1, 2), &gpu.upload(&x)?.slice(1..), &mut y)?;
    assert_eq!(y.to_vec()?, [stirred(x[1]), stirred(x[2]), x[2]]);
    Ok(())
}

#[test]
fn fields_of_every_width_move_at_once() -> Result<()> {
    assert_one_load_and_one_store("age");
    let gpu = Gpu::auto()?;
    let records = [
        Record { tag: -128, flags: 0x81, delta: -30_000, weight: -3.0, id: 0xfedc_ba98_7654_3210 },
        Record { tag: 127, flags: 0, delta: 30_000, weight: 1e30, id: 1 },
    ];
    let mut x = gpu.upload(&records)?;
    age(gpu.grid(1, 2), &mut x)?;
    assert_eq!(x.to_vec()?, records.map(aged));
    Ok(())
}

#[test]
fn a_wide_move_stays_inside_its_slice_and_writes_nothing_else() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (x, mut y) = (gpu.upload(&[1, 2, 3, 4, 5, 6, 7])?, gpu.filled(7, 9)?);
    three_of_four(gpu.grid(1, 2), &x, &mut y)?;
    assert_eq!(y.to_vec()?, [3, 1, 2, 9, 7, 5, 6]);
    Ok(())
}
