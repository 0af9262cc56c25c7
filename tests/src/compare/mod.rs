//! Runs a generated program on the host and on a device, and compares all that it does.

mod element;
mod guarded;
mod panics;
pub mod team;
mod together;

use std::fmt;

use cudarun::{ErrorKind, Gpu, Launch, Slice};
pub use element::Element;
use guarded::Guarded;
pub use panics::outcome_of;

use crate::random::Random;

const RUNS: usize = 4;
/// The generator bounds its loops by this.
const LONGEST: usize = 20;

/// What differed.
pub type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

type Host<A, B, X, Y, S> = fn(&[A], &[B], &mut [X], &mut [Y], S, usize, usize, fn()) -> u64;
type Launcher<A, B, X, Y, S> = fn(
    Launch<'_>,
    &Slice<A>,
    &Slice<B>,
    &mut Slice<X>,
    &mut Slice<Y>,
    S,
    usize,
    &mut Slice<u64>,
) -> cudarun::Result<()>;

pub struct Case {
    pub seed: u64,
    pub threads: usize,
    /// The passes that it was compiled without.
    pub without: &'static str,
    /// Calls [`Case::compare`] with the program's two functions.
    pub check: fn(&Case, &Gpu) -> Outcome<usize>,
}

#[derive(Debug, Default)]
pub struct Tally {
    pub programs: usize,
    /// The runs in which the host panicked, and the device did the same.
    pub panics: usize,
    pub failures: Vec<String>,
}

impl Tally {
    pub fn of<'a>(gpu: &Gpu, cases: impl IntoIterator<Item = &'a Case>) -> Self {
        let mut tally = Self::default();
        for case @ Case { seed, without, .. } in cases {
            tally.programs += 1;
            match (case.check)(case, gpu) {
                Ok(panics) => tally.panics += panics,
                Err(why) => tally.failures.push(format!("p{seed}, without [{without}]: {why}")),
            }
        }
        tally
    }

    pub fn runs(&self) -> usize {
        self.programs * RUNS
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.failures.iter().try_for_each(|failure| writeln!(f, "{failure}"))?;
        let Self { programs, panics, failures } = self;
        write!(
            f,
            "{programs} programs, {} runs, {panics} panics, {} differ",
            self.runs(),
            failures.len()
        )
    }
}

impl Case {
    /// Gives how many runs panicked.
    pub fn compare<A: Element, B: Element, X: Element, Y: Element, S: Element>(
        &self,
        gpu: &Gpu,
        host: Host<A, B, X, Y, S>,
        launcher: Launcher<A, B, X, Y, S>,
    ) -> Outcome<usize> {
        let (random, threads) = (&mut Random(!self.seed), self.threads);
        let mut panicked = 0;
        for is_aligned in (0..RUNS).map(|run| run % 2 == 0) {
            let [a, b, x_share, y_share] = [1, 1, threads, threads].map(|sharers| {
                if random.below(100) == 0 { 0 } else { 1 + random.below(LONGEST / sharers) }
            });
            let (a, b) = (
                Guarded::new(gpu, random, a, is_aligned)?,
                Guarded::new(gpu, random, b, is_aligned)?,
            );
            let mut x = Guarded::new(gpu, random, x_share * threads, is_aligned)?;
            let mut y = Guarded::new(gpu, random, y_share * threads, is_aligned)?;
            let mut seen = Guarded::new(gpu, random, threads, is_aligned)?;
            let (s, n) = (S::sample(random), random.below(12));

            let before = (x.on_host().to_vec(), y.on_host().to_vec());
            let run = |t: usize, x: &mut [X], y: &mut [Y]| {
                let (x, y) = (&mut x[t * x_share..][..x_share], &mut y[t * y_share..][..y_share]);
                host(a.on_host(), b.on_host(), x, y, s, n, t, panics::tick)
            };
            let expected: Vec<_> = (0..threads)
                .filter_map(|t| {
                    panics::catch(t, || {
                        seen.on_host_mut()[t] = run(t, x.on_host_mut(), y.on_host_mut())
                    })
                })
                .collect();
            launcher(
                gpu.grid(1, threads),
                &a.on_device(),
                &b.on_device(),
                &mut x.on_device_mut(),
                &mut y.on_device_mut(),
                s,
                n,
                &mut seen.on_device_mut(),
            )?;

            let found = match gpu.sync() {
                Err(error) if error.kind() != ErrorKind::KernelPanic => return Err(error.into()),
                outcome => outcome.err().map(|error| error.to_string()),
            };
            panics::compare(&expected, found.as_deref())?;
            panicked += usize::from(found.is_some());

            // A thread may panic sooner than it would on the host, since nothing can read what it wrote. So
            // an element may be left as it was at any time before the panic, but never as it would be after.
            let (mut in_x, mut in_y) = (x.differences()?, y.differences()?);
            for t in expected.iter().map(|panic| panic.thread) {
                let (mut ticks, mut is_cut_short) = (0, true);
                while is_cut_short && !(in_x.is_empty() && in_y.is_empty()) {
                    let (mut x, mut y) = before.clone();
                    is_cut_short =
                        ticks == 0 || panics::stop_after(ticks, || _ = run(t, &mut x, &mut y));
                    in_x.excuse(&x, t * x_share..(t + 1) * x_share);
                    in_y.excuse(&y, t * y_share..(t + 1) * y_share);
                    ticks += 1;
                }
            }
            in_x.none_in("x").and(in_y.none_in("y")).and(seen.differences()?.none_in("seen"))?;
        }
        Ok(panicked)
    }
}
