//! Times our way of doing some work, and CUB's.
//!
//! The two take turns, and a ratio is the median of the rounds' own. Each is timed by the GPU in two ways: replayed
//! from a graph, where no host's time counts, and called on a stream, where it counts if the host is the slower.

use cudarun::{Gpu, Result, Stream};
use cudarun_examples::{Outcome, median, median_ratio};

pub const ROUNDS: usize = 15;

pub struct Bench {
    pub gpu: Gpu,
    /// The cases to run have one of these in their names. With none, all run.
    pub names: Vec<String>,
}

pub type Work<'a> = &'a mut dyn FnMut(&Stream) -> Result<()>;

impl Bench {
    /// The name of a case of `len` elements, if it is to run.
    pub fn case(&self, what: &str, len: usize) -> Option<String> {
        let name = format!("{what} 2^{}", len.ilog2());
        (self.names.is_empty() || self.names.iter().any(|it| name.contains(it))).then_some(name)
    }

    /// Prints a row. Both have left their results on return.
    pub fn compare<'a>(&self, case: &str, len: usize, ours: Work<'a>, cub: Work<'a>) -> Outcome {
        let calls = ((1 << 28) / len).clamp(1, 100);
        let repeat = |work: Work, stream: &Stream| (0..calls).try_for_each(|_| work(stream));
        let (gpu, mut works) = (&self.gpu, [ours, cub]);
        let mut graphs = Vec::new();
        for work in &mut works {
            work(gpu)?;
            graphs.push(gpu.capture(|stream| repeat(*work, stream))?);
        }
        let replayed = rounds(|who| {
            graphs[who].launch()?;
            Ok(gpu.time(|_| graphs[who].launch())?.as_secs_f64() / calls as f64)
        })?;
        let called = rounds(|who| {
            Ok(gpu.time(|stream| repeat(works[who], stream))?.as_secs_f64() / calls as f64)
        })?;
        print!("{case:<36}");
        for (how, [ours, cub]) in [("graph", replayed), ("stream", called)] {
            let [time, theirs] = [&ours, &cub].map(|seconds| median(seconds) * 1e6);
            print!("  {how} {time:>8.2} / {theirs:>8.2} µs = {:.3}", median_ratio(&ours, &cub));
        }
        println!();
        Ok(())
    }
}

/// Each one's seconds in each round, after one to warm up.
fn rounds(mut turn: impl FnMut(usize) -> Result<f64>) -> Result<[Vec<f64>; 2]> {
    let mut samples = [Vec::new(), Vec::new()];
    for round in 0..=ROUNDS {
        for who in [round % 2, 1 - round % 2] {
            let seconds = turn(who)?;
            samples[who].extend((round > 0).then_some(seconds));
        }
    }
    Ok(samples)
}
