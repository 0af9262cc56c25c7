//! From text to embeddings.

use std::fs;

use anyhow::{Context, Result, anyhow, ensure};
use cudarun::ShapedBuffer;
use cudarun::prelude::*;
use tokenizers::{EncodeOptions, Tokenizer, TruncationParams};

use crate::config::Config;
use crate::encoder::{Batch, Encoder};
use crate::files::{DAMAGED, Files, cannot_read, read_text};

/// A small model for English, whose weights take 45 MB in 16 bits.
pub const DEFAULT_MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";

/// A batch ends once it has so many tokens. That is enough to keep a large GPU busy.
const BATCH_TOKENS: usize = 1 << 15;

/// An encoder, and the tokenizer that cuts text into its tokens.
pub struct Model {
    gpu: Gpu,
    tokenizer: Tokenizer,
    encoder: Encoder,
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Model").field("config", self.encoder.config()).finish_non_exhaustive()
    }
}

impl Model {
    /// Reads the small files first, so that a model that cannot run is refused before its weights are fetched.
    pub fn load(gpu: &Gpu, files: &Files) -> Result<Self> {
        let config = Config::read(files)?;

        let path = files.path("tokenizer.json")?;
        let tokenizer = tokenizers::from_str(&read_text(&path)?)
            .map_err(|error| anyhow!(error).context(DAMAGED).context(cannot_read(&path)))?;
        let (known, words) = (tokenizer.get_vocab_size(true), config.words);
        ensure!(known <= words, "{} has {known} tokens, but the model has {words}", path.display());

        let path = files.path("model.safetensors")?;
        let bytes = fs::read(&path).with_context(|| cannot_read(&path))?;
        let encoder = Encoder::new(gpu, config, &bytes)
            .with_context(|| format!("cannot load {}", path.display()))?;
        Ok(Self { gpu: gpu.clone(), tokenizer, encoder })
    }

    /// The ids of a sentence's tokens. What is past the model's limit is left out.
    pub fn tokenize(&self, text: &str) -> Result<Vec<u32>> {
        let config = self.encoder.config();
        let limit = TruncationParams::new(config.max_tokens);
        let options = EncodeOptions::default().without_padding().with_truncation(limit);
        let text = if config.wants_lower_case { text.to_lowercase() } else { text.to_owned() };
        let encodings =
            self.tokenizer.encode(text, &options).wait().map_err(|error| anyhow!(error))?;
        Ok(encodings[0].ids().to_vec())
    }

    /// A row for each sentence. `on_batch` is told how many more sentences have been sent to the GPU.
    pub fn embed_all(
        &self,
        sentences: &[&str],
        mut on_batch: impl FnMut(usize),
    ) -> Result<ShapedBuffer<f32, 2>> {
        let (count, width) = (sentences.len(), self.encoder.config().width);
        let (mut embeddings, mut batch) = (self.gpu.zeros(count * width)?, Batch::default());
        // The emulator takes seconds for one sentence, so there each is a batch.
        let enough = if self.gpu.is_emulated() { 1 } else { BATCH_TOKENS };
        for (done, sentence) in (1..).zip(sentences) {
            batch.push(&self.tokenize(sentence)?);
            if batch.token_count() >= enough || done == count {
                // This does not wait for the kernels, so they run while the next batch is tokenized.
                let first = done - batch.sentence_count();
                self.encoder
                    .embed(&batch, &mut embeddings.slice_mut(first * width..done * width))?;
                on_batch(batch.sentence_count());
                batch = Batch::default();
            }
        }
        Ok(embeddings.into_shaped([count, width]))
    }

    /// One sentence's embedding, as soon as can be.
    pub fn embed_query(&mut self, query: &str) -> Result<&Slice<f32>> {
        let ids = self.tokenize(query)?;
        Ok(self.encoder.embed_one(&ids)?)
    }

    /// The part that takes tokens.
    pub fn encoder(&mut self) -> &mut Encoder {
        &mut self.encoder
    }
}
