//! Users' own types and operations.

use std::fmt::Debug;

use cudarun::algorithms::{self, Operation};
use cudarun::glam::{Vec3, Vec3A};
use cudarun::{DeviceCopy, ErrorKind, Gpu, Result, kernels};
use cudarun_tests::assert_fails;

use crate::inputs::{assert_same, random, running};
use crate::segments::mixed_lens;

#[kernels]
mod shapes {
    /// The function `scale * x + shift`. It has padding.
    #[derive(Clone, Copy, Debug, cudarun::DeviceCopy, PartialEq)]
    #[repr(C)]
    pub struct Line {
        pub scale: u8,
        pub shift: u32,
    }

    impl Line {
        pub const SAME: Self = Self { scale: 1, shift: 0 };

        pub fn then(self, next: Self) -> Self {
            let shift = (self.shift * next.scale as u32 + next.shift) % 256;
            Self { scale: self.scale.wrapping_mul(next.scale), shift }
        }
    }

    /// A tile has only 256 of these.
    #[derive(Clone, Copy, Debug, cudarun::DeviceCopy, PartialEq)]
    #[repr(C, align(128))]
    pub struct Wide(pub Line);

    pub fn product(a: [u64; 9], b: [u64; 9]) -> [u64; 9] {
        std::array::from_fn(|at| (0..3).map(|k| a[at / 3 * 3 + k] * b[3 * k + at % 3]).sum())
    }
}

const TILE: u32 = 1000;

algorithms::operation! {
    const COMPOSE: Operation<shapes::Line> = {
        uses(shapes),
        identity: shapes::Line::SAME,
        join: shapes::Line::then,
    };

    const COMPOSE_WIDE: Operation<shapes::Wide> = {
        uses(shapes),
        identity: shapes::Wide(shapes::Line::SAME),
        join: |a, b| shapes::Wide(a.0.then(b.0)),
    };

    const PRODUCT: Operation<[u64; 9]> = {
        uses(crate::operations::shapes),
        identity: [1, 0, 0, 0, 1, 0, 0, 0, 1],
        join: shapes::product,
    };

    const LATEST: Operation<[u8; 3]> = { identity: [0; 3], join: |a, b| if b == [0; 3] { a } else { b } };
    const TOTAL: Operation<glam::Vec3> = { identity: glam::Vec3::ZERO, join: |a, b| a + b };
    const CORNER: Operation<glam::Vec3A> = { identity: glam::Vec3A::INFINITY, join: glam::Vec3A::min };
    const MODULAR: Operation<u32> = { identity: 0, join: |a, b| (a + b) % TILE };
    const CHECKED: Operation<u32> = { identity: 0, join: |a, b| a.checked_add(b).expect("too much") };
}

fn check<T>(operation: &Operation<T>, x: &[T], identity: T, join: fn(T, T) -> T) -> Result<()>
where
    T: DeviceCopy + PartialEq + Debug,
{
    let gpu = Gpu::auto()?;
    let buffer = gpu.upload(x)?;
    for range in [0..0, 0..33, 1..x.len(), 0..x.len()] {
        let (view, x) = (buffer.slice(range.clone()), &x[range]);
        let (mut out, wanted) =
            (gpu.zeros(x.len())?, [vec![identity], running(x, identity, join)].concat());
        assert_eq!(operation.reduce(&gpu, &view)?, wanted[x.len()]);
        operation.exclusive_scan(&gpu, &view, &mut out)?;
        assert_same(&out.to_vec()?, &wanted[..x.len()]);
        operation.inclusive_scan(&gpu, &view, &mut out)?;
        assert_same(&out.to_vec()?, &wanted[1..]);
    }
    let offsets = running(&mixed_lens(600, 2), 0, |a, b| (a + b).min(x.len()));
    let joined = |it: &[usize]| x[it[0]..it[1]].iter().copied().fold(identity, join);
    let mut out = gpu.zeros(offsets.len() - 1)?;
    operation.segmented_reduce(&gpu, &buffer, &gpu.upload(&offsets)?, &mut out)?;
    assert_same(&out.to_vec()?, &Vec::from_iter(offsets.windows(2).map(joined)));
    Ok(())
}

fn line(bits: u64) -> shapes::Line {
    shapes::Line { scale: bits as u8 | 1, shift: (bits >> 56) as u32 }
}

fn matrix(bits: u64) -> [u64; 9] {
    // Its determinant is 1, so no product comes to zero.
    let [a, b, c, d] = [0, 8, 16, 24].map(|shift| bits >> shift & 0xff);
    shapes::product([1, a, b, 0, 1, 0, 0, 0, 1], [1, 0, 0, c, 1, 0, d, 0, 1])
}

#[test]
fn an_operation_need_not_commute() -> Result<()> {
    check(&COMPOSE, &random(10_000, 1, line), shapes::Line::SAME, shapes::Line::then)?;
    let sparse = |bits| if bits % 500 == 0 { [(bits >> 8) as u8, 1, 2] } else { [0; 3] };
    check(&LATEST, &random(13_000, 1, sparse), [0; 3], |a, b| if b == [0; 3] { a } else { b })?;
    check(&PRODUCT, &random(1500, 1, matrix), matrix(0), shapes::product)
}

#[test]
fn an_operation_sees_the_constants_around_it() -> Result<()> {
    check(&MODULAR, &random(5000, 2, |bits| bits as u32 % TILE), 0, |a, b| (a + b) % TILE)
}

#[test]
fn vectors_are_joined() -> Result<()> {
    let vector = |bits: u64| Vec3::from([0, 8, 16].map(|shift| f32::from((bits >> shift) as i8)));
    check(&TOTAL, &random(5000, 2, vector), Vec3::ZERO, |a, b| a + b)?;
    check(&CORNER, &random(5000, 2, |bits| vector(bits).into()), Vec3A::INFINITY, Vec3A::min)
}

/// So many tiles reach the tree's third level, and give a thread of a reduction's second launch several.
#[test]
fn many_tiles_keep_their_order() -> Result<()> {
    let gpu = Gpu::auto()?;
    let x = random(256 * 1060, 3, |bits| shapes::Wide(line(bits)));
    let wanted = running(&x, shapes::Wide(shapes::Line::SAME), |a, b| shapes::Wide(a.0.then(b.0)));
    let (buffer, mut out) = (gpu.upload(&x)?, gpu.zeros(x.len())?);
    assert_eq!(COMPOSE_WIDE.reduce(&gpu, &buffer)?, wanted[x.len() - 1]);
    COMPOSE_WIDE.inclusive_scan(&gpu, &buffer, &mut out)?;
    assert_same(&out.to_vec()?, &wanted);
    Ok(())
}

#[test]
fn a_panic_in_an_operation_ends_the_blocks_that_wait() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (stream, mut x) = (gpu.stream()?, gpu.filled(20_000, 1)?);
    x.slice_mut(..4096).write(&[u32::MAX; 4096])?;
    let (mut out, mut sums) = (gpu.zeros(x.len())?, gpu.zeros(1)?);
    CHECKED.inclusive_scan(&stream, &x, &mut out)?;
    assert_fails(out.to_vec(), ErrorKind::KernelPanic, &["CHECKED", "too much"]);
    CHECKED.segmented_reduce(&stream, &x, &gpu.upload(&[0, 20_000])?, &mut sums)?;
    assert_fails(sums.to_vec(), ErrorKind::KernelPanic, &["too much"]);
    assert_fails(CHECKED.reduce(&stream, &x), ErrorKind::KernelPanic, &["too much"]);

    // No total that it forms is greater than the whole.
    let (x, mut out) = (gpu.filled(20_000, u32::MAX / 20_000)?, gpu.zeros(20_000)?);
    CHECKED.inclusive_scan(&stream, &x, &mut out)?;
    assert_eq!(out.to_vec()?[19_999], CHECKED.reduce(&stream, &x)?);
    Ok(())
}
