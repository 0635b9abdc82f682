//! The jobs of `benches/kernels/natural/f`.

#[unsafe(no_mangle)]
pub fn quarter_turn(out: &mut [u32], image: &[u32], w: usize, h: usize) {
    for (x, out) in out.chunks_exact_mut(h).enumerate() {
        for (out, row) in out.iter_mut().rev().zip(image.chunks_exact(w)) {
            *out = row[x];
        }
    }
}

#[unsafe(no_mangle)]
pub fn haar_wavelet(out: &mut [f32], image: &[f32], w: usize) {
    let (upper, lower) = out.split_at_mut(image.len() / 2);
    let outputs = upper
        .chunks_exact_mut(2 * w)
        .zip(lower.chunks_exact_mut(2 * w));
    for ((upper, lower), rows) in outputs.zip(image.chunks_exact(4 * w)) {
        let ((mean, across), (down, diagonal)) = (upper.split_at_mut(w), lower.split_at_mut(w));
        let (top, bottom) = rows.split_at(2 * w);
        for (x, (top, bottom)) in top.chunks_exact(2).zip(bottom.chunks_exact(2)).enumerate() {
            let (a, b, c, d) = (top[0], top[1], bottom[0], bottom[1]);
            mean[x] = 0.5 * ((a + b) + (c + d));
            across[x] = 0.5 * ((a - b) + (c - d));
            down[x] = 0.5 * ((a + b) - (c + d));
            diagonal[x] = 0.5 * ((a - b) - (c - d));
        }
    }
}

#[unsafe(no_mangle)]
pub fn base64(text: &mut [u8], bytes: &[u8], alphabet: &[u8]) {
    let alphabet = &alphabet[..64];
    for (text, bytes) in text.chunks_exact_mut(4).zip(bytes.chunks_exact(3)) {
        let bits = (bytes[0] as usize) << 16 | (bytes[1] as usize) << 8 | bytes[2] as usize;
        text.copy_from_slice(&[18, 12, 6, 0].map(|shift| alphabet[(bits >> shift) & 63]));
    }
}

#[unsafe(no_mangle)]
pub fn tree_scan(out: &mut [i32], x: &[i32]) {
    for (out, x) in out.chunks_exact_mut(256).zip(x.chunks_exact(256)) {
        let mut sum = 0;
        for (out, x) in out.iter_mut().zip(x) {
            *out = sum;
            sum += x;
        }
    }
}

#[unsafe(no_mangle)]
pub fn tridiagonal(x: &mut [f32], lower: &[f32], diagonal: &[f32], upper: &[f32], right: &[f32]) {
    for (system, x) in x.chunks_exact_mut(64).enumerate() {
        let [a, b, c, d] = [lower, diagonal, upper, right].map(|all| &all[64 * system..][..64]);
        let (mut ratios, mut ratio, mut value) = ([0f32; 64], 0.0, 0.0);
        for i in 0..64 {
            let pivot = b[i] - a[i] * ratio;
            (ratio, value) = (c[i] / pivot, (d[i] - a[i] * value) / pivot);
            (ratios[i], x[i]) = (ratio, value);
        }
        for i in (0..63).rev() {
            x[i] -= ratios[i] * x[i + 1];
        }
    }
}

#[unsafe(no_mangle)]
pub fn hash_lookup(found: &mut [u32], table: &[[u32; 2]], keys: &[u32]) {
    for (found, &key) in found.iter_mut().zip(keys) {
        let mut slot = key.wrapping_mul(0x9e37_79b1) as usize >> 16;
        *found = loop {
            match table[slot & (table.len() - 1)] {
                [held, value] if held == key => break value,
                [0, _] => break u32::MAX,
                _ => slot += 1,
            }
        };
    }
}

#[unsafe(no_mangle)]
pub fn pairwise_distances(out: &mut [f32], a: &[f32], b: &[f32], m: usize, n: usize) {
    for (row, out) in out.chunks_exact_mut(n).enumerate() {
        out.fill(0.0);
        for (a, b) in a[row..].iter().step_by(m).zip(b.chunks_exact(n)) {
            out.iter_mut()
                .zip(b)
                .for_each(|(sum, b)| *sum += (a - b) * (a - b));
        }
    }
}

#[unsafe(no_mangle)]
pub fn depthwise_conv(
    out: &mut [i8],
    image: &[i8],
    weights: &[i8],
    shift: i32,
    h: usize,
    w: usize,
) {
    let channels = weights.len() / 9;
    let mut sums = vec![0i32; channels];
    for (pixel, out) in out.chunks_exact_mut(channels).enumerate() {
        let (x, y) = (pixel % w, pixel / w);
        sums.fill(0);
        for row in y.saturating_sub(1)..h.min(y + 2) {
            for col in x.saturating_sub(1)..w.min(x + 2) {
                let values = &image[(row * w + col) * channels..];
                let weights = &weights[((row + 1 - y) * 3 + col + 1 - x) * channels..];
                for ((sum, &value), &weight) in sums.iter_mut().zip(values).zip(weights) {
                    *sum += value as i32 * weight as i32;
                }
            }
        }
        for (out, sum) in out.iter_mut().zip(&sums) {
            *out = (sum >> shift).clamp(0, 127) as i8;
        }
    }
}

#[unsafe(no_mangle)]
pub fn upsample(out: &mut [f32], small: &[f32], skip: &[f32], w: usize) {
    for (row, (out, skip)) in out
        .chunks_exact_mut(w)
        .zip(skip.chunks_exact(w))
        .enumerate()
    {
        let pairs = out.chunks_exact_mut(2).zip(skip.chunks_exact(2));
        for ((out, skip), value) in pairs.zip(&small[row / 2 * (w / 2)..]) {
            (out[0], out[1]) = (value + skip[0], value + skip[1]);
        }
    }
}

#[unsafe(no_mangle)]
pub fn row_argmax(labels: &mut [u32], scores: &[f32], classes: usize) {
    for (label, scores) in labels.iter_mut().zip(scores.chunks_exact(classes)) {
        let mut peak = f32::NEG_INFINITY;
        for (class, &score) in (0..).zip(scores) {
            if score > peak {
                (peak, *label) = (score, class);
            }
        }
    }
}
