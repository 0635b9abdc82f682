//! The same block in plain `f64`.

use asc_vf::half::bf16;

use crate::{Block, HEAD, Layer, WIDTH};

pub fn widen(values: &[bf16]) -> Vec<f64> {
    values.iter().map(|value| value.to_f64()).collect()
}

fn layer_norm(x: &[f64], layer: &Layer) -> Vec<f64> {
    let (gain, bias) = (&widen(&layer.weights), &widen(&layer.bias));
    let rows = x.chunks(WIDTH).flat_map(|row| {
        let mean = row.iter().sum::<f64>() / WIDTH as f64;
        let variance = row.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / WIDTH as f64;
        (0..WIDTH).map(move |i| (row[i] - mean) / (variance + 1e-5).sqrt() * gain[i] + bias[i])
    });
    rows.collect()
}

fn add_scaled(sums: &mut [f64], scale: f64, values: &[f64]) {
    sums.iter_mut()
        .zip(values)
        .for_each(|(sum, value)| *sum += scale * value);
}

fn linear(x: &[f64], layer: &Layer) -> Vec<f64> {
    let (weights, outputs) = (widen(&layer.weights), layer.bias.len());
    let rows = x.chunks(weights.len() / outputs).flat_map(|row| {
        let mut sums = widen(&layer.bias);
        row.iter()
            .zip(weights.chunks(outputs))
            .for_each(|(&x, weights)| add_scaled(&mut sums, x, weights));
        sums
    });
    rows.collect()
}

fn causal_attention(qkv: &[f64]) -> Vec<f64> {
    let mut y = vec![0.0; qkv.len() / 3];
    for (index, y) in y.chunks_mut(HEAD).enumerate() {
        let (token, head) = (index * HEAD / WIDTH, index * HEAD % WIDTH);
        let part = |token: usize, which: usize| &qkv[(token * 3 + which) * WIDTH + head..][..HEAD];
        let score = |other| {
            part(token, 0)
                .iter()
                .zip(part(other, 1))
                .map(|(q, k)| q * k)
                .sum::<f64>()
        };
        let weights: Vec<f64> = (0..=token)
            .map(|other| (score(other) / (HEAD as f64).sqrt()).exp())
            .collect();
        let total: f64 = weights.iter().sum();
        (0..=token).for_each(|other| add_scaled(y, weights[other] / total, part(other, 2)));
    }
    y
}

fn gelu(x: f64) -> f64 {
    0.5 * x * (1.0 + ((2.0 / std::f64::consts::PI).sqrt() * (x + 0.044_715 * x.powi(3))).tanh())
}

pub fn run(block: &Block, x: &[bf16]) -> Vec<f64> {
    let mut x = widen(x);
    let attended = causal_attention(&linear(&layer_norm(&x, &block.norms[0]), &block.qkv));
    add_scaled(&mut x, 1.0, &linear(&attended, &block.projection));
    let hidden: Vec<f64> = linear(&layer_norm(&x, &block.norms[1]), &block.up)
        .into_iter()
        .map(gelu)
        .collect();
    add_scaled(&mut x, 1.0, &linear(&hidden, &block.down));
    x
}
