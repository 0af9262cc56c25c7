//! A small model with random weights, in a folder as sentence-transformers saves one.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use cudarun::Gpu;
use cudarun::half::{bf16, f16};
use cudarun_examples::noise;
use cudarun_search::{Files, Model};
use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::{Map, Value, json};
use tempfile::TempDir;

pub const WORDS: [&str; 10] = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "a", "b", "c", "d", "e", "##s"];
pub const POSITIONS: usize = 160;
pub const MAX_TOKENS: usize = 150;
pub const EPSILON: f64 = 1e-2;

#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    pub width: usize,
    pub heads: usize,
    pub inner: usize,
    pub layers: usize,
}

pub const SMALL: Sizes = Sizes { width: 16, heads: 1, inner: 32, layers: 1 };

pub struct Tiny {
    pub sizes: Sizes,
    /// Each one's shape and numbers, which are the same in every format.
    pub tensors: BTreeMap<String, (Vec<usize>, Vec<f32>)>,
    folder: TempDir,
}

impl Tiny {
    pub fn new(sizes: Sizes) -> Result<Self> {
        let Sizes { width, heads, inner, layers } = sizes;
        let tiny = Self { sizes, tensors: tensors(sizes), folder: TempDir::new()? };
        tiny.save_weights(Dtype::F32)?;
        let config = json!({
            "model_type": "bert", "hidden_act": "gelu", "hidden_size": width, "intermediate_size": inner,
            "num_attention_heads": heads, "num_hidden_layers": layers, "vocab_size": WORDS.len(),
            "max_position_embeddings": POSITIONS, "type_vocab_size": 2, "layer_norm_eps": EPSILON,
        });
        tiny.write("config.json", &config)?;
        let modules = [("", "models.Transformer"), ("1_Pooling", "models.Pooling")];
        tiny.write(
            "modules.json",
            &json!(modules.map(|(path, name)| json!({"path": path, "type": name}))),
        )?;
        tiny.write("sentence_bert_config.json", &json!({"max_seq_length": MAX_TOKENS}))?;
        fs::create_dir(tiny.path("1_Pooling"))?;
        let pooling = json!({"pooling_mode_cls_token": false, "pooling_mode_mean_tokens": true});
        tiny.write("1_Pooling/config.json", &pooling)?;
        let vocab: Map<_, _> =
            (0..).zip(WORDS).map(|(id, word)| (word.into(), json!(id))).collect();
        let tokenizer = json!({
            "version": "1.0", "truncation": null, "padding": null, "added_tokens": [], "normalizer": null,
            "decoder": null, "pre_tokenizer": {"type": "BertPreTokenizer"},
            "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 2], "sep": ["[SEP]", 3]},
            "model": {
                "type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
                "max_input_chars_per_word": 100, "vocab": vocab,
            },
        });
        tiny.write("tokenizer.json", &tokenizer)?;
        Ok(tiny)
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    pub fn write(&self, file: &str, json: &Value) -> Result<()> {
        Ok(fs::write(self.path(file), json.to_string())?)
    }

    pub fn set(&self, file: &str, key: &str, value: Value) -> Result<()> {
        let mut json: Value = serde_json::from_slice(&fs::read(self.path(file))?)?;
        json[key] = value;
        self.write(file, &json)
    }

    pub fn save_weights(&self, dtype: Dtype) -> Result<()> {
        let encode = |&x: &f32| match dtype {
            Dtype::F16 => f16::from_f32(x).to_le_bytes().to_vec(),
            Dtype::BF16 => bf16::from_f32(x).to_le_bytes().to_vec(),
            _ => x.to_le_bytes().to_vec(),
        };
        let bytes: Vec<Vec<_>> = self
            .tensors
            .values()
            .map(|(_, floats)| floats.iter().flat_map(encode).collect())
            .collect();
        let views = self.tensors.iter().zip(&bytes).map(|((name, (shape, _)), bytes)| {
            (name, TensorView::new(dtype, shape.clone(), bytes).unwrap())
        });
        Ok(fs::write(self.path("model.safetensors"), safetensors::serialize(views, None)?)?)
    }

    pub fn load(&self, gpu: &Gpu) -> Result<Model> {
        Model::load(gpu, &Files::find(self.folder.path())?)
    }
}

fn tensors(Sizes { width, inner, layers, .. }: Sizes) -> BTreeMap<String, (Vec<usize>, Vec<f32>)> {
    let mut all = BTreeMap::new();
    let mut add = |name: String, shape: &[usize], middle: f32, range: f32| {
        // Small multiples of 1/128 fit even `bf16`.
        let number = |x: f32| middle + (x * range * 128.0).round() / 128.0;
        let floats = noise(shape.iter().product(), all.len() as u64, number);
        all.insert(name, (shape.to_vec(), floats));
    };
    for (table, rows) in [("word", WORDS.len()), ("position", POSITIONS), ("token_type", 2)] {
        add(format!("embeddings.{table}_embeddings.weight"), &[rows, width], 0.25, 0.5);
    }
    let mut norms = vec!["embeddings".to_owned()];
    for layer in (0..layers).map(|index| format!("encoder.layer.{index}")) {
        norms.extend([format!("{layer}.attention.output"), format!("{layer}.output")]);
        for (part, outputs, inputs) in [
            ("attention.self.query", width, width),
            ("attention.self.key", width, width),
            ("attention.self.value", width, width),
            ("attention.output.dense", width, width),
            ("intermediate.dense", inner, width),
            ("output.dense", width, inner),
        ] {
            add(
                format!("{layer}.{part}.weight"),
                &[outputs, inputs],
                0.0,
                2.0 / (inputs as f32).sqrt(),
            );
            add(format!("{layer}.{part}.bias"), &[outputs], 0.0, 0.25);
        }
    }
    for norm in norms {
        add(format!("{norm}.LayerNorm.weight"), &[width], 1.0, 0.5);
        add(format!("{norm}.LayerNorm.bias"), &[width], 0.0, 0.25);
    }
    all
}
