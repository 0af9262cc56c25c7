//! Each kernel's inputs and launches, with the sizes and shapes of the yardstick.

use cubecl::prelude::*;
use cubecl::server::Handle;
use cubecl::std::tensor::TensorHandle;
use cubek::matmul::definition::MatmulElems;
use cubek::matmul::multi_level::Strategy as Routine;
use cubek::matmul::{launch::launch_ref, strategy::Strategy};
use cubek::std::InputBinding;

use crate::{Outcome, kernels};

/// One kernel, on one set of inputs.
pub struct Trial {
    /// The ways to launch it.
    pub ways: &'static [&'static str],
    /// Queues a launch in one of those ways, with this output.
    pub launch: Box<dyn Fn(&str, &Handle) -> Outcome + Sync>,
    pub output_len: usize,
    /// Some elements of an output that started as zeros, after one launch.
    pub expected: Vec<(usize, f64)>,
}

/// Between 0 and 1. Their period is prime, so that no stride meets the same ones again.
fn floats(client: &Client, len: usize, seed: u32) -> (Vec<f32>, Handle) {
    let next = |state: &u32| Some(state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223));
    let states = std::iter::successors(Some(seed), next).take(PERIOD);
    let mut all = states.map(|state| state as f32 / 2f32.powi(32)).collect::<Vec<_>>();
    all = all.repeat(len.div_ceil(PERIOD));
    all.truncate(len);
    let handle = client.create_from_slice(f32::as_bytes(&all));
    (all, handle)
}

const PERIOD: usize = 131_071;

fn whole(handle: &Handle) -> BufferArg {
    // SAFETY: the length is the buffer's own.
    unsafe { BufferArg::from_raw_parts(handle.clone(), handle.size_in_used() as usize / 4) }
}

fn tensor(handle: &Handle, shape: &[usize]) -> TensorBinding {
    TensorHandle::new_contiguous(shape.to_vec(), handle.clone(), f32::elem_type_native()).binding()
}

/// Launches a kernel with CubeCL's bounds checks, or without them.
macro_rules! launch {
    ($way:expr, $kernel:ident $arguments:tt) => {
        match $way {
            "checked" => kernels::$kernel::launch $arguments,
            // SAFETY: the sizes and the shape are those that the kernel's source asks for.
            _ => unsafe { kernels::$kernel::launch_unchecked $arguments },
        }
    };
}

pub fn saxpy(client: Client) -> Trial {
    let n = 1 << 26;
    let (host, x) = floats(&client, n, 1);
    // wgpu allows 65,535 blocks along an axis.
    let blocks = |threads: usize| CubeCount::new_2d(1 << 15, (threads / 256 >> 15) as u32);
    let launch = move |way: &str, y: &Handle| {
        let (block, x, y) = (CubeDim::new_1d(256), whole(&x), whole(y));
        if way == "vectors" {
            use kernels::saxpy_vectors::launch_unchecked;
            // SAFETY: both buffers are as long, and hold whole vectors.
            unsafe { launch_unchecked(&client, blocks(n / 4), block, 4, 1.5, x, y) }
        } else {
            launch!(way, saxpy(&client, blocks(n), block, 1.5, x, y))
        }
        Ok(())
    };
    let expected = (0..n).rev().step_by(9973).map(|i| (i, 1.5 * f64::from(host[i]))).collect();
    let ways = &["checked", "unchecked", "vectors"];
    Trial { ways, launch: Box::new(launch), output_len: n, expected }
}

pub fn reduce_sum(client: Client) -> Trial {
    let (n, blocks) = (1 << 26, 1056);
    let (host, x) = floats(&client, n, 1);
    let launch = move |way: &str, total: &Handle| {
        if way == "library" {
            let (x, total) = (tensor(&x, &[n]), tensor(total, &[1]));
            cubek::reduce::shared_sum(&client, x, total, blocks, f32::elem_type_native())?;
        } else {
            let (grid, block) = (CubeCount::new_1d(blocks), CubeDim::new_1d(256));
            launch!(way, reduce_sum(&client, grid, block, whole(&x), whole(total)))
        }
        Ok(())
    };
    let sum = |len: usize| host[..len].iter().map(|&it| f64::from(it)).sum::<f64>();
    let expected = vec![(0, sum(PERIOD) * (n / PERIOD) as f64 + sum(n % PERIOD))];
    let ways = &["checked", "unchecked", "library"];
    Trial { ways, launch: Box::new(launch), output_len: 1, expected }
}

pub fn matmul(client: Client) -> Trial {
    let n = 4096;
    let ((left, a), (right, b)) = (floats(&client, n * n, 1), floats(&client, n * n, 2));
    let launch = move |way: &str, c: &Handle| {
        let strategy = match way {
            "library" => Strategy::Auto,
            "library-double" => Routine::DoubleUnit(Default::default()).into(),
            _ => {
                let (grid, block) = (CubeCount::new_2d(32, 32), CubeDim::new_1d(256));
                launch!(way, matmul(&client, grid, block, n, whole(&a), whole(&b), whole(c)));
                return Ok(());
            }
        };
        let float = f32::elem_type_native();
        let [a, b] = [&a, &b].map(|it| InputBinding::Normal(tensor(it, &[n, n]), float));
        let types = &mut MatmulElems::from_single_dtype(float);
        launch_ref(&strategy, &client, a, b, tensor(c, &[n, n]), types)
            .map_err(|error| format!("{error:?}").into())
    };
    let element = |at: usize| {
        let term = |k| f64::from(left[at / n * n + k]) * f64::from(right[k * n + at % n]);
        (at, (0..n).map(term).sum())
    };
    let expected = (0..n * n).rev().step_by(99_991).map(element).collect();
    let ways = &["checked", "unchecked", "library", "library-double"];
    Trial { ways, launch: Box::new(launch), output_len: n * n, expected }
}
