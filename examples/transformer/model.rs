//! The weights, and a plain version of the model for the host.

use crate::kernels::steps::{HEAD, gelu};

#[derive(Clone, Copy)]
pub struct Sizes {
    pub width: usize,
    pub layers: usize,
    pub vocabulary: usize,
    pub tokens: usize,
}

/// `T` is a vector or a row-major matrix, on the host or on the device.
pub struct Weights<T> {
    pub words: T,
    pub places: T,
    pub gain: T,
    pub unembed: T,
    /// Each has the matrices for query, key and value together, for the heads' output, and up and down.
    pub layers: Vec<[T; 4]>,
}

impl Weights<Vec<f32>> {
    pub fn seeded(Sizes { width, layers, vocabulary, tokens }: Sizes) -> Self {
        let mut state = 1u64;
        let mut random = |count: usize, spread: f32| -> Vec<f32> {
            let each = (0..count).map(|_| {
                state = state.wrapping_mul(0xd134_2543_de82_ef95).wrapping_add(1);
                ((state >> 40) as f32 / (1 << 23) as f32 - 1.0) * spread
            });
            each.collect()
        };
        let (spread, square) = ((width as f32).sqrt().recip(), width * width);
        Self {
            words: random(vocabulary * width, 1.0),
            places: random(tokens * width, 1.0),
            gain: random(width, 0.2).iter().map(|gain| 1.0 + gain).collect(),
            unembed: random(vocabulary * width, spread),
            layers: (0..layers)
                .map(|_| [3, 1, 4, 4].map(|squares| random(squares * square, spread)))
                .collect(),
        }
    }

    fn project_normed(&self, matrix: &[f32], x: &[f32]) -> Vec<f32> {
        let scale = (dot(x, x) / x.len() as f32 + 1e-5).sqrt().recip();
        project(
            matrix,
            &x.iter().zip(&self.gain).map(|(x, gain)| x * scale * gain).collect::<Vec<_>>(),
        )
    }

    /// The scores for the token that follows each of `text`, worked out as they are asked for.
    pub fn scores(&self, text: &[u32]) -> impl Iterator<Item = Vec<f32>> {
        let (width, mut caches) = (self.gain.len(), vec![Vec::new(); self.layers.len()]);
        text.iter().zip(self.places.chunks(width)).map(move |(&token, place)| {
            let mut x = add(place, &self.words[token as usize * width..][..width]);
            for ([qkv, output, up, down], cache) in self.layers.iter().zip(&mut caches) {
                cache.push(self.project_normed(qkv, &x));
                x = add(&x, &project(output, &attend(cache, width)));
                x = add(
                    &x,
                    &project(
                        down,
                        &self.project_normed(up, &x).into_iter().map(gelu).collect::<Vec<_>>(),
                    ),
                );
            }
            self.project_normed(&self.unembed, &x)
        })
    }
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add(a: &[f32], b: &[f32]) -> Vec<f32> {
    a.iter().zip(b).map(|(a, b)| a + b).collect()
}

fn project(matrix: &[f32], x: &[f32]) -> Vec<f32> {
    matrix.chunks(x.len()).map(|row| dot(row, x)).collect()
}

/// `cache` has each token's query, key and value.
fn attend(cache: &[Vec<f32>], width: usize) -> Vec<f32> {
    let heads = (0..width).step_by(HEAD).flat_map(|head| {
        let query = &cache[cache.len() - 1][head..][..HEAD];
        let weights: Vec<f32> = cache
            .iter()
            .map(|past| (dot(query, &past[width + head..]) / (HEAD as f32).sqrt()).exp())
            .collect();
        let total: f32 = weights.iter().sum();
        (head..head + HEAD).map(move |i| {
            cache
                .iter()
                .zip(&weights)
                .map(|(past, weight)| past[2 * width + i] * weight / total)
                .sum()
        })
    });
    heads.collect()
}
