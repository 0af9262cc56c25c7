//! Times several ways of doing the same work.
//!
//! A GPU's clock sinks under this load, and recovers in a pause. So the contestants take short turns, in an order
//! that rotates, and a ratio is the median of the rounds' own. A turn replays a graph twice and times the second
//! replay, so no host's time counts.

use cudarun::{Gpu, Stream};
use cudarun_examples::{Outcome, median, median_ratio};

use crate::python::Python;

pub const ROUNDS: usize = 21;
/// The arithmetic of one replay, which is about 3 ms on an H100.
const TURN_FLOPS: f64 = 2e12;
const MOST_LAUNCHES: usize = 60;

/// Takes a turn, and gives the seconds of one launch.
type Turn<'a> = Box<dyn Fn() -> Outcome<f64> + 'a>;

pub struct Contest<'a> {
    flops: f64,
    launches: usize,
    contestants: Vec<(&'static str, Turn<'a>)>,
    notes: Vec<String>,
}

impl<'a> Contest<'a> {
    /// The first to be added is ours.
    pub fn new(flops: f64) -> Self {
        let launches = ((TURN_FLOPS / flops).ceil() as usize).min(MOST_LAUNCHES);
        Self { flops, launches, contestants: Vec::new(), notes: Vec::new() }
    }

    /// Adds one that this process launches. Its results are there on return.
    pub fn add(
        &mut self,
        name: &'static str,
        gpu: &'a Gpu,
        mut launch: impl FnMut(&Stream) -> cudarun::Result<()>,
    ) -> Outcome {
        launch(gpu)?;
        let launches = self.launches;
        let graph = gpu.capture(|stream| (0..launches).try_for_each(|_| launch(stream)))?;
        let turn = move || {
            graph.launch()?;
            Ok(gpu.time(|_| graph.launch())?.as_secs_f64() / launches as f64)
        };
        self.contestants.push((name, Box::new(turn)));
        Ok(())
    }

    /// Adds one of those in `peers.py`.
    pub fn add_peer(
        &mut self,
        name: &'static str,
        python: &'a Python,
        sizes: [usize; 3],
    ) -> Outcome {
        let ([a, b, c], peer) = (sizes, name.to_lowercase());
        self.note(format!("{name} {}", python.ask(&format!("{peer} {a} {b} {c}"))?));
        let request = format!("time {peer} {}", self.launches);
        self.contestants.push((name, Box::new(move || Ok(python.ask(&request)?.parse()?))));
        Ok(())
    }

    pub fn note(&mut self, note: String) {
        self.notes.push(note);
    }

    /// Prints a row, and gives our speed over each other contestant's.
    pub fn run(self, case: &str) -> Outcome<Vec<(&'static str, f64)>> {
        let count = self.contestants.len();
        let mut samples = vec![Vec::new(); count];
        for round in 0..=ROUNDS {
            for index in (round..round + count).map(|turn| turn % count) {
                let seconds = self.contestants[index].1()?;
                samples[index].extend((round > 0).then_some(seconds));
            }
        }
        let seconds = median(&samples[0]);
        print!("{case:<34}{:>9.1} µs{:>5.0} TFLOP/s", seconds * 1e6, self.flops / seconds / 1e12);
        let others = self.contestants.iter().zip(&samples).skip(1);
        let ratios: Vec<_> =
            others.map(|((name, _), times)| (*name, median_ratio(times, &samples[0]))).collect();
        ratios.iter().for_each(|(name, ratio)| print!("  {ratio:.3} of {name}"));
        println!("  {}", self.notes.join(", "));
        Ok(ratios)
    }
}
