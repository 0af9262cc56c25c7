//! Pointers whose memory is known only at run time, and accesses that are not whole words.

use cudarun::Result;
use cudarun::prelude::*;

const THREADS: usize = 96;

#[kernels]
mod device {
    const TABLE: [u16; 5] = [3, 1, 4, 1, 5];

    /// Each thread reads through a slice that may be in any of four memories, and writes through one of three.
    #[kernel]
    pub fn anywhere(input: &[u16], scratch: &mut [u16], out: &mut [u32]) {
        let thread = thread::index();
        let tile = shared::<[u16; 96]>();
        let mut own = [7, thread as u16, 9];
        tile[thread] = 1000 + thread as u16;
        block::sync();
        let sources: [&[u16]; 4] = [&tile[..], &own, input, &TABLE];
        let source = sources[thread % 4];
        let read = source[thread / 4 % source.len()];
        block::sync();
        let target = match thread % 3 {
            0 => &mut tile[thread],
            1 => &mut own[thread % 2],
            _ => &mut scratch[thread],
        };
        *target += read;
        out[thread] =
            u32::from(tile[thread]) + u32::from(own[0] + own[1]) + u32::from(scratch[thread]);
    }

    /// Neighbours write the parts of one word, beside atomics of every width.
    #[kernel]
    pub fn parts(out: &mut [u64]) {
        let thread = thread::index();
        let (bytes, words) = (shared::<[i8; 96]>(), shared::<[u32; 96]>());
        let (wide, narrow, real) = (shared::<u64>(), shared::<i32>(), shared::<f32>());
        bytes[thread] = -(thread as i8);
        words[thread] = thread as u32 * 3;
        atomic::add(wide, (thread as u64) << 28);
        atomic::min(narrow, 40 - thread as i32);
        atomic::add(real, 0.5);
        block::sync();
        let other = 95 - thread;
        out[thread] = *wide
            ^ (i64::from(bytes[other])
                + i64::from(words[other])
                + i64::from(*narrow)
                + *real as i64) as u64;
    }
}

#[test]
fn a_pointer_may_lead_into_any_memory() -> Result<()> {
    let (gpu, input) = (Gpu::auto()?, [20, 30, 40]);
    let (mut scratch, mut out) = (gpu.zeros(THREADS)?, gpu.zeros(THREADS)?);
    device::anywhere(gpu.grid(1, THREADS), &gpu.upload(&input)?, &mut scratch, &mut out)?;
    let expected = (0..THREADS).map(|thread| {
        let (index, own) = (thread / 4, thread as u16);
        let read = [
            1000 + index as u16,
            [7, own, 9][index % 3],
            input[index % 3],
            [3, 1, 4, 1, 5][index % 5],
        ];
        u32::from(1007 + 2 * own + read[thread % 4])
    });
    assert_eq!(out.to_vec()?, Vec::from_iter(expected));
    Ok(())
}

#[test]
fn threads_share_the_words_of_shared_memory() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut out = gpu.zeros(THREADS)?;
    device::parts(gpu.grid(1, THREADS), &mut out)?;
    let expected = (0..96i64).map(|thread| (95 * 48) << 28 ^ (2 * (95 - thread) - 55 + 48) as u64);
    assert_eq!(out.to_vec()?, Vec::from_iter(expected));
    Ok(())
}

cases! {
    cases {}

    fn local_arrays_of_every_width(n, log) {
        let (mut bytes, mut halves, mut wide) = ([-3i8; 37], [9u16; 35], [(true, 1.5f64); 33]);
        for salt in 0..20 {
            let at = noise(n, salt) as usize;
            bytes[at % 37] = at as i8;
            halves[at % 35] ^= bytes[(at >> 8) % 37] as u16;
            wide[at % 33] = (at % 3 == 0, halves[(at >> 16) % 35].into());
        }
        log.see((bytes, halves));
        log.see(wide);
    }
}
