//! Times trials, and leaves the buffers as they were.

use std::time::Duration;

use crate::error::Result;
use crate::graph::Trial;
use crate::lock;
use crate::stream::Stream;

/// Every candidate gets so many runs.
const FIRST_ROUNDS: usize = 3;
/// One that is then this much slower than the best gets no more.
const OUT_OF_REACH: f64 = 1.25;
/// The others get as many more as take the best one about this long, up to a limit.
const BUDGET: Duration = Duration::from_millis(20);
const MOST_ROUNDS: u128 = 40;

pub(super) struct Candidate {
    pub name: String,
    /// The error is why it is skipped.
    pub trial: Result<Trial>,
}

struct Runner<'a> {
    name: &'a str,
    trial: &'a Trial,
    times: Vec<Duration>,
}

impl Runner<'_> {
    fn median(&self) -> Duration {
        self.times[self.times.len() / 2]
    }
}

/// Each one's time, or why it is skipped.
pub(super) fn measure(stream: &Stream, all: &[Candidate]) -> Result<Vec<Result<Duration>>> {
    let runners = all.iter().filter_map(|Candidate { name, trial }| {
        Some(Runner { name, trial: trial.as_ref().ok()?, times: Vec::new() })
    });
    let mut runners: Vec<_> = runners.collect();
    // An earlier panic must not pass for a trial's.
    stream.sync()?;
    let undo = Trial::undoing(stream, &runners.iter().map(|it| it.trial).collect::<Vec<_>>())?;
    // A failure may have come between a trial and its undoing.
    race(stream, &undo, &mut runners).inspect_err(|_| _ = undo.launch())?;
    let mut medians = runners.iter().map(Runner::median);
    let time = |it: &Candidate| match &it.trial {
        Ok(_) => Ok(medians.next().unwrap_or_default()),
        Err(error) => Err(error.clone()),
    };
    Ok(all.iter().map(time).collect())
}

fn race(stream: &Stream, undo: &Trial, runners: &mut [Runner<'_>]) -> Result<()> {
    for runner in &mut *runners {
        let name = runner.name;
        let first = run(stream, undo, &mut [runner], 1);
        first.map_err(|error| error.context(format!("a trial of {name} failed")))?;
    }
    if stream.context().device.is_emulated() {
        return Ok(());
    }
    // A graph's first launch takes longer.
    runners.iter_mut().for_each(|it| it.times.clear());
    let mut runners: Vec<_> = runners.iter_mut().collect();
    run(stream, undo, &mut runners, FIRST_ROUNDS)?;
    let best = runners.iter().map(|it| it.median()).min().unwrap_or_default();
    runners.retain(|it| it.median() <= best.mul_f64(OUT_OF_REACH));
    let rounds = (BUDGET.as_nanos() / best.as_nanos().max(1)).min(MOST_ROUNDS);
    run(stream, undo, &mut runners, rounds as usize)
}

/// They take turns, so that a change of the GPU's clock reaches them all alike.
fn run(
    stream: &Stream,
    undo: &Trial,
    runners: &mut [&mut Runner<'_>],
    rounds: usize,
) -> Result<()> {
    let (count, mut spans) = (runners.len(), Vec::new());
    let turn = lock(&stream.modules().timing);
    undo.launch()?;
    for index in (0..rounds * count).map(|number| number % count) {
        let start = stream.event()?;
        runners[index].trial.launch()?;
        spans.push((index, start, stream.event()?));
        undo.launch()?;
    }
    stream.sync()?;
    drop(turn);
    for (index, start, end) in spans {
        runners[index].times.push(end.since(&start)?);
    }
    runners.iter_mut().for_each(|it| it.times.sort());
    Ok(())
}
