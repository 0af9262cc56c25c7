//! Runs the model: on a batch of sentences for throughput, or on one through a graph.

use std::collections::hash_map::{Entry, HashMap};

use cudarun::prelude::*;
use cudarun::{Graph, Result};

use crate::config::Config;
use crate::forward::forward;
use crate::kernels::types::Token;
use crate::weights::Weights;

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
