//! Values of any shape. Each is digested by the same function in a kernel and on the host.

use std::cmp::Ordering;
use std::marker::PhantomData;

use cudarun::prelude::*;
use half::f16;

#[kernels]
mod geometry {
    /// No other module can read its fields, or name their type.
    #[derive(Clone, Copy)]
    pub struct Camera {
        origin: Point,
        is_flipped: bool,
    }

    #[derive(Clone, Copy)]
    struct Point(i8, f64);

    impl Camera {
        pub fn new(x: i8, y: f64, is_flipped: bool) -> Self {
            Self { origin: Point(x, y), is_flipped }
        }

        pub fn digest(&self) -> f64 {
            let sum = self.origin.0 as f64 + self.origin.1;
            if self.is_flipped { -sum } else { sum }
        }
    }
}

#[kernels(uses(geometry))]
mod shapes {
    use std::cmp::Ordering;
    use std::marker::PhantomData;
    use std::ops::Range;

    use cudarun::prelude::*;
    use half::f16;

    const TAPS: usize = 3;

    #[derive(Clone, Copy)]
    #[repr(i64)]
    pub enum Shape {
        Nothing = -5,
        Circle(f32) = 1 << 40,
        Box { size: (u8, u64), is_hollow: bool } = 7,
    }

    #[derive(Clone, Copy)]
    pub enum Edge {
        Clamp = -1,
        Wrap = 4,
    }

    pub struct Metres;

    #[derive(Clone)]
    pub struct Scene<T, Unit> {
        pub flag: bool,
        pub edge: Edge,
        pub shapes: [Option<Shape>; TAPS],
        pub scale: T,
        pub vector: F32x4,
        pub rows: Range<u16>,
        pub outcome: Result<f16, (Ordering, u128)>,
        pub unit: PhantomData<Unit>,
    }

    /// It has no derive.
    #[repr(C)]
    pub struct Plain {
        pub small: u8,
        pub wide: f64,
    }

    /// It has too many scalars to be held as values.
    #[allow(clippy::large_enum_variant)]
    pub enum Table {
        Words([u32; 70]),
        Flags([bool; 70]),
    }

    impl Shape {
        pub fn digest(self) -> f64 {
            match self {
                Self::Nothing => -1.0,
                Self::Circle(radius) => radius as f64,
                Self::Box { size: (width, height), is_hollow } => {
                    width as f64 * 100.0 + height as f64 + if is_hollow { 0.5 } else { 0.0 }
                }
            }
        }
    }

    impl<Unit> Scene<Option<i16>, Unit> {
        pub fn digest(&self, at: usize) -> [f64; 7] {
            [
                self.flag as u8 as f64,
                self.edge as i32 as f64,
                self.shapes[at].map_or(-9.0, Shape::digest),
                self.scale.unwrap_or(99) as f64,
                self.vector.w as f64,
                (self.rows.end - self.rows.start) as f64,
                match self.outcome {
                    Ok(half) => half.to_f64(),
                    Err((order, wide)) => order as i8 as f64 + (wide >> 100) as u32 as f64,
                },
            ]
        }
    }

    #[kernel]
    pub fn scene(scene: &Scene<Option<i16>, Metres>, at: usize, out: &mut [f64; 7]) {
        *out = scene.digest(at);
    }

    #[kernel]
    pub fn loose(
        (a, (b, is_on)): (u8, (f64, bool)),
        limit: Option<u32>,
        shape: Shape,
        (): (),
        plain: Plain,
        camera: geometry::Camera,
        out: &mut [f64],
    ) {
        out[0] = if is_on { a as f64 + b } else { 0.0 };
        out[1] = limit.map_or(-1.0, |it| it as f64);
        out[2] = shape.digest();
        out[3] = plain.small as f64 + plain.wide;
        out[4] = camera.digest();
    }

    #[kernel]
    pub fn look_up(table: Table, out: &mut [u32]) {
        for (at, out) in grid::each(out) {
            *out = match &table {
                Table::Words(words) => words[at],
                Table::Flags(flags) => flags[at] as u32,
            };
        }
    }

    #[kernel(T = [u8, f64], N = [1, 3])]
    pub fn generic<T: DeviceCopy, const N: usize>(values: [(bool, Option<T>); N], out: &mut [T]) {
        for (at, (is_wanted, value)) in values.into_iter().enumerate() {
            if let (true, Some(value)) = (is_wanted, value) {
                out[at] = value;
            }
        }
    }
}

#[kernel(uses(geometry))]
fn lone(cameras: [Option<geometry::Camera>; 2], out: &mut f64) {
    *out = cameras.iter().flatten().map(|camera| camera.digest()).sum();
}

use shapes::{Edge, Plain, Scene, Shape, Table};

const BOX: Shape = Shape::Box { size: (200, 1 << 33), is_hollow: true };

#[test]
fn a_struct_arrives_with_every_kind_of_field() {
    let gpu = Gpu::auto().unwrap();
    let mut out = gpu.zeros(7).unwrap();
    let scene = |flag, edge, scale, outcome| Scene {
        flag,
        edge,
        shapes: [Some(BOX), None, Some(Shape::Circle(2.5))],
        scale,
        vector: F32x4::new(1.0, 2.0, 3.0, 4.0),
        rows: 3..60_000,
        outcome,
        unit: PhantomData,
    };
    for scene in [
        scene(true, Edge::Clamp, Some(-7), Ok(f16::ONE)),
        scene(false, Edge::Wrap, None, Err((Ordering::Less, 9 << 100))),
    ] {
        for at in 0..3 {
            shapes::scene(gpu.grid(1, 1), &scene, at, &mut out).unwrap();
            assert_eq!(out.to_vec().unwrap(), scene.digest(at));
        }
    }
}

#[test]
fn tuples_options_and_enums_arrive() {
    let gpu = Gpu::auto().unwrap();
    let (mut out, camera) = (gpu.zeros(5).unwrap(), geometry::Camera::new(-3, 0.5, true));
    for (limit, shape) in [(Some(0), BOX), (None, Shape::Nothing), (Some(8), Shape::Circle(1.5))] {
        let plain = Plain { small: 255, wide: 0.25 };
        shapes::loose(
            gpu.grid(1, 1),
            (200, (0.5, true)),
            limit,
            shape,
            (),
            plain,
            camera,
            &mut out,
        )
        .unwrap();
        let limit = limit.map_or(-1.0, f64::from);
        assert_eq!(out.to_vec().unwrap(), [200.5, limit, shape.digest(), 255.25, 2.5]);
    }
    lone(gpu.grid(1, 1), [None, Some(camera)], &mut out.slice_mut(..1)).unwrap();
    assert_eq!(out.to_vec().unwrap()[0], 2.5);
}

#[test]
fn a_large_enum_arrives() {
    let gpu = Gpu::auto().unwrap();
    let mut out = gpu.zeros(70).unwrap();
    let words = std::array::from_fn(|at| at as u32 * 3);
    shapes::look_up(gpu.fitted(), Table::Words(words), &mut out).unwrap();
    assert_eq!(out.to_vec().unwrap(), words);
    shapes::look_up(gpu.fitted(), Table::Flags(words.map(|it| it % 2 == 1)), &mut out).unwrap();
    assert_eq!(out.to_vec().unwrap(), words.map(|it| it % 2));
}

#[test]
fn each_instance_has_its_own_layout() {
    let gpu = Gpu::auto().unwrap();
    let (mut bytes, mut floats) = (gpu.zeros(3).unwrap(), gpu.zeros(1).unwrap());
    shapes::generic(
        gpu.grid(1, 1),
        [(false, Some(1u8)), (true, None), (true, Some(3))],
        &mut bytes,
    )
    .unwrap();
    shapes::generic(gpu.grid(1, 1), [(true, Some(0.1))], &mut floats).unwrap();
    assert_eq!((bytes.to_vec().unwrap(), floats.to_vec().unwrap()), (vec![0, 0, 3], vec![0.1]));
}

#[kernel]
fn letters(first: char, rest: [Option<char>; 2], out: &mut [u32; 3]) {
    *out = [Some(first), rest[0], rest[1]].map(|letter| letter.map_or(0, u32::from));
}

#[test]
fn characters_arrive() {
    let gpu = Gpu::auto().unwrap();
    let mut out = gpu.zeros(3).unwrap();
    letters(gpu.grid(1, 1), 'é', [None, Some(char::MAX)], &mut out).unwrap();
    assert_eq!(out.to_vec().unwrap(), [0xe9, 0, 0x10_ffff]);
}

#[kernels]
mod ecosystem {
    use std::num::{NonZero, Wrapping};

    use glam::{Mat3, Vec3};
    use num_complex::Complex;

    pub struct Light {
        pub turn: Option<Mat3>,
        pub direction: Vec3,
        pub phase: (Complex<f64>, Wrapping<u8>, Option<NonZero<u16>>),
    }

    #[kernel]
    pub fn shine(light: Light, direction: &mut Vec3, phase: &mut f64) {
        *direction = light.turn.map_or(light.direction, |turn| turn * light.direction);
        *phase = light.phase.0.im
            + light.phase.1.0 as f64
            + light.phase.2.map_or(0, NonZero::get) as f64;
    }
}

#[test]
fn other_crates_types_are_fields() {
    use glam::{Mat3, Vec3};
    let gpu = Gpu::auto().unwrap();
    let (mut direction, mut sum) = (gpu.zeros(1).unwrap(), gpu.zeros(1).unwrap());
    let turn = Some(Mat3::from_diagonal(Vec3::new(1.0, 2.0, 3.0)));
    let phase = (
        num_complex::Complex::new(1.0, 0.5),
        std::num::Wrapping(200),
        std::num::NonZero::new(1000),
    );
    let light = ecosystem::Light { turn, direction: Vec3::splat(2.0), phase };
    ecosystem::shine(gpu.grid(1, 1), light, &mut direction, &mut sum).unwrap();
    assert_eq!(
        (direction.to_vec().unwrap()[0], sum.to_vec().unwrap()[0]),
        (Vec3::new(2.0, 4.0, 6.0), 1200.5)
    );
}

#[kernels]
mod counters {
    use std::num::{Saturating, Wrapping};

    #[kernel]
    pub fn add(sums: &mut [Wrapping<u8>], level: &mut Saturating<u8>, step: Wrapping<u8>) {
        sums.iter_mut().for_each(|sum| *sum += step);
        *level += step.0;
    }
}

#[test]
fn a_buffer_holds_numbers_that_wrap_or_saturate() {
    use std::num::{Saturating, Wrapping};
    let gpu = Gpu::auto().unwrap();
    let mut sums = gpu.upload(&[1, 200].map(Wrapping)).unwrap();
    let mut level = gpu.upload(&[Saturating(200)]).unwrap();
    counters::add(gpu.grid(1, 1), &mut sums, &mut level, Wrapping(100)).unwrap();
    assert_eq!(sums.to_vec().unwrap(), [101, 44].map(Wrapping));
    assert_eq!(level.to_vec().unwrap(), [Saturating(255)]);
}
