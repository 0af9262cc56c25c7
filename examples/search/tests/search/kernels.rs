//! The kernels against plain code.

use anyhow::Result;
use cudarun::{EmulatorOptions, Gpu};
use cudarun_examples::noise;
use cudarun_search::{Batch, Pooling, best_matches};
use serde_json::json;

use crate::plain;
use crate::tiny::{MAX_TOKENS, SMALL, Sizes, Tiny, WORDS};

fn sentence(len: usize, seed: u64) -> Vec<u32> {
    noise(len, seed, |x| (x.abs() * 1000.0) as u32 % WORDS.len() as u32)
}

/// Both have a length of one, and each rounding to `f16` moves a number by up to 1/2048 of itself.
#[track_caller]
fn assert_close(found: &[f32], wanted: &[f64]) {
    assert_eq!(found.len(), wanted.len());
    let squares =
        found.iter().zip(wanted).map(|(&found, wanted)| (f64::from(found) - wanted).powi(2));
    let distance = squares.sum::<f64>().sqrt();
    assert!(distance < 3e-3, "they are {distance} apart");
}

fn check_batch(gpu: &Gpu, sizes: Sizes, lengths: &[usize]) -> Result<()> {
    let (tiny, mut batch) = (Tiny::new(sizes)?, Batch::default());
    let sentences: Vec<_> =
        lengths.iter().zip(0..).map(|(&len, seed)| sentence(len, seed)).collect();
    sentences.iter().for_each(|ids| batch.push(ids));
    let mut embeddings = gpu.zeros(lengths.len() * sizes.width)?;
    tiny.load(gpu)?.encoder().embed(&batch, &mut embeddings)?;
    for (found, ids) in embeddings.to_vec()?.chunks(sizes.width).zip(&sentences) {
        assert_close(found, &plain::embed(&tiny, ids, Pooling::Mean));
    }
    Ok(())
}

#[test]
fn sentences_of_all_lengths_share_the_large_tiles() -> Result<()> {
    let sizes = Sizes { width: 64, heads: 2, inner: 136, layers: 1 };
    check_batch(&Gpu::auto()?, sizes, &[64, 1, MAX_TOKENS, 2, 3, 65, 63, 40, 1])
}

#[test]
fn sizes_need_not_be_whole_tiles() -> Result<()> {
    for (width, heads, inner, layers) in [(12, 4, 7, 2), (80, 2, 200, 1), (192, 3, 16, 1)] {
        check_batch(&Gpu::auto()?, Sizes { width, heads, inner, layers }, &[5, 1, 14])?;
    }
    Ok(())
}

#[test]
fn older_gpus_have_room_for_the_tiles() -> Result<()> {
    for (major, minor) in [(7, 5), (8, 6)] {
        let gpu = EmulatorOptions::new().compute_capability(major, minor).checks(false).open()?;
        check_batch(&gpu, SMALL, &[3, 9])?;
        check_batch(&gpu, Sizes { width: 40, ..SMALL }, &[30; 13])?;
    }
    Ok(())
}

#[test]
fn a_graph_serves_queries_of_other_lengths() -> Result<()> {
    let tiny = Tiny::new(SMALL)?;
    let mut model = tiny.load(&Gpu::auto()?)?;
    for len in [16, 3, 17, 1, 30, 9] {
        let ids = sentence(len, len as u64);
        let found = model.encoder().embed_one(&ids)?.to_vec()?;
        assert_close(&found, &plain::embed(&tiny, &ids, Pooling::Mean));
    }
    Ok(())
}

#[test]
fn a_model_may_pool_by_its_first_token() -> Result<()> {
    let (tiny, ids) = (Tiny::new(SMALL)?, sentence(7, 0));
    for json in [json!({"pooling_mode": "cls"}), json!({"pooling_mode_cls_token": true})] {
        tiny.write("1_Pooling/config.json", &json)?;
        let found = tiny.load(&Gpu::auto()?)?.encoder().embed_one(&ids)?.to_vec()?;
        assert_close(&found, &plain::embed(&tiny, &ids, Pooling::First));
    }
    Ok(())
}

#[test]
fn a_search_ranks_the_sentences_by_their_cosines() -> Result<()> {
    let (gpu, tiny) = (Gpu::auto()?, Tiny::new(Sizes { width: 40, ..SMALL })?);
    let (mut model, mut done) = (tiny.load(&gpu)?, 0);
    let sentences = ["a a a a a a a", "b cs", "e", "b c d", "what?"];
    let embeddings = model.embed_all(&sentences, |count| done += count)?;
    assert_eq!(done, sentences.len());

    let plain = |text| plain::embed(&tiny, &model.tokenize(text).unwrap(), Pooling::Mean);
    let cosine = |text| plain(text).iter().zip(plain("b c d")).map(|(a, b)| a * b).sum::<f64>();
    let mut wanted: Vec<_> = sentences.map(cosine).into_iter().enumerate().collect();
    wanted.sort_by(|a, b| b.1.total_cmp(&a.1));
    for count in [0, 2, 9] {
        let matches = best_matches(&gpu, &embeddings, model.embed_query("b c d")?, count)?;
        assert_eq!(matches.len(), count.min(sentences.len()));
        for (found, &(row, score)) in matches.iter().zip(&wanted) {
            assert!(found.row == row && (f64::from(found.score) - score).abs() < 2e-3, "{found:?}");
        }
    }
    Ok(())
}
