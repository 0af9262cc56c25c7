//! The model's steps, from tokens to embeddings.

use std::collections::hash_map::{Entry, HashMap};

use cudarun::half::f16;
use cudarun::prelude::*;
use cudarun::{Graph, Result, ShapedBuffer};

use crate::config::{Config, Pooling};
use crate::kernels::bert::{self, Activation, Token};
use crate::weights::{Linear, Weights};

type Matrix = ShapedBuffer<f16, 2>;

/// With fewer tokens, large tiles would leave most of the GPU idle.
const MANY_TOKENS: usize = 384;
/// A query is padded to a multiple of this, so that queries of similar lengths share a graph.
const QUERY_STEP: usize = 16;

/// Sentences that go through the model together.
#[derive(Debug, Default)]
pub struct Batch {
    tokens: Vec<Token>,
    starts: Vec<u32>,
}

impl Batch {
    /// Adds a sentence, as the ids of its tokens. It panics if there are none.
    pub fn push(&mut self, ids: &[u32]) {
        assert!(!ids.is_empty(), "a sentence has at least one token");
        let (start, end) = (self.tokens.len() as u32, (self.tokens.len() + ids.len()) as u32);
        self.tokens.extend(ids.iter().map(|&id| Token { id, start, end }));
        self.starts.push(start);
    }

    /// How many sentences it has.
    pub fn sentence_count(&self) -> usize {
        self.starts.len()
    }

    /// How many tokens they have in all.
    pub fn token_count(&self) -> usize {
        self.tokens.len()
    }
}

/// The launches for one sentence, and the buffers that they read and write.
#[derive(Debug)]
struct Recording {
    tokens: Buffer<Token>,
    embedding: Buffer<f32>,
    graph: Graph,
}

/// A BERT model on a GPU.
#[derive(Debug)]
pub struct Encoder {
    gpu: Gpu,
    config: Config,
    weights: Weights,
    /// By their number of tokens.
    recordings: HashMap<usize, Recording>,
}

impl Encoder {
    /// Uploads the weights from the bytes of a safetensors file.
    pub fn new(gpu: &Gpu, config: Config, safetensors: &[u8]) -> anyhow::Result<Self> {
        let weights = Weights::upload(gpu, &config, safetensors)?;
        Ok(Self { gpu: gpu.clone(), config, weights, recordings: HashMap::new() })
    }

    /// The model's sizes.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Queues the work that writes each sentence's embedding, one after another.
    pub fn embed(&self, batch: &Batch, embeddings: &mut Slice<f32>) -> Result<()> {
        let (tokens, starts) = (self.gpu.upload(&batch.tokens)?, self.gpu.upload(&batch.starts)?);
        forward(&self.gpu, &self.config, &self.weights, &tokens, &starts, embeddings)
    }

    /// The same for one sentence, with less delay. Its kernels are so short that launching them would take
    /// longer than running them, so they are recorded in a graph, which one call replays.
    pub fn embed_one(&mut self, ids: &[u32]) -> Result<&Slice<f32>> {
        let mut batch = Batch::default();
        batch.push(ids);
        // The padding is sentences of its own, which the query cannot see.
        while !batch.token_count().is_multiple_of(QUERY_STEP) {
            batch.push(&[0]);
        }
        let recording = match self.recordings.entry(batch.token_count()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let (tokens, starts) = (self.gpu.upload(&batch.tokens)?, self.gpu.upload(&[0])?);
                let mut embedding = self.gpu.zeros(self.config.width)?;
                let graph = self.gpu.capture(|stream| {
                    forward(stream, &self.config, &self.weights, &tokens, &starts, &mut embedding)
                })?;
                entry.insert(Recording { tokens, embedding, graph })
            }
        };
        recording.tokens.write(&batch.tokens)?;
        recording.graph.launch()?;
        Ok(&recording.embedding)
    }
}

/// The whole model. It writes an embedding for the sentence at each of `starts`.
fn forward(
    stream: &Stream,
    config: &Config,
    weights: &Weights,
    tokens: &Slice<Token>,
    starts: &Slice<u32>,
    embeddings: &mut Slice<f32>,
) -> Result<()> {
    let (rows, width) = (tokens.len(), config.width);
    let matrix = |cols| stream.zeros::<f16>(rows * cols).map(|it| it.into_shaped([rows, cols]));
    let (mut x, mut middle, mut update) = (matrix(width)?, matrix(width)?, matrix(width)?);
    let (mut qkv, mut inner) = (matrix(3 * width)?, matrix(config.inner_width)?);
    let warps = || stream.over(32 * rows);

    let (words, positions) = (weights.words.view(), weights.positions.view());
    bert::look_up(warps(), tokens, words, positions, weights.norm.args(), x.view_mut())?;
    for layer in &weights.layers {
        // Each token gathers from the others in its sentence...
        linear(stream, &x, &layer.qkv, Activation::None, &mut qkv)?;
        attention(stream, config, tokens, &qkv, &mut middle)?;
        linear(stream, &middle, &layer.mix, Activation::None, &mut update)?;
        let norm = layer.mix_norm.args();
        bert::add_and_norm(warps(), x.view(), update.view(), norm, middle.view_mut())?;

        // ...and then goes through a small network by itself.
        linear(stream, &middle, &layer.up, Activation::Gelu, &mut inner)?;
        linear(stream, &inner, &layer.down, Activation::None, &mut update)?;
        let norm = layer.down_norm.args();
        bert::add_and_norm(warps(), middle.view(), update.view(), norm, x.view_mut())?;
    }

    let most = match config.pooling {
        Pooling::Mean => config.max_tokens,
        Pooling::First => 1,
    };
    let blocks = stream.over(starts.len() * bert::POOL_THREADS);
    bert::pool(blocks, tokens, starts, most, x.view(), embeddings.shaped_mut([starts.len(), width]))
}

fn linear(
    stream: &Stream,
    x: &Matrix,
    layer: &Linear,
    activation: Activation,
    y: &mut Matrix,
) -> Result<()> {
    let (x, weight, bias, y) = (x.view(), layer.weight.view(), &layer.bias, y.view_mut());
    if x.shape()[0] < MANY_TOKENS {
        bert::linear::<16, 32, 128, 64>(stream.fitted(), x, weight, bias, activation, y)
    } else {
        bert::linear::<128, 128, 64, 256>(stream.fitted(), x, weight, bias, activation, y)
    }
}

fn attention(
    stream: &Stream,
    config: &Config,
    tokens: &Slice<Token>,
    qkv: &Matrix,
    y: &mut Matrix,
) -> Result<()> {
    // A token's row holds every head's query, then their keys, and then their values. These views copy nothing.
    let (rows, heads, width) = (tokens.len(), config.heads, config.width / config.heads);
    let qkv = qkv.shaped([rows, 3 * heads, width]).swap_axes(0, 1);
    let [q, k, v] = [0, 1, 2].map(|part| qkv.slice_axis(0, part * heads..(part + 1) * heads));
    let y = y.shaped_mut([rows, heads, width]).swap_axes(0, 1);
    if width <= 32 {
        bert::attention::<32>(stream.fitted(), tokens, q, k, v, y)
    } else {
        bert::attention::<64>(stream.fitted(), tokens, q, k, v, y)
    }
}
