//! BERT for one sentence, in plain `f64`.

use cudarun::prelude::Float;
use cudarun_search::Pooling;

use crate::tiny::{EPSILON, Tiny};

type Row = Vec<f64>;

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add(a: &[f64], b: &[f64]) -> Row {
    a.iter().zip(b).map(|(a, b)| a + b).collect()
}

fn tensor(tiny: &Tiny, name: &str) -> Row {
    tiny.tensors[name].1.iter().map(|&x| x.into()).collect()
}

fn linear(tiny: &Tiny, name: &str, x: &[Row]) -> Vec<Row> {
    let [weight, bias] = ["weight", "bias"].map(|part| tensor(tiny, &format!("{name}.{part}")));
    let apply = |x: &Row| weight.chunks(x.len()).zip(&bias).map(|(w, b)| dot(w, x) + b).collect();
    x.iter().map(apply).collect()
}

fn add_and_norm(tiny: &Tiny, name: &str, a: &[Row], b: &[Row]) -> Vec<Row> {
    let [scale, shift] =
        ["weight", "bias"].map(|part| tensor(tiny, &format!("{name}.LayerNorm.{part}")));
    let apply = |x: Row| {
        let mean = x.iter().sum::<f64>() / x.len() as f64;
        let variance = x.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / x.len() as f64;
        (0..x.len())
            .map(|i| (x[i] - mean) / (variance + EPSILON).sqrt() * scale[i] + shift[i])
            .collect()
    };
    a.iter().zip(b).map(|(a, b)| apply(add(a, b))).collect()
}

fn attend(query: &[f64], keys: &[Row], values: &[Row], heads: usize) -> Row {
    let width = query.len() / heads;
    let head = |first: usize| {
        let part = first..first + width;
        let score =
            |key: &Row| dot(&query[part.clone()], &key[part.clone()]) / (width as f64).sqrt();
        let weights: Row = keys.iter().map(|key| score(key).exp()).collect();
        let total: f64 = weights.iter().sum();
        part.map(move |c| {
            weights.iter().zip(values).map(|(w, value)| w * value[c]).sum::<f64>() / total
        })
    };
    (0..query.len()).step_by(width).flat_map(head).collect()
}

pub fn embed(tiny: &Tiny, ids: &[u32], pooling: Pooling) -> Row {
    let width = tiny.sizes.width;
    let [words, positions, types] = ["word", "position", "token_type"]
        .map(|table| tensor(tiny, &format!("embeddings.{table}_embeddings.weight")));
    let words: Vec<_> =
        ids.iter().map(|&id| words[id as usize * width..][..width].to_vec()).collect();
    let positions: Vec<_> = positions.chunks(width).map(|position| add(position, &types)).collect();
    let mut x = add_and_norm(tiny, "embeddings", &words, &positions);

    for layer in 0..tiny.sizes.layers {
        let name = |part: &str| format!("encoder.layer.{layer}.{part}");
        let [q, k, v] = ["query", "key", "value"]
            .map(|part| linear(tiny, &name(&format!("attention.self.{part}")), &x));
        let attended: Vec<_> = q.iter().map(|q| attend(q, &k, &v, tiny.sizes.heads)).collect();
        let update = linear(tiny, &name("attention.output.dense"), &attended);
        x = add_and_norm(tiny, &name("attention.output"), &x, &update);

        let mut inner = linear(tiny, &name("intermediate.dense"), &x);
        inner.iter_mut().flatten().for_each(|x| *x *= (1.0 + Float::erf(*x / 2f64.sqrt())) / 2.0);
        x = add_and_norm(tiny, &name("output"), &x, &linear(tiny, &name("output.dense"), &inner));
    }

    let rows = if pooling == Pooling::Mean { &x[..] } else { &x[..1] };
    let sum = rows.iter().fold(vec![0.0; width], |sum, row| add(&sum, row));
    let length = dot(&sum, &sum).sqrt();
    sum.iter().map(|x| x / length).collect()
}
