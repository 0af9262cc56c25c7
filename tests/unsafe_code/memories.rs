//! Buffers, shared memory and arguments, as other types.

use cudarun::prelude::*;

#[kernels]
mod kernels {
    use core::ptr;

    #[derive(Clone, Copy, Debug, PartialEq, cudarun::DeviceCopy)]
    #[repr(C, packed)]
    pub struct Rule {
        pub shift: u8,
        pub factor: u32,
        pub bias: i16,
        pub scale: f64,
    }

    #[derive(Clone, Copy, cudarun::DeviceCopy)]
    #[repr(C)]
    pub union Bits {
        pub float: f32,
        pub bytes: [u8; 4],
    }

    pub fn combined(mut it: Rule, with: Rule) -> Rule {
        it.factor = (it.factor >> with.shift).wrapping_mul(with.factor);
        Rule { bias: it.bias - with.bias, scale: it.scale * with.scale, ..it }
    }

    #[kernel]
    pub fn combine(first: u8, with: Rule, rules: &mut [Rule]) {
        for (_, it) in grid::each(rules) {
            *it = combined(*it, with);
            it.shift += first;
        }
    }

    #[kernel(block = 32)]
    pub fn flip(mask: Bits, all: &mut [Bits]) {
        let mut it = warp::shuffle_xor(all[thread::index()], 1);
        unsafe { it.bytes[3] ^= mask.bytes[3] };
        all[thread::index()] = it;
    }

    /// Each access is of another type than the last one to the same bytes, and in a loop that could keep them.
    pub fn mix(x: &[u8], y: &mut [u32], rounds: usize) {
        let words = y.as_mut_ptr();
        for round in 0..rounds {
            unsafe {
                *words = (*words).wrapping_mul(3);
                *words.cast::<u8>().add(1) ^= x[round];
                let halves = words.cast::<u16>();
                *halves.add(2) = (*halves.add(3)).wrapping_add(*halves);
                *words.add(1) ^= x.as_ptr().add(round).cast::<u32>().read_unaligned();
                words.byte_add(9).write_unaligned(*words.add(1));
                *words.add(3) = (*words.add(3)).wrapping_add(*words.add(2));
            }
        }
    }

    #[kernel]
    pub fn mixing(x: &[u8], y: &mut [u32], rounds: usize) {
        mix(x, &mut y[4 * thread::index()..][..4], rounds);
    }

    #[kernel(block = 32)]
    pub fn through_shared(x: &[u32], y: &mut [u8]) {
        let (room, me) = (shared::<[u32; 33]>(), thread::index());
        unsafe { ptr::copy_nonoverlapping(&x[me], room.as_mut_ptr().add(me), 1) };
        block::sync();
        let start = room.as_ptr().cast::<u8>();
        let own = (start as usize + 4 * me + 3) as *const u16;
        let at = unsafe { own.byte_offset_from(start) } as usize;
        y[2 * me..][..2]
            .copy_from_slice(&(unsafe { own.read_unaligned() } + at as u16).to_le_bytes());
    }

    /// A plain load would be taken out of the loop.
    #[kernel(block = 64)]
    pub fn hand_over(flag: &mut [u16], out: &mut [u16]) {
        let flag = flag.as_mut_ptr();
        match thread::index() {
            32 => unsafe { flag.write_volatile(5) },
            0 => loop {
                if let seen @ 1.. = unsafe { flag.read_volatile() } {
                    out[0] = seen;
                    break;
                }
            },
            _ => {}
        }
    }
}

use kernels::{Bits, Rule};

#[test]
fn packed_structs_are_elements_and_arguments() -> cudarun::Result<()> {
    let gpu = Gpu::auto()?;
    let rule = |n: u8| Rule {
        shift: n,
        factor: 70_001 * n as u32,
        bias: -(n as i16),
        scale: 0.1 * n as f64,
    };
    let all: Vec<_> = (0..20).map(rule).collect();
    let mut buffer = gpu.upload(&all)?;
    kernels::combine(gpu.fitted(), 2, rule(3), &mut buffer)?;
    let each = all.iter().map(|&it| Rule { shift: it.shift + 2, ..kernels::combined(it, rule(3)) });
    assert_eq!(buffer.to_vec()?, each.collect::<Vec<_>>());
    crate::assert_in_registers("kernels::combine");
    Ok(())
}

#[test]
fn unions_are_elements_and_arguments() -> cudarun::Result<()> {
    let gpu = Gpu::auto()?;
    let mut buffer = gpu.upload(&(0..32).map(|n| Bits { float: n as f32 }).collect::<Vec<_>>())?;
    kernels::flip(gpu.over(32), Bits { float: -0.0 }, &mut buffer)?;
    for (n, it) in buffer.to_vec()?.into_iter().enumerate() {
        assert_eq!(unsafe { it.float }.to_bits(), (-((n ^ 1) as f32)).to_bits());
    }
    crate::assert_in_registers("kernels::flip");
    Ok(())
}

#[test]
fn a_store_of_one_type_changes_a_load_of_another() -> cudarun::Result<()> {
    let gpu = Gpu::auto()?;
    let x: Vec<u8> = (0..40u8).map(|it| it.wrapping_mul(73)).collect();
    // The slices start at every alignment.
    for start in 0..4 {
        let mut y: Vec<u32> = (1..20u32).map(|it| it.wrapping_mul(0x9e37_79b9)).collect();
        let (on_device, mut buffer) = (gpu.upload(&x)?, gpu.upload(&y)?);
        kernels::mixing(
            gpu.grid(1, 4),
            &on_device.slice(start..),
            &mut buffer.slice_mut(start..),
            21,
        )?;
        y[start..].chunks_exact_mut(4).for_each(|part| kernels::mix(&x[start..], part, 21));
        assert_eq!(buffer.to_vec()?, y);
    }
    Ok(())
}

#[test]
fn shared_memory_has_addresses() -> cudarun::Result<()> {
    let gpu = Gpu::auto()?;
    let x: Vec<u32> = (0..32).map(|it| 0x0102_0304 * it).collect();
    let mut y = gpu.zeros(64)?;
    kernels::through_shared(gpu.over(32), &gpu.upload(&x)?, &mut y)?;
    let bytes: Vec<u8> = x.iter().chain(&[0]).flat_map(|it| it.to_le_bytes()).collect();
    let each =
        (3..128).step_by(4).map(|at| u16::from_le_bytes([bytes[at], bytes[at + 1]]) + at as u16);
    assert_eq!(y.to_vec()?, each.flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    Ok(())
}

#[test]
fn a_volatile_load_sees_another_thread_s_store() -> cudarun::Result<()> {
    let gpu = Gpu::auto()?;
    let mut out = gpu.zeros(1)?;
    kernels::hand_over(gpu.over(64), &mut gpu.zeros(1)?, &mut out)?;
    assert_eq!(out.to_vec()?, [5]);
    Ok(())
}
