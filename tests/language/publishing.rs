//! Data that one thread publishes with `grid::fence` and a flag arrives whole, with no fence in the reader.

use cudarun::Result;
use cudarun::prelude::*;
use half::f16;

use crate::ptx;

#[kernels]
mod mail {
    use cudarun::device::Atomic;
    use cudarun::prelude::*;
    use half::f16;

    fn is_set<T: Atomic>(flag: &mut T, how: u32) -> bool {
        T::ONE
            == match how {
                0 => atomic::load(flag),
                1 => atomic::swap(flag, T::ZERO),
                2 => atomic::compare_and_swap(flag, T::ONE, T::ZERO),
                3 => atomic::add(flag, T::ZERO),
                4 => atomic::max(flag, T::ZERO),
                _ => atomic::update(flag, |old| old),
            }
    }

    /// The reader has loaded the message's word before, so its cache may have the old value.
    #[kernel(block = 1, T = [u32, f32, f16], HOW = [0, 1, 2, 3, 4, 5])]
    pub fn pass<T: Atomic, const HOW: u32>(
        data: &mut [u32],
        flags: &mut [[T; 64]],
        out: &mut [u32],
    ) {
        let pair = block::idx().x as usize / 2;
        let (message, flags) = (&mut data[pair * 32], &mut flags[pair]);
        if block::idx().x % 2 == 0 {
            while atomic::load(&mut flags[0]) == T::ZERO {}
            *message = 42;
            grid::fence();
            atomic::store(&mut flags[32], T::ONE);
        } else {
            let before = *message;
            grid::fence();
            atomic::store(&mut flags[0], T::ONE);
            while !is_set(&mut flags[32], HOW) {}
            out[pair] = *message - before;
        }
    }

    #[kernel(block = 1)]
    pub unsafe fn reread(data: &mut [u32], flag: &mut [u32], out: &mut [u32]) {
        grid::fence();
        out[0] = data[0];
        for at in 1..out.len() {
            let value = data[0];
            out[at] = value + atomic::load(&mut flag[0]);
        }
    }

    #[kernel(block = 1)]
    pub fn read_twice(data: &mut [u32], flag: &mut [u32], out: &mut [u32]) {
        grid::fence();
        let before = data[0];
        if atomic::swap(&mut flag[0], 0) == 1 {
            out[0] = data[0] - before;
        }
    }

    #[kernel(block = 32)]
    pub fn last_block(parts: &mut [u32], done: &mut [u32], out: &mut [u32]) {
        let is_last = shared::<u32>();
        if thread::idx().x == 0 {
            parts[block::idx().x as usize] = block::idx().x;
            grid::fence();
            *is_last = (atomic::add(&mut done[0], 1) == grid::dim().x - 1) as u32;
        }
        block::sync();
        if *is_last == 1 {
            let own = parts.iter().skip(thread::idx().x as usize).step_by(32).sum();
            atomic::add(&mut out[0], own);
        }
    }

    #[kernel(block = 64)]
    pub fn within_a_block(out: &mut [u32]) {
        let (message, flag) = (shared::<u32>(), shared::<u32>());
        if thread::idx().x == 63 {
            *message = 42;
            grid::fence();
            atomic::store(flag, 1);
        } else if thread::idx().x == 0 {
            while atomic::load(flag) == 0 {}
            out[0] = *message;
        }
    }

    #[kernel]
    pub fn unused(x: &[f32], whole: &mut [u32], real: &mut [f32], narrow: &mut [f16]) {
        let value = x[thread::index()];
        atomic::add(&mut whole[0], 1);
        atomic::store(&mut whole[1], 1);
        atomic::max(&mut real[0], value);
        atomic::add(&mut narrow[0], f16::from_f32(value));
        atomic::update(&mut real[1], |old| old * 2.0);
    }

    /// It uses the result of each kind of atomic, and goes on to read and write.
    #[kernel(FENCE = [0, 1])]
    pub fn claim<const FENCE: u32>(
        keys: &[u32],
        table: &mut [u32],
        best: &mut [f32],
        queue: &mut [u32],
    ) {
        let key = keys[thread::index()];
        let mut slot = 1 + key as usize % 7;
        while ![0, key].contains(&atomic::compare_and_swap(&mut table[slot], 0, key)) {
            slot += 1;
        }
        if FENCE == 1 {
            grid::fence();
        }
        if atomic::min(&mut best[key as usize], 1.0) > 1.0 {
            let at = atomic::add(&mut table[0], 1) as usize;
            queue[at] += keys[thread::index() ^ 32];
        }
    }

    #[kernel(block = 32, arch = "sm_90")]
    pub fn produce(value: u32, x: &mut [u32]) {
        // SAFETY: it touches no memory.
        unsafe { ptx!("griddepcontrol.launch_dependents;") };
        for _ in 0..2000 {
            // SAFETY: it only waits.
            unsafe { ptx!("nanosleep.u32 1000;") };
        }
        x[thread::index()] = value;
    }

    #[kernel(block = 32, arch = "sm_90")]
    pub unsafe fn consume(x: &[u32], y: &mut [u32]) {
        let (early, own) = (shared::<[u32; 32]>(), thread::index());
        early[own] = own as u32;
        block::sync();
        let other = early[31 - own] as usize;
        // SAFETY: it only waits.
        unsafe { ptx!("griddepcontrol.wait;") };
        y[other] = x[own];
    }
}

fn acquires(ptx: &str) -> bool {
    ptx.contains(".acquire.gpu") || ptx.contains("fence.acq_rel.gpu")
}

#[test]
fn every_atomic_that_reads_a_flag_acquires() -> Result<()> {
    let gpu = Gpu::auto()?;
    let pairs = if gpu.is_emulated() { 1 } else { 32 };
    macro_rules! cases {
        ($ty:ident: $($how:literal)*) => {$(
            let (mut data, mut out) = (gpu.zeros(pairs * 32)?, gpu.zeros(pairs)?);
            mail::pass::<$ty, $how>(gpu.grid(2 * pairs, 1), &mut data, &mut gpu.zeros(pairs)?, &mut out)?;
            let name = concat!("mail::pass<", stringify!($ty), ", ", $how, ">");
            assert_eq!(out.to_vec()?, vec![42; pairs], "{name}");
            assert!(acquires(ptx(name)), "{name}");
        )*};
    }
    cases!(u32: 0 1 2 3 4 5);
    cases!(f32: 0 1 2 3 4 5);
    cases!(f16: 0 1 2 3 4 5);
    Ok(())
}

#[test]
fn no_load_is_shared_across_a_flag() {
    assert_eq!(ptx("mail::read_twice").matches("ld.global.u32").count(), 2);
    let count = |instruction| ptx("mail::reread").matches(instruction).count();
    assert_eq!(count("ld.global.u32"), 1 + count("ld.acquire.gpu"));
}

#[test]
fn the_last_block_sees_the_parts_of_all() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut out = gpu.zeros(1)?;
    mail::last_block(gpu.grid(100, 32), &mut gpu.zeros(100)?, &mut gpu.zeros(1)?, &mut out)?;
    assert_eq!(out.to_vec()?, [4950]);
    assert_eq!(ptx("mail::last_block").matches("atom.acquire.gpu.global.add").count(), 1);
    Ok(())
}

#[test]
fn a_flag_in_shared_memory_acquires_within_its_block() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut out = gpu.zeros(1)?;
    mail::within_a_block(gpu.over(64), &mut out)?;
    assert_eq!(out.to_vec()?, [42]);
    assert!(ptx("mail::within_a_block").contains("ld.acquire.cta.shared"));
    Ok(())
}

#[test]
fn atomics_that_nothing_depends_on_order_nothing() {
    let text = ptx("mail::unused");
    assert!(!acquires(text) && text.contains("red.global.add"), "{text}");
}

#[test]
fn a_kernel_with_no_fence_has_nothing_to_acquire() -> Result<()> {
    let gpu = Gpu::auto()?;
    let keys: Vec<u32> = (0..64).map(|thread| 1 + thread % 16).collect();
    let (mut table, mut queue) = (gpu.zeros(32)?, gpu.zeros(16)?);
    mail::claim::<0>(
        gpu.grid(2, 32),
        &gpu.upload(&keys)?,
        &mut table,
        &mut gpu.filled(17, 9.0)?,
        &mut queue,
    )?;
    let (mut queue, table) = (queue.to_vec()?, table.to_vec()?);
    queue.sort();
    assert_eq!((&queue[..], table[0], table[1..].iter().sum()), (&keys[..16], 16, 136u32));
    let (plain, fenced) = (ptx("mail::claim<0>"), ptx("mail::claim<1>"));
    assert!(!acquires(plain) && acquires(fenced));
    assert!(plain.contains("ld.global.nc.u32") && fenced.contains("ld.global.nc.u32"));
    Ok(())
}

#[test]
fn a_kernel_that_waits_for_another_does_not_take_its_slices_for_constant() {
    let text = ptx("mail::consume");
    assert!(text.contains("ld.global.u32") && !text.contains(".nc"), "{text}");
}

#[test]
#[ignore = "needs a GPU of compute capability 9.0"]
fn gpu_an_overlapping_kernel_reads_what_the_one_before_wrote() -> Result<()> {
    let gpu = Gpu::open(0)?;
    let (mut x, mut y) = (gpu.zeros(32)?, gpu.zeros(32)?);
    for round in 1..=20 {
        mail::produce(gpu.over(32), round, &mut x)?;
        // SAFETY: the kernel waits before it touches a buffer, and each has 32 elements.
        unsafe { mail::consume(gpu.over(32).overlapping(), &x, &mut y) }?;
        assert_eq!(y.to_vec()?, [round; 32]);
    }
    Ok(())
}
