//! Allocations, fills and copies.

use cudarun::{Attribute, MemoryOptions, Result};
use cudarun_tests::isolate::isolated;

use crate::kernels::{stir, stirred};
use crate::stand_in::with_stand_in;
use crate::{cases, open};

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_fills_start_and_end_at_any_byte() -> Result<()> {
    let gpu = open()?;
    let (mut bytes, mut halves) = (gpu.zeros::<u8>(24)?, gpu.zeros::<u16>(24)?);
    let (mut expected_bytes, mut expected_halves) = ([0; 24], [0; 24]);
    for (value, range) in
        (1..).zip((0..6).flat_map(|start| (0..14).map(move |len| start..start + len)))
    {
        gpu.fill(&mut bytes.slice_mut(range.clone()), value)?;
        gpu.fill(&mut halves.slice_mut(range.clone()), 0xAB00 | u16::from(value))?;
        expected_bytes[range.clone()].fill(value);
        expected_halves[range].fill(0xAB00 | u16::from(value));
        assert_eq!(
            (bytes.to_vec()?, halves.to_vec()?),
            (expected_bytes.to_vec(), expected_halves.to_vec())
        );
    }
    Ok(())
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_copies_rows_of_any_width_and_alignment() {
    // With so few workgroups, many rows take several dispatches, and so does one long row.
    with_stand_in("widest=3", || {
        let gpu = open()?;
        let data: Vec<_> = (0..1 << 20).map(|it| (it % 251) as u8).collect();
        let from = gpu.upload(&data)?;
        for unit in [1, 2, 4, 16] {
            for (width, height) in [(1, 1), (9000, 1), (5, 3), (1, 2000), (37, 100), (801, 70)] {
                let (width, from_pitch, to_pitch) =
                    (width * unit, (width + 2) * unit, (width + 1) * unit);
                let mut expected = vec![255; unit + to_pitch * height];
                let mut to = gpu.upload(&expected)?;
                gpu.copy_2d(
                    &from.slice(3 * unit..),
                    from_pitch,
                    &mut to.slice_mut(unit..),
                    to_pitch,
                    (width, height),
                )?;
                for (to, from) in
                    expected[unit..].chunks_mut(to_pitch).zip(data[3 * unit..].chunks(from_pitch))
                {
                    to[..width].copy_from_slice(&from[..width]);
                }
                assert!(to.to_vec()? == expected, "{height} rows of {width} bytes");
            }
        }
        Ok(())
    });
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_copies_with_the_host_keep_every_byte() {
    for threads in cases(["1", "3"]) {
        isolated(
            |command| _ = command.env("CUDARUN_COPY_THREADS", threads),
            || {
                let gpu = open()?;
                let data: Vec<_> = (0..9u32 << 20).map(|it| (it % 251) as u8).collect();
                for len in [1, 3, 70_001, (2 << 20) - 1, 2 << 20, (4 << 20) + 1, data.len() - 7] {
                    let mut buffer = gpu.filled(len + 4, 255)?;
                    buffer.slice_mut(3..3 + len).write(&data[7..7 + len])?;
                    let found = buffer.slice(1..).to_vec()?;
                    assert!(found == [&[255; 2], &data[7..7 + len], &[255]].concat(), "{len}");
                }
                Ok(())
            },
        );
    }
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_allocations_are_aligned_and_counted() {
    isolated(
        |_| {},
        || {
            let gpu = open()?;
            MemoryOptions::new().driver().apply(&gpu)?;
            let buffers =
                (0..40).map(|it| gpu.filled(it * it * 13, it as u8)).collect::<Result<Vec<_>>>()?;
            for (value, buffer) in (0..).zip(&buffers) {
                assert!(buffer.as_ptr().address().is_multiple_of(256));
                assert!(buffer.to_vec()?.iter().all(|&it| it == value));
            }
            let before = gpu.memory()?;
            let _large = gpu.zeros::<u8>(64 << 20)?;
            assert!(gpu.memory()?.free + (64 << 20) <= before.total && before.free <= before.total);
            Ok(())
        },
    );
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_kernels_reach_host_memory() -> Result<()> {
    let gpu = open()?;
    let mut pinned = gpu.pinned(1000)?;
    pinned.host_mut()?.fill(2);
    stir(gpu.fitted(), 5, &mut pinned)?;
    assert_eq!(*pinned.host()?, [stirred(2, [5]); 1000]);
    if gpu.attribute(Attribute::HOST_REGISTER_SUPPORTED)? == 0 {
        return Ok(());
    }
    // Small ones share their pages.
    let vectors = [3, 5, 1025, 100_000].map(|len| vec![len as u32; len]);
    for buffer in vectors.map(|mut it| gpu.register(&mut it)) {
        let mut buffer = buffer?;
        let len = buffer.len();
        stir(gpu.fitted(), 1, &mut buffer)?;
        gpu.fill(&mut buffer.slice_mut(..1), 9)?;
        let found = buffer.into_vec()?;
        assert!(found[0] == 9 && found[1..] == vec![stirred(len as u32, [1]); len - 1]);
    }
    Ok(())
}
