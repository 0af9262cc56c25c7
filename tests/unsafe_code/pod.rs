//! `bytemuck` in kernels, against the real crate, and its types as elements.

use std::num::Wrapping;

use bytemuck::{Pod, Zeroable};
use cudarun::ErrorKind;
use cudarun::device::Plain;
use cudarun::prelude::*;

cases! {
    pod {
        use bytemuck::{Pod, PodCastError, Zeroable};

        #[derive(Clone, Copy, Pod, Zeroable)]
        #[repr(C, align(8))]
        pub struct Vertex {
            pub position: [f32; 3],
            pub colour: [u8; 4],
        }

        #[derive(Clone, Copy)]
        #[repr(C, packed)]
        pub struct Tight(pub u8, pub u32);

        unsafe impl Zeroable for Tight {}
        unsafe impl Pod for Tight {}

        #[derive(Clone, Copy, bytemuck::NoUninit)]
        #[repr(u8)]
        pub enum Side {
            Left = 3,
            Right = 9,
        }

        pub fn vertex(n: u32) -> Vertex {
            Vertex { position: [n as f32, -1.0, 0.5], colour: [n as u8, 2, 3, 255] }
        }

        pub fn checksum<T: Pod>(value: T) -> u8 {
            let copy = value;
            bytemuck::bytes_of(&value).iter().fold(0, |sum, it| sum ^ it) ^ bytemuck::bytes_of(&copy)[0]
        }

        pub fn code<T>(outcome: Result<T, PodCastError>) -> u8 {
            outcome.map_or_else(|error| 1 + error as u8, |_| 0)
        }
    }

    fn values(n, log) {
        log.see(bytemuck::cast::<Vertex, [u32; 4]>(vertex(n)));
        let back: Vertex = bytemuck::cast(wide_noise(n, 0));
        log.see(back.colour);
        log.see(bytemuck::cast::<_, i8>(if n > 9 { Side::Right } else { Side::Left }));
        log.see(code(bytemuck::try_cast::<u32, u64>(n)));
        log.see((Vertex::zeroed().position, Tight::zeroed().1));
        log.see((checksum(vertex(n)), checksum(Tight(1, n))));
    }

    fn references(n, log) {
        let mut it = vertex(n);
        bytemuck::bytes_of_mut(&mut it)[n as usize % 16] ^= 0x10;
        bytemuck::cast_mut::<_, [u64; 2]>(&mut it)[1] += 1;
        log.see(bytemuck::cast_ref::<_, [u16; 8]>(&it));
        let (bytes, at) = (bytemuck::bytes_of(&it), n as usize % 12);
        log.see(bytemuck::pod_read_unaligned::<Tight>(&bytes[at..][..5]).1);
        log.see(bytemuck::from_bytes::<u32>(&bytes[at & !3..][..4]));
        log.see(code(bytemuck::try_from_bytes::<u32>(&bytes[at..][..n as usize / 16 + 2])));
        log.see(code(bytemuck::try_cast_ref::<[u8; 2], u32>(bytemuck::from_bytes(&bytes[at..][..2]))));
    }

    fn slices(n, log) {
        let mut all = [vertex(n), vertex(n + 1), vertex(7)];
        bytemuck::cast_slice_mut::<_, u16>(&mut all)[n as usize % 24] = 5;
        bytemuck::fill_zeroes(&mut all[..n as usize % 2]);
        let bytes: &[u8] = bytemuck::cast_slice(&all);
        let part = &bytes[n as usize % 8..][..n as usize / 2];
        log.see(code(bytemuck::try_cast_slice::<u8, u32>(part)));
        log.see(bytemuck::try_cast_slice::<u8, [u16; 3]>(part).ok());
        log.see(code(bytemuck::try_cast_slice::<u8, ()>(part)));
        let (before, middle, after) = bytemuck::pod_align_to::<u8, u64>(part);
        log.see((before, (middle, after)));
    }
}

#[kernels]
mod elements {
    use cudarun::device::Plain;

    #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    pub struct Body {
        pub mass: f32,
        pub id: u32,
    }

    #[kernel]
    pub fn grow(bodies: &mut [Plain<Body>], by: Plain<Body>) {
        for (_, body) in grid::each(bodies) {
            body.mass += by.mass;
        }
    }

    #[kernel]
    pub fn last_word(bytes: &[u8], out: &mut [u32]) {
        out[0] = *bytemuck::cast_slice(bytes).last().unwrap();
    }
}

#[test]
fn a_pod_type_of_the_module_is_an_element_and_an_argument() -> cudarun::Result<()> {
    use elements::Body;
    let gpu = Gpu::auto()?;
    let bodies = [Body { mass: 1.0, id: 7 }, Body { mass: 2.0, id: 8 }];
    let mut buffer = gpu.upload(bytemuck::cast_slice::<_, Plain<Body>>(&bodies))?;
    elements::grow(gpu.fitted(), &mut buffer, Plain(Body { mass: 0.5, id: 0 }))?;
    assert_eq!(buffer.to_vec()?, bodies.map(|it| Plain(Body { mass: it.mass + 0.5, ..it })));
    Ok(())
}

#[test]
fn a_pod_type_that_no_kernel_sees_is_an_element() -> cudarun::Result<()> {
    #[derive(Clone, Copy, Pod, Zeroable)]
    #[repr(C)]
    struct Unseen(Wrapping<u16>, u16);

    let gpu = Gpu::auto()?;
    let (buffer, mut out) =
        (gpu.filled(3, Plain(Unseen(Wrapping(1), 2)))?, gpu.zeros::<Plain<Wrapping<u32>>>(1)?);
    elements::last_word(gpu.grid(1, 1), &buffer.cast()?, &mut out.cast_mut()?)?;
    assert_eq!(*out.to_vec()?[0], Wrapping(0x2_0001));
    Ok(())
}

#[test]
fn a_failed_cast_has_the_real_message() -> cudarun::Result<()> {
    let gpu = Gpu::auto()?;
    let mut out = gpu.zeros(1)?;
    elements::last_word(gpu.grid(1, 1), &gpu.zeros(6)?, &mut out)?;
    let panic = std::panic::catch_unwind(|| {
        bytemuck::cast_slice::<u32, u64>(&bytemuck::cast_slice(&[0u64])[..1]).len()
    });
    let (error, real) = (out.to_vec().unwrap_err(), panic.unwrap_err());
    assert_eq!(error.kind(), ErrorKind::KernelPanic);
    assert!(error.to_string().contains(real.downcast_ref::<String>().unwrap()), "{error}");
    Ok(())
}
