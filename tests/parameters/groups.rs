//! Structs, enums, tuples and arrays that hold buffers.

use cudarun::ErrorKind;
use cudarun::prelude::*;
use cudarun_tests::assert_fails;

#[kernels]
mod sparse {
    use cudarun::prelude::*;

    #[derive(Clone, Copy)]
    pub struct Csr<'a, T: Number> {
        pub starts: &'a [u32],
        pub columns: &'a [u32],
        pub values: &'a [T],
    }

    impl<T: Number> Csr<'_, T> {
        pub fn row_times(&self, row: usize, x: &[T]) -> T {
            let mut sum = T::ZERO;
            for at in self.starts[row] as usize..self.starts[row + 1] as usize {
                sum += self.values[at] * x[self.columns[at] as usize];
            }
            sum
        }
    }
}

#[kernels(uses(sparse))]
mod kernels {
    use cudarun::prelude::*;

    pub struct Particles<'a, 'b>
    where
        'b: 'a,
    {
        pub position: &'a mut [f32],
        pub velocity: &'b [f32],
        pub step: Step,
    }

    pub struct Step {
        pub seconds: f32,
        pub floor: Option<f32>,
    }

    #[kernel]
    pub fn advance(particles: Particles) {
        let Particles { position, velocity, step } = particles;
        for (at, position) in grid::each(position) {
            *position =
                (*position + velocity[at] * step.seconds).max(step.floor.unwrap_or(f32::MIN));
        }
    }

    #[kernel]
    pub fn copy_out(from: &Particles, to: &mut Particles) {
        for (at, position) in grid::each(&mut *to.position) {
            *position = from.position[at];
        }
    }

    pub struct Product<'a, T: Number>(pub sparse::Csr<'a, T>, pub (&'a [T], &'a mut [T]));

    #[kernel(T = [f32, i64])]
    pub fn multiply<T: Number>(Product(matrix, (x, y)): Product<T>) {
        for (row, y) in grid::each(y) {
            *y = matrix.row_times(row, x);
        }
    }

    pub enum Source<'a> {
        Zero,
        Constant(u32),
        Image { pixels: Shaped<'a, u32, 2>, gain: &'a u32 },
    }

    pub struct Pair<A, B> {
        pub first: A,
        pub second: B,
    }

    #[kernel]
    pub fn paint(job: Pair<Source, ShapedMut<u32, 2>>, bias: (Option<&[u32]>,)) {
        for ([row, col], out) in grid::each(job.second) {
            *out = bias.0.map_or(0, |bias| bias[col])
                + match job.first {
                    Source::Zero => 0,
                    Source::Constant(value) => value,
                    Source::Image { pixels, gain } => pixels[[row, col]] * *gain,
                };
        }
    }

    pub struct Filter<'a> {
        pub taps: [u32; 80],
        pub planes: [&'a [u32]; 3],
        pub out: &'a mut [u32],
    }

    #[kernel]
    pub fn filter(it: Filter) {
        for (at, out) in grid::each(it.out) {
            *out = it.planes[at % 3][0] * it.taps[at];
        }
    }

    pub struct Matrices<'a> {
        pub a: Shaped<'a, f32, 2>,
        pub c: ShapedMut<'a, f32, 2>,
    }

    #[kernel(block = 128)]
    pub fn double_tiles(it: Matrices) {
        for (corner, out) in it.c.tiles::<16, 16>() {
            let tile = it.a.window::<16, 16>(corner).load();
            out.store(tile * 2.0);
        }
    }
}

/// No kernel can take these, and the host's use of them must still compile.
#[allow(dead_code)]
#[kernels]
mod others {
    pub struct List<'a>(&'a [u8], Option<&'a List<'a>>);
    pub struct Cursor<'a>(&'a [u8], std::slice::Iter<'a, u8>);
    pub struct Unsized<'a, T: ?Sized>(&'a T);
    pub struct Named<'a>(&'a [u8], &'a str, Vec<u8>);
    pub struct Taken<'a>(&'a [u8]);
    pub struct TakenArgs;
    pub struct Iterating<I: IntoIterator>(I);
    pub struct Nested<'a>(Iterating<&'a [u8]>);
    pub struct Static<const ON: bool = true>(&'static [u8]);
    pub enum Never {}
}

use kernels::{FilterArgs, Pair, ParticlesArgs, ProductArgs, SourceArgs, Step};

const SECOND: Step = Step { seconds: 1.0, floor: None };

#[test]
fn a_struct_of_slices_is_fitted() {
    let gpu = Gpu::auto().unwrap();
    let velocity = gpu.upload(&(0..1000).map(|it| -it as f32).collect::<Vec<_>>()).unwrap();
    let mut position = gpu.filled(1000, 10.0).unwrap();
    let step = Step { seconds: 2.0, floor: Some(7.0) };
    let particles = ParticlesArgs { position: &mut position, velocity: &velocity, step };
    kernels::advance(gpu.fitted(), particles).unwrap();
    assert_eq!(position.to_vec().unwrap(), [&[10.0, 8.0][..], &[7.0; 998]].concat());
}

#[test]
fn a_group_is_passed_by_reference_many_times() {
    let gpu = Gpu::auto().unwrap();
    let (mut a, mut b) = (gpu.upload(&[1.0, 2.0]).unwrap(), gpu.zeros(2).unwrap());
    let velocity = gpu.zeros(0).unwrap();
    let from = ParticlesArgs { position: &mut a, velocity: &velocity, step: SECOND };
    let mut to = ParticlesArgs { position: &mut b, velocity: &velocity, step: SECOND };
    for _ in 0..2 {
        kernels::copy_out(gpu.fitted(), &from, &mut to).unwrap();
    }
    assert_eq!(b.to_vec().unwrap(), [1.0, 2.0]);
}

#[test]
fn groups_nest_across_modules_and_are_generic() {
    let gpu = Gpu::auto().unwrap();
    let (starts, columns, values, x) = ([0, 2, 3], [0, 2, 1], [2, 3, 4i64], [1, 10, 100]);
    let on_host = sparse::Csr { starts: &starts, columns: &columns, values: &values };
    let matrix = sparse::CsrArgs {
        starts: &gpu.upload(&starts).unwrap(),
        columns: &gpu.upload(&columns).unwrap(),
        values: &gpu.upload(&values).unwrap(),
    };
    let (given, mut y) = (gpu.upload(&x).unwrap(), gpu.zeros(2).unwrap());
    for _ in 0..2 {
        kernels::multiply(gpu.fitted(), ProductArgs(matrix, (&given, &mut y))).unwrap();
    }
    assert_eq!(y.to_vec().unwrap(), [0, 1].map(|row| on_host.row_times(row, &x)));
}

#[test]
fn an_enum_holds_buffers_in_some_variants() {
    let gpu = Gpu::auto().unwrap();
    let (input, mut out) = (gpu.upload(&[1, 2, 3, 4, 5, 6]).unwrap(), gpu.zeros(4).unwrap());
    let (gain, bias) = (input.slice(2..3), input.slice(4..));
    let image = SourceArgs::Image { pixels: input.strided([2, 2], [3, 1]), gain: &gain };
    for (first, bias, expected) in [
        (image, None, [3, 6, 12, 15]),
        (SourceArgs::Constant(10), Some(&*bias), [15, 16, 15, 16]),
        (SourceArgs::Zero, None, [0; 4]),
    ] {
        kernels::paint(gpu.fitted(), Pair { first, second: out.shaped_mut([2, 2]) }, (bias,))
            .unwrap();
        assert_eq!(out.to_vec().unwrap(), expected);
    }
}

#[test]
fn a_large_group_has_an_array_of_slices() {
    let gpu = Gpu::auto().unwrap();
    let ([a, b, c], mut out) =
        ([1, 10, 100].map(|it| gpu.filled(1, it).unwrap()), gpu.zeros(80).unwrap());
    let taps = std::array::from_fn(|at| at as u32);
    kernels::filter(gpu.fitted(), FilterArgs { taps, planes: [&a, &b, &c], out: &mut out })
        .unwrap();
    assert_eq!(out.to_vec().unwrap(), taps.map(|at| at * 10u32.pow(at % 3)));
}

#[test]
fn a_kernel_with_tiles_takes_a_group() {
    let gpu = Gpu::auto().unwrap();
    let (a, mut c) = (gpu.filled(400, 1.5).unwrap(), gpu.zeros(400).unwrap());
    let both = kernels::MatricesArgs { a: a.shaped([20, 20]), c: c.shaped_mut([20, 20]) };
    kernels::double_tiles(gpu.fitted(), both).unwrap();
    assert_eq!(c.to_vec().unwrap(), [3.0; 400]);
}

#[test]
fn a_panic_reaches_only_what_a_group_writes() {
    let gpu = Gpu::auto().unwrap();
    let (mut short, mut long) = (gpu.zeros(1).unwrap(), gpu.zeros(2).unwrap());
    let velocity = gpu.zeros(1).unwrap();
    let from = ParticlesArgs { position: &mut short, velocity: &velocity, step: SECOND };
    let mut to = ParticlesArgs { position: &mut long, velocity: &velocity, step: SECOND };
    kernels::copy_out(gpu.fitted(), &from, &mut to).unwrap();
    assert_fails(long.to_vec(), ErrorKind::KernelPanic, &["the index is 1"]);
    assert_eq!((short.to_vec().unwrap(), velocity.to_vec().unwrap()), (vec![0.0], vec![0.0]));
}

#[test]
fn streams_and_graphs_order_a_group_s_buffers() {
    let gpu = Gpu::auto().unwrap();
    let other = gpu.stream().unwrap();
    let (mut position, mut velocity) = (gpu.zeros(3).unwrap(), other.filled(3, 1.0).unwrap());
    let graph = gpu.capture(|stream| {
        let particles =
            ParticlesArgs { position: &mut position, velocity: &velocity, step: SECOND };
        kernels::advance(stream.fitted(), particles)
    });
    let graph = graph.unwrap();
    graph.launch().unwrap();
    other.fill(&mut velocity, 10.0).unwrap();
    drop(velocity);
    graph.launch().unwrap();
    assert_eq!(position.to_vec().unwrap(), [11.0; 3]);
    assert!(graph.to_dot().contains("particles.velocity"));
}
