//! The safe Rust kernels on Vulkan, against the same ones on CUDA, and against CubeCL's Vulkan runtime unless
//! `--no-cubecl` is given. The first Vulkan device must be the first CUDA one.

use cudarun::Gpu;
use cudarun::jit::Module;
use cudarun_examples::{Outcome, median, median_ratio};

use crate::cubecl::{self, Peer};
use crate::suites::{Bench, Setup, Side};
use crate::{attempt, rounds, seconds, summarise};

pub struct Vulkan {
    gpu: Gpu,
    has_peer: bool,
}

impl Vulkan {
    pub fn open(has_peer: bool) -> Outcome<Self> {
        let gpu = Gpu::vulkan(0)?;
        println!("Vulkan has {}. Ratios are our times there over the others'.", gpu.name());
        Ok(Self { gpu, has_peer })
    }

    /// Prints a table of kernels. Each comes with its name, and with the module that has its twin.
    pub fn run<'a>(
        &self,
        cuda: &Gpu,
        title: &str,
        kernels: impl Iterator<Item = (&'a str, Setup, Module)>,
        wrong: &mut Vec<String>,
    ) {
        println!("\n{title:<20}   CUDA, µs Vulkan, µs      ratio");
        let row = |(name, setup, twins): (&str, Setup, Module)| {
            // Both start from one seed, so they have the same inputs. Only the first launches the twin.
            let benches = [cuda, &self.gpu].map(|gpu| Bench::new(gpu, twins.clone(), true));
            attempt(name, wrong, || self.measure(&benches, name, setup))
        };
        summarise(&kernels.filter_map(row).collect::<Vec<_>>(), 42);
    }

    /// Checks and times one kernel, prints its rows, and gives its time on Vulkan over that on CUDA.
    fn measure(&self, benches: &[Bench; 2], name: &str, setup: Setup) -> Outcome<[f64; 1]> {
        let (mut on_cuda, mut on_vulkan) = (setup(&benches[0])?, setup(&benches[1])?);
        let difference = on_cuda.check_other(&mut *on_vulkan)?;
        let has_peer = self.has_peer && cubecl::KERNELS.contains(&name);
        let mut peer = has_peer.then(|| Peer::start(name)).transpose()?;
        let ways = peer.as_ref().map_or(Vec::new(), |peer| peer.ways.clone());

        let samples = rounds(2 + ways.len(), |contestant, count| match (contestant, &mut peer) {
            (0, _) => seconds(&benches[0].gpu, &mut *on_cuda, Side::Safe, count),
            (2.., Some(peer)) => peer.seconds(&ways[contestant - 2], count),
            _ => seconds(&self.gpu, &mut *on_vulkan, Side::Safe, count),
        })?;
        let micros = |contestant: usize| median(&samples[contestant]) * 1e6;
        let over = |contestant: usize| median_ratio(&samples[1], &samples[contestant]);
        println!("{name:<20} {:>10.1} {:>10.1} {:>10.3}", micros(0), micros(1), over(0));
        for (theirs, way) in (2..).zip(&ways) {
            println!("  CubeCL, {way:<21} {:>10.1} {:>10.3}", micros(theirs), over(theirs));
        }
        difference.map_or(Ok([over(0)]), |difference| Err(difference.into()))
    }
}
