//! Decodes with a small transformer on seeded weights, launch by launch and then as a graph, and checks
//! both against the host. It mixes kernels in Rust with one in CUDA C++.

mod kernels;
mod model;

use std::time::Instant;

use cudarun::Result;
use cudarun::prelude::*;
use cudarun_examples::Progress;
use kernels::rms_norm;
use kernels::steps::{Then, attend, choose, embed, project};
use model::{Sizes, Weights};

const FIRST_TOKEN: u32 = 3;

struct Decoder {
    weights: Weights<Buffer<f32>>,
    /// How many tokens there are, and then the tokens.
    text: Buffer<u32>,
    caches: Vec<Buffer<F32x2>>,
    /// The token's vector, room for another, the queries with keys and values, and the hidden layer.
    work: [Buffer<f32>; 4],
    scores: Buffer<f32>,
}

impl Decoder {
    fn new(gpu: &Gpu, sizes: Sizes, host: &Weights<Vec<f32>>) -> Result<Self> {
        let Sizes { width, layers, vocabulary, tokens } = sizes;
        let layer = |[a, b, c, d]: &[Vec<f32>; 4]| {
            Ok([gpu.upload(a)?, gpu.upload(b)?, gpu.upload(c)?, gpu.upload(d)?])
        };
        let weights = Weights {
            words: gpu.upload(&host.words)?,
            places: gpu.upload(&host.places)?,
            gain: gpu.upload(&host.gain)?,
            unembed: gpu.upload(&host.unembed)?,
            layers: host.layers.iter().map(layer).collect::<Result<_>>()?,
        };
        Ok(Self {
            weights,
            text: gpu.zeros(tokens + 2)?,
            caches: (0..layers).map(|_| gpu.zeros(tokens * width)).collect::<Result<_>>()?,
            work: [
                gpu.zeros(width)?,
                gpu.zeros(width)?,
                gpu.zeros(3 * width)?,
                gpu.zeros(4 * width)?,
            ],
            scores: gpu.zeros(vocabulary)?,
        })
    }

    /// Queues all that makes the next token.
    fn step(&mut self, stream: &Stream) -> Result<()> {
        let Self { weights, text, caches, work: [x, other, qkv, hidden], scores } = self;
        let norm = |x: &Slice<f32>, out: &mut Slice<f32>| {
            rms_norm(stream.grid(1, 32), x, &weights.gain, out)
        };
        let times = |matrix: &Slice<f32>, x: &Slice<f32>, then, out: &mut Slice<f32>| {
            project(stream.over(32 * out.len()), matrix.shaped([out.len(), x.len()]), x, then, out)
        };
        let [words, places] = [&weights.words, &weights.places]
            .map(|table| table.shaped([table.len() / x.len(), x.len()]));
        embed(stream.fitted(), text, words, places, x)?;
        for ([to_qkv, output, up, down], cache) in weights.layers.iter().zip(caches) {
            norm(x, other)?;
            times(to_qkv, other, Then::Store, qkv)?;
            attend(stream.over(x.len()), text, qkv, cache, other)?;
            times(output, other, Then::Add, x)?;
            norm(x, other)?;
            times(up, other, Then::Activate, hidden)?;
            times(down, hidden, Then::Add, x)?;
        }
        norm(x, other)?;
        times(&weights.unembed, other, Then::Store, scores)?;
        choose(stream.over(1), scores, text)
    }

    /// The text that `step` makes when it is called for each token.
    fn decode(
        &mut self,
        how: &str,
        mut step: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<Vec<u32>> {
        self.text.slice_mut(..2).write(&[1, FIRST_TOKEN])?;
        let (tokens, start) = (self.text.len() - 2, Instant::now());
        (0..tokens).try_for_each(|_| step(self))?;
        let text = self.text.slice(1..).to_vec()?;
        println!("{how}: {:.0} tokens a second", tokens as f64 / start.elapsed().as_secs_f64());
        Ok(text)
    }
}

fn main() -> Result<()> {
    let gpu = Gpu::auto()?;
    let sizes = match gpu.is_software() {
        true => Sizes { width: 32, layers: 1, vocabulary: 48, tokens: 4 },
        false => Sizes { width: 256, layers: 6, vocabulary: 2048, tokens: 64 },
    };
    let weights = Weights::seeded(sizes);
    let mut decoder = Decoder::new(&gpu, sizes, &weights)?;
    gpu.preload()?;

    let text = decoder.decode("launch by launch", |decoder| decoder.step(&gpu))?;
    let graph = gpu.capture(|stream| decoder.step(stream))?;
    assert_eq!(decoder.decode("as a graph      ", |_| graph.launch())?, text);

    println!("the text starts {:?}", &text[..5]);
    let (progress, mut last) = (Progress::new("checking on the host", sizes.tokens as u64), vec![]);
    for (scores, &chosen) in weights.scores(&text).zip(&text[1..]) {
        // Rounding may decide a near tie either way.
        assert!(scores.iter().all(|&other| other < scores[chosen as usize] + 1e-3));
        progress.advance(1);
        last = scores;
    }
    drop(progress);
    assert!(decoder.scores.to_vec()?.iter().zip(last).all(|(a, b)| (a - b).abs() < 1e-3));
    println!("all {} tokens agree, on {}", sizes.tokens, gpu.name());
    Ok(())
}
