//! References to single values, and slices of buffers.

use cudarun::ErrorKind;
use cudarun::prelude::*;
use cudarun_tests::assert_fails;

#[kernels]
mod single {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy, Debug, PartialEq)]
    #[repr(C)]
    pub struct Stats {
        pub count: u32,
        pub largest: u32,
        pub sum: u64,
        pub spare: u64,
    }

    #[kernel]
    pub fn measure(x: &[u32], stats: &mut Stats, calls: Option<&mut u32>) {
        if let Some(&value) = x.get(thread::index()) {
            atomic::add(&mut stats.count, 1);
            atomic::max(&mut stats.largest, value);
            atomic::add(&mut stats.sum, value as u64);
        }
        if let (Some(calls), 0) = (calls, thread::index()) {
            *calls += 1;
        }
    }

    #[kernel]
    pub fn spread(stats: &Stats, scale: &u32, offsets: &[u32; 3], out: &mut [u32; 300]) {
        for (at, out) in grid::each(&mut out[..]) {
            *out = stats.largest * scale + offsets[at % 3];
        }
    }
}

#[kernel]
fn sum_all(inputs: &[&[u32]], out: &mut [u32]) {
    for (at, out) in grid::each(out) {
        *out = inputs.iter().filter_map(|input| input.get(at)).sum();
    }
}

#[kernel(T = [u8, f32])]
fn deal<T: DeviceCopy>(cards: &[T], hands: &mut [&mut [T]]) {
    let (at, players) = (thread::index(), hands.len());
    if at < cards.len() {
        hands[at % players][at / players] = cards[at];
    }
}

#[kernel]
fn count_up(outputs: &mut [&mut [u32]]) {
    for (number, output) in outputs.iter_mut().enumerate() {
        for (at, out) in grid::each(&mut **output) {
            *out = (number * 10 + at) as u32;
        }
    }
}

#[kernels]
mod tables {
    use cudarun::prelude::*;

    #[derive(Clone, Copy)]
    pub enum Step {
        Add(u8),
        Scale { by: u16, is_twice: bool },
        Stop,
    }

    pub struct Layer<'a> {
        pub weights: Shaped<'a, u32, 2>,
        pub bias: Option<&'a u32>,
        pub out: &'a mut [u32],
    }

    pub fn run(steps: &[Step], mut value: u32) -> u32 {
        for step in steps {
            match *step {
                Step::Add(term) => value += term as u32,
                Step::Scale { by, is_twice } => value *= (by as u32).pow(1 + is_twice as u32),
                Step::Stop => break,
            }
        }
        value
    }

    #[kernel]
    pub fn apply(layers: &mut [Layer], steps: &[Step], ends: &[(u8, bool)]) {
        let layer = &mut layers[block::idx().x as usize];
        let row = thread::idx().x as usize;
        let (end, is_on) = ends[row];
        let sum: u32 = layer.weights.row(row)[..end as usize].iter().sum();
        if is_on {
            layer.out[row] =
                run(steps, sum + layer.weights[[row, 1]] + layer.bias.copied().unwrap_or(0));
        }
    }
}

#[test]
fn a_slice_from_the_host_holds_groups_and_enums() {
    use tables::{LayerArgs, Step};
    let gpu = Gpu::auto().unwrap();
    let (weights, bias) =
        (gpu.upload(&[1, 2, 3, 4, 5, 6, 7, 8, 9]).unwrap(), gpu.filled(1, 100).unwrap());
    let (mut a, mut b) = (gpu.zeros(3).unwrap(), gpu.zeros(3).unwrap());
    let mut layers = [
        LayerArgs { weights: weights.shaped([3, 3]), bias: None, out: &mut a },
        LayerArgs { weights: weights.strided([3, 2], [1, 1]), bias: Some(&bias), out: &mut b },
    ];
    let steps = [Step::Add(200), Step::Scale { by: 300, is_twice: true }, Step::Stop, Step::Add(1)];
    tables::apply(gpu.grid(2, 3), &mut layers, &steps, &[(1, true), (0, false), (2, true)])
        .unwrap();
    let run = |value| tables::run(&steps, value);
    assert_eq!(a.to_vec().unwrap(), [run(3), 0, run(23)]);
    assert_eq!(b.to_vec().unwrap(), [run(103), 0, run(111)]);
}

#[test]
fn a_reference_is_to_one_value_in_a_buffer_or_on_the_host() {
    let gpu = Gpu::auto().unwrap();
    let (x, mut stats) = (gpu.upload(&[3, 9, 4]).unwrap(), gpu.zeros(1).unwrap());
    let (mut calls, mut out) = (gpu.filled(1, 1).unwrap(), gpu.zeros(300).unwrap());
    single::measure(gpu.over(3), &x, &mut stats, Some(&mut calls)).unwrap();
    single::measure(gpu.over(3), &x, &mut stats, None).unwrap();
    let expected = single::Stats { count: 6, largest: 9, sum: 32, spare: 0 };
    assert_eq!(stats.to_vec().unwrap(), [expected]);

    single::spread(gpu.fitted(), &stats, &calls, &x, &mut out).unwrap();
    assert_eq!(out.to_vec().unwrap(), [21, 27, 22].repeat(100));
    single::spread(gpu.fitted(), &expected, &10, &[0, 1, 2], &mut out).unwrap();
    assert_eq!(out.to_vec().unwrap(), [90, 91, 92].repeat(100));
    let graph = gpu.capture(|it| single::spread(it.fitted(), &expected, &1, &[2, 1, 0], &mut out));
    graph.unwrap().launch().unwrap();
    assert_eq!(out.to_vec().unwrap(), [11, 10, 9].repeat(100));
}

#[test]
fn a_buffer_of_another_length_is_refused() {
    let gpu = Gpu::auto().unwrap();
    let x = gpu.zeros(1).unwrap();
    for len in [0, 2] {
        let result = single::measure(gpu.over(1), &x, &mut gpu.zeros(len).unwrap(), None);
        assert_fails(
            result,
            ErrorKind::InvalidLaunch,
            &[&format!("`stats` has {len} elements"), "exactly 1"],
        );
    }
}

#[test]
fn a_slice_holds_any_number_of_buffers() {
    let gpu = Gpu::auto().unwrap();
    let mut out = gpu.zeros(3).unwrap();
    for count in [0, 1, 2, 500] {
        let inputs: Vec<_> = (0..count).map(|at| gpu.filled(3 - at % 2, 1).unwrap()).collect();
        sum_all(gpu.fitted(), &inputs, &mut out).unwrap();
        assert_eq!(out.to_vec().unwrap(), [count, count, count.div_ceil(2)].map(|it| it as u32));
    }
}

#[test]
fn a_kernel_writes_a_slice_of_buffers() {
    let gpu = Gpu::auto().unwrap();
    let (mut a, mut b) = (gpu.zeros(3).unwrap(), gpu.zeros(2).unwrap());
    deal(gpu.over(5), &gpu.upload(&[1u8, 2, 3, 4, 5]).unwrap(), &mut [&mut a, &mut b]).unwrap();
    assert_eq!((a.to_vec().unwrap(), b.to_vec().unwrap()), (vec![1, 3, 5], vec![2, 4]));

    deal(gpu.over(5), &gpu.zeros(5).unwrap(), &mut [&mut b, &mut a]).unwrap();
    assert_fails(a.to_vec(), ErrorKind::KernelPanic, &["the len is 2"]);
}

#[test]
fn a_graph_keeps_a_slice_of_buffers() {
    let gpu = Gpu::auto().unwrap();
    let (mut all, mut sums) = (gpu.zeros(7).unwrap(), gpu.zeros(3).unwrap());
    let graph = gpu.capture(|stream| {
        let mut parts: Vec<_> = all.chunks_mut(3).collect();
        count_up(stream.over(2), &mut parts)?;
        sum_all(stream.fitted(), &parts, &mut sums)
    });
    let graph = graph.unwrap();
    for _ in 0..2 {
        gpu.zero(&mut all).unwrap();
        graph.launch().unwrap();
        assert_eq!(all.to_vec().unwrap(), [0, 1, 2, 10, 11, 12, 20]);
        assert_eq!(sums.to_vec().unwrap(), [30, 12, 14]);
    }
}
