use std::fmt::Debug;
use std::marker::PhantomData;
use std::ops::Bound;

use cudarun::prelude::*;
use cudarun::{ErrorKind, Result};
use cudarun_tests::assert_fails;

use crate::twins::{Empty, Padded, Wide, saxpy};

#[test]
fn values_survive_the_round_trip() -> Result<()> {
    let gpu = Gpu::auto()?;
    let values = [1, 2, 3].map(|i| Padded { tag: i, weight: i.into(), count: -i16::from(i) });
    let mut buffer = gpu.upload(&values)?;
    assert_eq!((buffer.len(), buffer.to_vec()?), (3, values.to_vec()));

    buffer.slice_mut(..2).write(&values[1..])?;
    let mut back = values;
    buffer.read(&mut back)?;
    assert_eq!(back, [values[1], values[2], values[2]]);
    Ok(())
}

#[test]
fn unequal_lengths_are_an_error_and_change_nothing() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut buffer = gpu.upload(&[1, 2, 3])?;
    assert_fails(buffer.write(&[0; 2]), ErrorKind::InvalidArgument, &["2 elements into 3"]);
    assert_fails(buffer.read(&mut [0; 4]), ErrorKind::InvalidArgument, &["3 elements into 4"]);
    assert_fails(
        gpu.copy(&gpu.zeros(1)?, &mut buffer),
        ErrorKind::InvalidArgument,
        &["1 elements into 3"],
    );
    assert_eq!(buffer.to_vec()?, [1, 2, 3]);
    Ok(())
}

/// Fills the middle of a buffer, at each of several lengths, and checks that its ends are untouched.
fn check_fill<T: DeviceCopy + PartialEq + Debug>(gpu: &Gpu, edge: T, value: T) -> Result<()> {
    for len in [1, 2, 7, 1000] {
        let mut buffer = gpu.filled(len + 2, edge)?;
        gpu.fill(&mut buffer.slice_mut(1..=len), value)?;
        assert_eq!(buffer.to_vec()?, [vec![edge], vec![value; len], vec![edge]].concat());
    }
    Ok(())
}

#[test]
fn any_value_fills_a_view() -> Result<()> {
    let gpu = Gpu::auto()?;
    check_fill(&gpu, 1u8, 2)?;
    check_fill(&gpu, -1i16, 0x0102)?;
    check_fill(&gpu, 0.0f32, 1.5)?;
    check_fill(&gpu, f64::MAX, -0.1)?;
    check_fill(&gpu, [0u8; 3], [1, 1, 2])?;
    check_fill(&gpu, [9u16; 3], [1, 2, 3])?;
    check_fill(&gpu, Wide([0.0; 3]), Wide([1.0, 2.0, 3.0]))?;
    check_fill(
        &gpu,
        Padded { tag: 0, weight: 0.0, count: 0 },
        Padded { tag: 1, weight: 2.0, count: 3 },
    )?;

    // Four-byte elements at an odd address.
    let mut bytes = gpu.zeros::<u8>(10)?;
    gpu.fill(&mut bytes.slice_mut(1..9).cast_mut()?, [1u8, 2, 3, 4])?;
    assert_eq!(bytes.to_vec()?, [0, 1, 2, 3, 4, 1, 2, 3, 4, 0]);
    Ok(())
}

#[test]
fn copies_within_the_device() -> Result<()> {
    let gpu = Gpu::auto()?;
    let original = gpu.upload(&[1, 2, 3, 4])?;
    let mut copy = gpu.duplicate(&original)?;
    let (mut low, mut high) = copy.split_at_mut(2);
    gpu.copy(&high, &mut low)?;
    gpu.zero(&mut high)?;
    assert_eq!((original.to_vec()?, copy.to_vec()?), (vec![1, 2, 3, 4], vec![3, 4, 0, 0]));

    // SAFETY: it is written before it is read.
    let mut raw = unsafe { gpu.uninit(4)? };
    gpu.copy(&original, &mut raw)?;
    assert_eq!(raw.to_vec()?, [1, 2, 3, 4]);
    Ok(())
}

#[test]
fn views_take_every_kind_of_range() -> Result<()> {
    let buffer = Gpu::auto()?.upload(&[0, 1, 2, 3, 4])?;
    assert_eq!(buffer.slice(..).len(), 5);
    assert_eq!(buffer.slice(1..=3).slice(1..).to_vec()?, [2, 3]);
    assert_eq!(buffer.slice((Bound::Excluded(2), Bound::Unbounded)).to_vec()?, [3, 4]);
    assert_eq!(buffer.split_at(5).1.to_vec()?, []);
    assert_eq!(buffer.slice(2..).as_ptr(), buffer.as_ptr().wrapping_add(2));
    Ok(())
}

#[test]
fn a_bad_range_panics() -> Result<()> {
    let buffer = Gpu::auto()?.zeros::<u8>(5)?;
    for (start, end) in [(0, 5), (3, 1), (6, 5), (0, usize::MAX)] {
        let view = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            buffer.slice(start..=end).len()
        }));
        assert!(view.unwrap_err().downcast::<String>().unwrap().contains("length 5"));
    }
    Ok(())
}

#[test]
fn a_misaligned_or_ragged_cast_cannot_be_made() -> Result<()> {
    let floats = Gpu::auto()?.zeros::<f32>(9)?;
    assert_eq!(floats.slice(..8).cast::<Wide>()?.len(), 2);
    assert_fails(floats.slice(1..).cast::<Wide>(), ErrorKind::InvalidArgument, &["aligned to 16"]);
    assert_fails(
        floats.cast::<Wide>(),
        ErrorKind::InvalidArgument,
        &["36 bytes", "multiple of 16"],
    );
    Ok(())
}

#[test]
fn nothing_is_done_to_nothing() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (x, mut y) = (gpu.upload::<f32>(&[])?, gpu.zeros::<f32>(0)?);
    saxpy(gpu.over(0), 1.0, &x, &mut y)?;
    saxpy(gpu.over(5), 1.0, &x, &mut gpu.zeros(4)?.slice_mut(4..))?;
    gpu.fill(&mut y, 1.0)?;
    gpu.copy(&x, &mut y)?;
    y.write(&[])?;
    assert!(y.is_empty() && y.to_vec()?.is_empty() && !y.as_ptr().is_null());
    assert_eq!(gpu.filled(3, Empty)?.to_vec()?.len(), 3);
    gpu.sync()
}

#[test]
fn a_size_beyond_the_device_is_out_of_memory() -> Result<()> {
    let gpu = Gpu::auto()?;
    assert_fails(gpu.zeros::<u64>(usize::MAX / 4), ErrorKind::OutOfMemory, &["of 8 bytes"]);
    let twice_all = gpu.memory()?.total * 2;
    assert_fails(
        gpu.zeros::<u8>(twice_all),
        ErrorKind::OutOfMemory,
        &[&format!("{twice_all} bytes")],
    );
    assert_eq!(gpu.filled(1, 5)?.to_vec()?, [5]);
    Ok(())
}

#[test]
fn derived_types_may_be_generic_recursive_or_very_aligned() -> Result<()> {
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    struct Node<T, Unit, const N: usize> {
        values: [T; N],
        next: DevicePtr<Self>,
        unit: PhantomData<Unit>,
    }
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(4096))]
    struct Page(u8);

    let gpu = Gpu::auto()?;
    let node = Node::<u8, bool, 3> {
        values: [1, 2, 3],
        next: DevicePtr::from_address(8),
        unit: PhantomData,
    };
    let back = gpu.upload(&[node])?.to_vec()?[0];
    assert_eq!((back.values, back.next), (node.values, node.next));

    let pages = [gpu.upload(&[Page(1)])?, gpu.upload(&[Page(2)])?];
    assert!(pages.iter().all(|page| page.as_ptr().address().is_multiple_of(4096)));
    assert_eq!(pages[1].to_vec()?[0].0, 2);
    Ok(())
}
