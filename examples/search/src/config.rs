//! A model's sizes, and whether the kernels can run it.

use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::files::Files;

/// The widest head that `attention` is compiled for.
const MAX_HEAD_WIDTH: usize = 64;

/// What a model's JSON files say about it.
#[derive(Clone, Debug)]
pub struct Config {
    /// How many numbers stand for a token, and for a sentence.
    pub width: usize,
    /// The same in the middle of a layer's small network.
    pub inner_width: usize,
    /// How many parts of a token's numbers attend separately.
    pub heads: usize,
    /// How many layers a token goes through.
    pub layers: usize,
    /// The rows in the table of words.
    pub words: usize,
    /// The rows in the table of positions.
    pub positions: usize,
    /// The rows in the table of token types.
    pub token_types: usize,
    /// What a layer norm adds to a variance.
    pub epsilon: f32,
    /// A longer sentence is cut to so many tokens.
    pub max_tokens: usize,
    /// Whether text is put in lower case before the tokenizer sees it.
    pub wants_lower_case: bool,
    /// How the tokens' rows become one.
    pub pooling: Pooling,
}

/// Which of a sentence's tokens make its embedding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pooling {
    /// All of them.
    Mean,
    /// The marker that starts it.
    First,
}

/// config.json.
#[derive(Deserialize)]
struct Bert {
    hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    vocab_size: usize,
    max_position_embeddings: usize,
    type_vocab_size: usize,
    layer_norm_eps: f32,
}

/// An entry of modules.json, which lists the steps from text to an embedding.
#[derive(Deserialize)]
struct Module {
    path: String,
    r#type: String,
}

impl Config {
    /// Reads the files, and refuses a model that needs anything that the kernels lack.
    pub fn read(files: &Files) -> Result<Self> {
        let bert = read_bert(files)?;
        let pooling = read_pooling(files)?;
        let sentences: Value = files.json("sentence_bert_config.json")?;
        // Newer versions of sentence-transformers leave the limit to the tokenizer.
        let limit = match sentences["max_seq_length"].as_u64() {
            None => files.json::<Value>("tokenizer_config.json")?["model_max_length"].as_u64(),
            limit => limit,
        };
        let positions = bert.max_position_embeddings;
        let max_tokens = limit.map_or(positions, |limit| positions.min(limit as usize));
        ensure!(
            max_tokens > 2,
            "the model's limit of {max_tokens} tokens leaves no room for a word"
        );
        Ok(Self {
            width: bert.hidden_size,
            inner_width: bert.intermediate_size,
            heads: bert.num_attention_heads,
            layers: bert.num_hidden_layers,
            words: bert.vocab_size,
            positions,
            token_types: bert.type_vocab_size,
            epsilon: bert.layer_norm_eps,
            max_tokens,
            wants_lower_case: sentences["do_lower_case"] == true,
            pooling,
        })
    }
}

fn refuse<T>(what: String) -> Result<T> {
    bail!("cannot run this model: {what}; use one like {}", crate::DEFAULT_MODEL)
}

fn read_bert(files: &Files) -> Result<Bert> {
    // Other kinds of model have other fields, so these come first.
    let json: Value = files.json("config.json")?;
    let needs = [
        ("model_type", Value::from("bert")),
        ("hidden_act", "gelu".into()),
        ("position_embedding_type", "absolute".into()),
        ("is_decoder", false.into()),
    ];
    for (key, needed) in needs {
        if let Some(found) = json.get(key).filter(|&found| *found != needed) {
            return refuse(format!("its `{key}` is {found}, and only {needed} is supported"));
        }
    }

    let bert: Bert = files.json("config.json")?;
    let (width, heads) = (bert.hidden_size, bert.num_attention_heads);
    if [width, heads, bert.intermediate_size, bert.type_vocab_size].contains(&0) {
        return refuse("config.json gives a size of 0".into());
    }
    if !width.is_multiple_of(4) || !width.is_multiple_of(heads) {
        return refuse(format!(
            "its width of {width} is not a multiple of 4 and of its {heads} heads"
        ));
    }
    if width / heads > MAX_HEAD_WIDTH {
        return refuse(format!(
            "its heads are {} wide, and the most is {MAX_HEAD_WIDTH}",
            width / heads
        ));
    }
    Ok(bert)
}

fn read_pooling(files: &Files) -> Result<Pooling> {
    let modules: Vec<Module> = files.json("modules.json")?;
    let steps: Vec<_> = modules.iter().filter_map(|it| it.r#type.rsplit('.').next()).collect();
    // Scores are cosines, so the embeddings are normalised either way.
    if !matches!(steps[..], ["Transformer", "Pooling"] | ["Transformer", "Pooling", "Normalize"]) {
        return refuse(format!(
            "its modules are {steps:?}, not Transformer, Pooling and Normalize"
        ));
    }

    // Newer versions name the mode, and older ones have a flag for each.
    let json: Map<String, Value> = files.json(&format!("{}/config.json", modules[1].path))?;
    let flags = json.iter().filter(|(_, value)| **value == true);
    let modes: Vec<_> = match json.get("pooling_mode") {
        Some(mode) => vec![mode.as_str().unwrap_or("several modes")],
        None => flags.filter_map(|(key, _)| key.strip_prefix("pooling_mode_")).collect(),
    };
    match modes[..] {
        ["mean" | "mean_tokens"] => Ok(Pooling::Mean),
        ["cls" | "cls_token"] => Ok(Pooling::First),
        _ => refuse(format!("it pools by {modes:?}, not by the mean or the first token")),
    }
}
