//! Times the model against eager PyTorch in `f16`, and compares its embeddings with those of sentence-transformers.
//!
//! Each side is timed by the host's clock, from token ids on the host to embeddings on the host. `SEARCH_MODEL` may
//! name a folder, or another model that pools by the mean.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use cudarun::Gpu;
use cudarun_examples::{median, noise};
use cudarun_search::{Batch, DEFAULT_MODEL, Encoder, Files, Model};
use serde::Deserialize;
use serde_json::json;

const WARM_UP: usize = 20;
const ROUNDS: usize = 101;
/// Each one's sentences, and the tokens in each of those.
const CASES: [(usize, usize); 3] = [(1, 12), (1, 128), (256, 128)];
const PEERS: [&str; 2] = ["transformers", "bare PyTorch"];

#[derive(Deserialize)]
struct Timed {
    seconds: f64,
    embeddings: Vec<f32>,
}

#[derive(Deserialize)]
struct Answer {
    version: String,
    cases: Vec<[Timed; 2]>,
    reference: Vec<f32>,
}

fn measure(gpu: &Gpu, encoder: &mut Encoder, sentences: &[Vec<u32>]) -> Result<Timed> {
    let mut embed = || match sentences {
        [query] => encoder.embed_one(query)?.to_vec(),
        _ => {
            let mut batch = Batch::default();
            sentences.iter().for_each(|ids| batch.push(ids));
            let mut embeddings = gpu.zeros(sentences.len() * encoder.config().width)?;
            encoder.embed(&batch, &mut embeddings)?;
            embeddings.to_vec()
        }
    };
    let (mut samples, mut embeddings) = (Vec::new(), Vec::new());
    for _ in 0..WARM_UP + ROUNDS {
        let start = Instant::now();
        embeddings = embed()?;
        samples.push(start.elapsed().as_secs_f64());
    }
    Ok(Timed { seconds: median(&samples[WARM_UP..]), embeddings })
}

fn ask_python(model: &str, cases: &[Vec<Vec<u32>>], texts: &[&str]) -> Result<Answer> {
    let file = tempfile::NamedTempFile::new()?;
    let work = json!({"warm_up": WARM_UP, "rounds": ROUNDS, "cases": cases, "texts": texts});
    fs::write(&file, work.to_string())?;
    let mut python = Command::new("python3");
    python.args(["-c", include_str!("peers.py"), model]).arg(file.path());
    let output = python.stderr(Stdio::inherit()).output().context("cannot start python3")?;
    ensure!(output.status.success(), "Python failed; it needs PyTorch and sentence-transformers");
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// Both have rows of length one. It is an error if any two are not close.
fn least_cosine(ours: &[f32], theirs: &[f32], width: usize) -> Result<f32> {
    ensure!(ours.len() == theirs.len(), "the embeddings differ in size");
    ours.chunks(width).zip(theirs.chunks(width)).try_fold(1.0, |least, (a, b)| {
        let cosine: f32 = a.iter().zip(b).map(|(a, b)| a * b).sum();
        ensure!(cosine >= 0.999, "two embeddings have a cosine of {cosine}");
        Ok(cosine.min(least))
    })
}

/// Passages of 1 to 400 words, most of them short.
fn passages(count: usize) -> Vec<String> {
    let words: Vec<_> = include_str!("../../sentences.txt").split_whitespace().collect();
    let passage = |pair: &[f32]| {
        let (first, len) = (pair[0] * words.len() as f32, 400f32.powf(pair[1]));
        let chosen = words.iter().cycle().skip(first as usize).take(len as usize);
        chosen.copied().collect::<Vec<_>>().join(" ")
    };
    noise(2 * count, 1, f32::abs).chunks(2).map(passage).collect()
}

fn main() -> Result<()> {
    let gpu = Gpu::auto()?;
    ensure!(!gpu.is_emulated(), "this benchmark needs a GPU");
    let name = env::var("SEARCH_MODEL").unwrap_or(DEFAULT_MODEL.into());
    let mut model = Model::load(&gpu, &Files::find(Path::new(&name))?)?;
    let config = model.encoder().config().clone();

    let word = |x: f32| (x.abs() * (config.words - 1) as f32) as u32;
    let cases: [Vec<_>; 3] =
        CASES.map(|(count, len)| (0..count).map(|seed| noise(len, seed as u64, word)).collect());
    let passages = passages(1000);
    let texts: Vec<_> = passages.iter().map(String::as_str).collect();
    let answer = ask_python(&name, &cases, &texts)?;

    println!(
        "{name} on {}, against {}. A ratio is our time over theirs.",
        gpu.name(),
        answer.version
    );
    for ((sentences, peers), (count, len)) in cases.iter().zip(&answer.cases).zip(CASES) {
        let ours = measure(&gpu, model.encoder(), sentences)?;
        print!("{count:>3} of {len:>3} tokens {:>7.0} µs", ours.seconds * 1e6);
        for (name, peer) in PEERS.iter().zip(peers) {
            least_cosine(&ours.embeddings, &peer.embeddings, config.width)?;
            print!(
                "   {:.3} of {name} ({:.0} µs)",
                ours.seconds / peer.seconds,
                peer.seconds * 1e6
            );
        }
        println!();
    }
    let embeddings = model.embed_all(&texts, |_| ())?.to_vec()?;
    let least = least_cosine(&embeddings, &answer.reference, config.width)?;
    println!(
        "{} passages have a cosine of at least {least:.6} with the reference in f32",
        texts.len()
    );
    Ok(())
}
