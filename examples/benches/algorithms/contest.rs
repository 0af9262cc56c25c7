//! Times our way of doing some work, and CUB's.
//!
//! The two take turns, and a ratio is the median of the rounds' own. Each is timed by the GPU in two ways: replayed
//! from a graph, where no host's time counts, and called on a stream, where it counts if the host is the slower.

use std::time::Duration;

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
        let works = &mut [ours, cub];
        print_row(
            case,
            [("graph", self.replayed(len, works)?), ("stream", self.called(len, works)?)],
        );
        Ok(())
    }

    /// For work that changes its input. Each call follows `restore`, whose own time is then taken off.
    /// Unless `is_recordable`, it is timed only on a stream.
    pub fn compare_after(
        &self,
        (case, len, is_recordable): (&str, usize, bool),
        restore: &dyn Fn(&Stream) -> Result<()>,
        ours: Work,
        cub: Work,
    ) -> Outcome {
        let works: &mut [Work; 3] = &mut [
            &mut |stream| restore(stream),
            &mut |stream| restore(stream).and_then(|()| ours(stream)),
            &mut |stream| restore(stream).and_then(|()| cub(stream)),
        ];
        let net = |[alone, both @ ..]: [Vec<f64>; 3]| {
            both.map(|seconds| seconds.iter().map(|it| it - median(&alone)).collect())
        };
        let replayed = is_recordable.then(|| self.replayed(len, works)).transpose()?;
        let called = ("stream", net(self.called(len, works)?));
        print_row(case, replayed.map(|it| ("graph", net(it))).into_iter().chain([called]));
        Ok(())
    }

    fn replayed<const N: usize>(&self, len: usize, works: &mut [Work; N]) -> Result<[Vec<f64>; N]> {
        let mut graphs = Vec::new();
        for work in works {
            work(&self.gpu)?;
            graphs.push(self.gpu.capture(|stream| repeat(len, *work, stream))?);
        }
        rounds(len, |who| {
            graphs[who].launch()?;
            self.gpu.time(|_| graphs[who].launch())
        })
    }

    fn called<const N: usize>(&self, len: usize, works: &mut [Work; N]) -> Result<[Vec<f64>; N]> {
        rounds(len, |who| self.gpu.time(|stream| repeat(len, works[who], stream)))
    }
}

/// How many calls are timed together.
fn calls(len: usize) -> usize {
    ((1 << 28) / len).clamp(1, 100)
}

fn repeat(len: usize, work: Work, stream: &Stream) -> Result<()> {
    (0..calls(len)).try_for_each(|_| work(stream))
}

/// Each one's seconds for a call in each round, after one to warm up.
fn rounds<const N: usize>(
    len: usize,
    mut turn: impl FnMut(usize) -> Result<Duration>,
) -> Result<[Vec<f64>; N]> {
    let mut samples = [const { Vec::new() }; N];
    for round in 0..=ROUNDS {
        for who in (round..round + N).map(|who| who % N) {
            let seconds = turn(who)?.as_secs_f64() / calls(len) as f64;
            samples[who].extend((round > 0).then_some(seconds));
        }
    }
    Ok(samples)
}

fn print_row(case: &str, timings: impl IntoIterator<Item = (&'static str, [Vec<f64>; 2])>) {
    print!("{case:<36}");
    for (how, [ours, cub]) in timings {
        let [time, theirs] = [&ours, &cub].map(|seconds| median(seconds) * 1e6);
        print!("  {how} {time:>8.2} / {theirs:>8.2} µs = {:.3}", median_ratio(&ours, &cub));
    }
    println!();
}
