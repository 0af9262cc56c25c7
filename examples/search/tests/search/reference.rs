//! The real model against what `reference.py` wrote. `SEARCH_MODEL` may name a folder or another model, and
//! `SEARCH_REFERENCE` another file from that script.

use std::path::Path;
use std::{env, fs};

use anyhow::Result;
use cudarun::Gpu;
use cudarun_search::{DEFAULT_MODEL, Files, Model};
use serde::Deserialize;

#[derive(Deserialize)]
struct Reference {
    text: String,
    ids: Vec<u32>,
    embedding: Vec<f32>,
}

fn load() -> Result<(Model, Vec<Reference>)> {
    let name = env::var_os("SEARCH_MODEL").unwrap_or(DEFAULT_MODEL.into());
    let json = match env::var_os("SEARCH_REFERENCE") {
        Some(path) => fs::read_to_string(path)?,
        None => include_str!("reference.json").into(),
    };
    Ok((Model::load(&Gpu::auto()?, &Files::find(Path::new(&name))?)?, serde_json::from_str(&json)?))
}

/// Gives their cosine.
fn assert_close(found: &[f32], reference: &Reference) -> f32 {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let wanted = &reference.embedding;
    let cosine = dot(found, wanted) / (dot(found, found) * dot(wanted, wanted)).sqrt();
    assert_eq!(found.len(), wanted.len());
    assert!(cosine >= 0.999, "the cosine is {cosine} for {:?}", reference.text);
    cosine
}

#[test]
#[ignore = "needs the model"]
fn model_gives_the_reference_s_tokens_and_its_embedding_of_a_short_sentence() -> Result<()> {
    let (mut model, references) = load()?;
    for Reference { text, ids, .. } in &references {
        assert_eq!(&model.tokenize(text)?, ids, "{text:?}");
    }
    let found = model.embed_query(&references[0].text)?.to_vec()?;
    println!("the cosine is {}", assert_close(&found, &references[0]));
    Ok(())
}

#[test]
#[ignore = "needs a GPU and the model"]
fn gpu_varied_sentences_match_the_reference_alone_and_in_batches() -> Result<()> {
    let (mut model, references) = load()?;
    let mut least = 1f32;
    for reference in &references {
        least = least.min(assert_close(&model.embed_query(&reference.text)?.to_vec()?, reference));
    }
    // That is several batches, with each sentence at many places in a tile.
    let many: Vec<_> = references.iter().cycle().take(references.len().max(3000)).collect();
    let texts: Vec<_> = many.iter().map(|reference| reference.text.as_str()).collect();
    let embeddings = model.embed_all(&texts, |_| ())?;
    for (found, reference) in embeddings.to_vec()?.chunks(embeddings.shape()[1]).zip(many) {
        least = least.min(assert_close(found, reference));
    }
    println!("the least cosine of {} sentences is {least}", references.len());
    Ok(())
}
