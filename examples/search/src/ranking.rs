//! From embeddings to the best matches.

use cudarun::prelude::*;
use cudarun::{Result, ShapedBuffer, algorithms};

use crate::kernels::rows;

/// A sentence that is near a query.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Match {
    /// Its row among the embeddings.
    pub row: usize,
    /// The cosine of the angle between the two: 1 for the same meaning, and about 0 for none in common.
    pub score: f32,
}

/// At most `count` of the `embeddings`, with the nearest to `query` first.
pub fn best_matches(
    stream: &Stream,
    embeddings: &ShapedBuffer<f32, 2>,
    query: &Slice<f32>,
    count: usize,
) -> Result<Vec<Match>> {
    let [len, _] = embeddings.shape();
    let mut scores = stream.zeros(len)?;
    rows::compare(stream.over(32 * len), embeddings.view(), query, &mut scores)?;
    // Only the best few go back to the host.
    let (mut best, mut places) = (stream.zeros(count.min(len))?, stream.zeros(count.min(len))?);
    algorithms::top_k::<f32, usize>(stream, &scores, &mut best, &mut places)?;
    let matches = places.to_vec()?.into_iter().zip(best.to_vec()?);
    Ok(matches.map(|(row, score)| Match { row, score }).collect())
}
