//! Tile kernels in `bf16` beside cuBLAS, cuDNN, Triton and CUDA C++, with random normal inputs and every result
//! checked. It needs an H100 or H200, cuBLAS, NVRTC, and a `python3` with PyTorch 2.9 or later.
//!
//! An argument chooses the cases whose names contain it, such as `large`, `model`, `mma` or `attention`.
//! `--no-triton` saves the time that Triton takes to compile, and `--no-python` leaves out cuDNN and PyTorch too.

mod contest;
mod kernels;
mod python;

use std::collections::BTreeMap;
use std::env;

use cudarun::blas::{self, Matrix, MatrixMut};
use cudarun::half::bf16;
use cudarun::jit::Code;
use cudarun::prelude::*;
use cudarun::tile::Form;
use cudarun_examples::Outcome;

use contest::{Contest, ROUNDS};
use kernels::{layers, plain};
use python::Python;

#[derive(Clone, Copy, PartialEq)]
enum Work {
    /// `linear` with tiles of 128 by 256, for so many rows, outputs and inputs.
    Linear([usize; 3]),
    /// The same with the tile that the tuner picks.
    Tuned([usize; 3]),
    /// The same as `Linear` with no `wgmma` or TMA, beside such a kernel in CUDA C++.
    Mma([usize; 3]),
    Attention {
        is_causal: bool,
        is_fast: bool,
    },
}

/// A model's rows are the tokens of a prompt or of a batch.
const CASES: [(&str, Work); 20] = [
    ("large 4096", Work::Linear([4096; 3])),
    ("large 8192", Work::Linear([8192; 3])),
    ("large 8192x8192x1024", Work::Linear([8192, 8192, 1024])),
    ("large 4000", Work::Linear([4000; 3])),
    ("model Llama-3-8B qkv", Work::Tuned([4096, 6144, 4096])),
    ("model Llama-3-8B gate and up", Work::Tuned([2048, 28672, 4096])),
    ("model Llama-3-8B down", Work::Tuned([2048, 4096, 14336])),
    ("model Llama-3-8B vocabulary", Work::Tuned([256, 128_256, 4096])),
    ("model Llama-3-70B output", Work::Tuned([1024, 8192, 8192])),
    ("model Llama-2-7B up, decoding", Work::Tuned([128, 11008, 4096])),
    ("model GPT-2 up", Work::Tuned([8 * 1024, 3072, 768])),
    ("model GPT-2 vocabulary, padded", Work::Tuned([2 * 1024, 50304, 768])),
    ("model BERT down", Work::Tuned([32 * 384, 1024, 4096])),
    ("model ViT-B/16 qkv", Work::Tuned([64 * 197, 2304, 768])),
    ("mma 4096", Work::Mma([4096; 3])),
    ("mma 8192", Work::Mma([8192; 3])),
    ("attention causal", Work::Attention { is_causal: true, is_fast: true }),
    ("attention full", Work::Attention { is_causal: false, is_fast: true }),
    ("attention causal, f32::exp2", Work::Attention { is_causal: true, is_fast: false }),
    ("attention full, f32::exp2", Work::Attention { is_causal: false, is_fast: false }),
];

struct Bench<'a> {
    gpu: &'a Gpu,
    python: Option<&'a Python>,
    has_triton: bool,
}

impl<'a> Bench<'a> {
    fn normal(&self, len: usize, seed: u64) -> Outcome<Buffer<bf16>> {
        let mut x = self.gpu.zeros(len)?;
        plain::normal(self.gpu.over(len), &mut x, seed)?;
        Ok(x)
    }

    fn check(
        &self,
        found: &Buffer<bf16>,
        wanted: &Buffer<bf16>,
        floor: f32,
        slack: f32,
    ) -> Outcome {
        let mut wrong = self.gpu.zeros(1)?;
        plain::count_wrong(self.gpu.over(found.len()), found, wanted, floor, slack, &mut wrong)?;
        match wrong.to_vec()?[0] {
            0 => Ok(()),
            wrong => Err(format!("{wrong} of {} results are wrong", found.len()).into()),
        }
    }

    fn linear(&self, work: Work, [m, n, k]: [usize; 3]) -> Outcome<Contest<'a>> {
        let (gpu, mut contest) = (self.gpu, Contest::new(2.0 * (m * n * k) as f64));
        let (x, w) = (self.normal(m * k, 1)?, self.normal(n * k, 2)?);
        let (mut y, mut wanted) = (gpu.filled(m * n, bf16::NAN)?, gpu.zeros(m * n)?);
        let form = if matches!(work, Work::Mma(_)) { Form::Mma } else { Form::Wgmma };
        let mut ours = |stream: &Stream, tile: layers::linear| {
            let (x, w, y) = (x.shaped([m, k]), w.shaped([n, k]), y.shaped_mut([m, n]));
            tile.launch(stream.fitted().tile_form(form), x, w, y)
        };
        let tile = match work {
            Work::Tuned(sizes) => gpu.tune(sizes, layers::linear::CANDIDATES, &mut ours)?,
            _ => layers::linear { R: 128, C: 256, THREADS: 256 },
        };
        contest.note(format!("ours {}x{}", tile.R, tile.C));
        contest.add("ours", gpu, |stream| ours(stream, tile))?;
        contest.add("cuBLAS", gpu, |stream| {
            let (x, w) = (Matrix::row_major(&x, m, k), Matrix::col_major(&w, k, n));
            blas::gemm(stream, 1.0, x, w, 0.0, MatrixMut::row_major(&mut wanted, m, n))
        })?;
        // The results are of about the size of the root of `k`.
        let slack = (k as f32).sqrt() / 2048.0;
        self.check(&y, &wanted, 0.0, slack)?;

        if form == Form::Mma {
            let module = gpu.load(&Code::cuda(include_str!("gemm_mma.cu")))?;
            let twin =
                module.function::<(&[bf16], &[bf16], &mut [bf16], i32, i32, i32)>("gemm_mma")?;
            contest.add("CUDA C++", gpu, |stream| {
                let launch = stream.grid(m / 128 * (n / 256), 256).shared_bytes(193 << 10);
                // SAFETY: the sizes are those of the buffers and whole tiles, and the memory holds four stages.
                unsafe { twin.launch(launch, &x, &w, &mut y, m as i32, n as i32, k as i32) }
            })?;
            self.check(&y, &wanted, f32::NEG_INFINITY, slack)?;
        } else if let Some(python) = self.python {
            contest.add_peer("PyTorch", python, [m, n, k])?;
            if self.has_triton {
                contest.add_peer("Triton", python, [m, n, k])?;
            }
        }
        Ok(contest)
    }

    fn attention(&self, is_causal: bool, is_fast: bool) -> Outcome<Contest<'a>> {
        let (gpu, shape @ [heads, length, width]) = (self.gpu, [64, 4096, 128]);
        let len = heads * length * width;
        let mut contest = Contest::new((len * length) as f64 * if is_causal { 2.0 } else { 4.0 });
        let (q, k, v) = (self.normal(len, 1)?, self.normal(len, 2)?, self.normal(len, 3)?);
        let (mut y, mut wanted) = (gpu.filled(len, bf16::NAN)?, gpu.zeros(len)?);
        contest.add("ours", gpu, |stream| {
            let [q, k, v] = [&q, &k, &v].map(|x| x.shaped(shape));
            let kernel = match (is_causal, is_fast) {
                (true, true) => layers::attention::<true, true>,
                (true, false) => layers::attention::<true, false>,
                (false, true) => layers::attention::<false, true>,
                (false, false) => layers::attention::<false, false>,
            };
            kernel(stream.fitted(), q, k, v, y.shaped_mut(shape))
        })?;
        plain::attention(
            gpu.over(heads * length * 32),
            &q,
            &k,
            &v,
            &mut wanted,
            length,
            is_causal,
        )?;
        // Ours rounds the weights to `bf16`. That shows most in the first causal rows, which average few values.
        self.check(&y, &wanted, f32::NEG_INFINITY, if is_causal { 8e-3 } else { 2e-3 })?;
        if let Some(python) = self.python {
            contest.add_peer("cuDNN", python, [heads, length, is_causal.into()])?;
        }
        Ok(contest)
    }

    fn run(&self, names: &[String]) -> Outcome {
        let (mut tuned, mut failed) = (BTreeMap::<_, Vec<f64>>::new(), Vec::new());
        for (name, work) in CASES {
            if !names.is_empty() && !names.iter().any(|chosen| name.contains(chosen)) {
                continue;
            }
            let contest = match work {
                Work::Linear(sizes) | Work::Tuned(sizes) | Work::Mma(sizes) => {
                    self.linear(work, sizes)
                }
                Work::Attention { is_causal, is_fast } => self.attention(is_causal, is_fast),
            };
            match contest.and_then(|contest| contest.run(name)) {
                Ok(ratios) if matches!(work, Work::Tuned(_)) => ratios
                    .into_iter()
                    .for_each(|(peer, ratio)| tuned.entry(peer).or_default().push(ratio)),
                Ok(_) => {}
                Err(error) => {
                    println!("{name}: {error}");
                    failed.push(name);
                }
            }
        }
        for (peer, ratios) in tuned {
            let mean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
            println!("geometric mean of {} models' shapes: {mean:.3} of {peer}", ratios.len());
        }
        if failed.is_empty() { Ok(()) } else { Err(format!("these failed: {failed:?}").into()) }
    }
}

fn main() -> Outcome {
    let (flags, names): (Vec<_>, Vec<_>) =
        env::args().skip(1).partition(|word| word.starts_with('-'));
    let has = |flag: &str| flags.iter().any(|given| given == flag);
    let run = |python: Option<&Python>| {
        let gpu = Gpu::open(0)?;
        println!("{}, CUDA {:?}; medians of {ROUNDS} rounds", gpu.name(), gpu.driver_version());
        println!("A ratio is our speed over the other's.");
        Bench { gpu: &gpu, python, has_triton: !has("--no-triton") }.run(&names)
    };
    if has("--no-python") { run(None) } else { Python::with(|python| run(Some(python))) }
}
