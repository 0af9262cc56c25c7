//! The model's steps, from tokens to embeddings.

use cudarun::half::f16;
use cudarun::prelude::*;
use cudarun::{Result, ShapedBuffer};

use crate::config::{Config, Pooling};
use crate::kernels::tiles::Activation;
use crate::kernels::types::Token;
use crate::kernels::{rows, tiles};
use crate::weights::{Linear, Norm, Weights};

type Matrix = ShapedBuffer<f16, 2>;

/// With fewer tokens, large tiles would leave most of the GPU idle.
const MANY_TOKENS: usize = 384;

/// Queues the whole model, which writes an embedding for the sentence at each of `starts`.
pub fn forward(
    stream: &Stream,
    config: &Config,
    weights: &Weights,
    tokens: &Slice<Token>,
    starts: &Slice<u32>,
    embeddings: &mut Slice<f32>,
) -> Result<()> {
    let (len, width) = (tokens.len(), config.width);
    let matrix = |cols| stream.zeros::<f16>(len * cols).map(|it| it.into_shaped([len, cols]));
    let (mut x, mut y, mut spare) = (matrix(width)?, matrix(width)?, matrix(width)?);
    let (mut qkv, mut attended) = (matrix(3 * width)?, matrix(width)?);
    let mut inner = matrix(config.inner_width)?;

    let (words, positions, norm) =
        (weights.words.view(), weights.positions.view(), weights.norm.args());
    rows::look_up(stream.over(32 * len), tokens, words, positions, norm, x.view_mut())?;
    for layer in &weights.layers {
        // Each token gathers from the others in its sentence...
        linear(stream, &x, &layer.qkv, Activation::None, &mut qkv)?;
        attention(stream, config, tokens, &qkv, &mut attended)?;
        linear_and_norm(stream, &attended, &layer.mix, &x, &mut spare, &mut y)?;
        // ...and then goes through a small network by itself.
        linear(stream, &y, &layer.up, Activation::Gelu, &mut inner)?;
        linear_and_norm(stream, &inner, &layer.down, &y, &mut spare, &mut x)?;
    }

    let most = match config.pooling {
        Pooling::Mean => len,
        Pooling::First => 1,
    };
    let blocks = stream.over(starts.len() * rows::POOL_THREADS);
    rows::pool(blocks, tokens, starts, most, x.view(), embeddings.shaped_mut([starts.len(), width]))
}

fn linear(
    stream: &Stream,
    x: &Matrix,
    layer: &Linear,
    activation: Activation,
    y: &mut Matrix,
) -> Result<()> {
    let (x, layer, y) = (x.view(), layer.args(), y.view_mut());
    if x.shape()[0] < MANY_TOKENS {
        tiles::linear::<16, 32, 128, 64>(stream.fitted(), x, layer, activation, y)
    } else {
        tiles::linear::<128, 128, 64, 256>(stream.fitted(), x, layer, activation, y)
    }
}

/// y = norm(residual + linear(x))
fn linear_and_norm(
    stream: &Stream,
    x: &Matrix,
    (layer, norm): &(Linear, Norm),
    residual: &Matrix,
    spare: &mut Matrix,
    y: &mut Matrix,
) -> Result<()> {
    let [len, width] = y.shape();
    let (residual, norm, y) = (residual.view(), norm.args(), y.view_mut());
    if len >= MANY_TOKENS && width <= tiles::FUSED_WIDTH {
        return tiles::linear_and_norm(stream.fitted(), x.view(), layer.args(), residual, norm, y);
    }
    // For a few rows two kernels are faster, since many blocks then share the reading of the weights.
    linear(stream, x, layer, Activation::None, spare)?;
    rows::add_and_norm(stream.over(32 * len), residual, spare.view(), norm, y)
}

fn attention(
    stream: &Stream,
    config: &Config,
    tokens: &Slice<Token>,
    qkv: &Matrix,
    y: &mut Matrix,
) -> Result<()> {
    // A token's row holds every head's query, then their keys, and then their values. These views copy nothing.
    let (len, heads, width) = (tokens.len(), config.heads, config.width / config.heads);
    let qkv = qkv.shaped([len, 3 * heads, width]).swap_axes(0, 1);
    let [q, k, v] = [0, 1, 2].map(|part| qkv.slice_axis(0, part * heads..(part + 1) * heads));
    let y = y.shaped_mut([len, heads, width]).swap_axes(0, 1);
    if width <= 32 {
        tiles::attention::<32>(stream.fitted(), tokens, q, k, v, y)
    } else {
        tiles::attention::<64>(stream.fitted(), tokens, q, k, v, y)
    }
}
