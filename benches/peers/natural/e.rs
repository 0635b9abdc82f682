//! The jobs of `benches/kernels/natural/e`.

#[unsafe(no_mangle)]
pub fn bayer_binning(out: &mut [[u16; 3]], raw: &[u16], black: u16, w: usize) {
    for (out, rows) in out.chunks_exact_mut(w).zip(raw.chunks_exact(4 * w)) {
        let (top, bottom) = rows.split_at(2 * w);
        for ((out, top), bottom) in out
            .iter_mut()
            .zip(top.chunks_exact(2))
            .zip(bottom.chunks_exact(2))
        {
            *out = [top[0], (top[1] + bottom[0] + 1) >> 1, bottom[1]]
                .map(|value| value.saturating_sub(black));
        }
    }
}

#[unsafe(no_mangle)]
pub fn dilate(out: &mut [f32], image: &[f32], radius: usize, w: usize) {
    for (y, out) in out.chunks_exact_mut(w).enumerate() {
        out.fill(0.0);
        for row in image
            .chunks_exact(w)
            .take(y + radius + 1)
            .skip(y.saturating_sub(radius))
        {
            for dx in 0..=2 * radius {
                let (to, from) = (radius.saturating_sub(dx), dx.saturating_sub(radius));
                for (peak, &value) in out[to..].iter_mut().zip(&row[from..]) {
                    *peak = peak.max(value);
                }
            }
        }
    }
}

#[unsafe(no_mangle)]
pub fn disparity(out: &mut [u8], left: &[u8], right: &[u8], shifts: usize, w: usize, pitch: usize) {
    for ((out, left), right) in out
        .chunks_exact_mut(w)
        .zip(left.chunks_exact(pitch))
        .zip(right.chunks_exact(pitch))
    {
        for (x, (out, own)) in out.iter_mut().zip(left.windows(8)).enumerate() {
            let (mut least, mut best) = (u32::MAX, 0);
            for (shift, other) in right[x..][..shifts + 7].windows(8).enumerate() {
                let cost = own
                    .iter()
                    .zip(other)
                    .map(|(a, b)| a.abs_diff(*b) as u32)
                    .sum();
                if cost < least {
                    (least, best) = (cost, shift);
                }
            }
            *out = best as u8;
        }
    }
}

#[unsafe(no_mangle)]
pub fn block_dct(out: &mut [f32], image: &[f32], basis: &[f32], w: usize) {
    let basis = &basis[..64];
    for (out, image) in out.chunks_exact_mut(8 * w).zip(image.chunks_exact(8 * w)) {
        for left in (0..w).step_by(8) {
            let pixels: [&[f32]; 8] = std::array::from_fn(|k| &image[k * w + left..][..8]);
            for y in 0..8 {
                let (mut halfway, mut sums) = ([0f32; 8], [0f32; 8]);
                for (k, row) in pixels.iter().enumerate() {
                    halfway
                        .iter_mut()
                        .zip(*row)
                        .for_each(|(sum, pixel)| *sum += basis[k * 8 + y] * pixel);
                }
                for (value, row) in halfway.iter().zip(basis.chunks_exact(8)) {
                    sums.iter_mut()
                        .zip(row)
                        .for_each(|(sum, factor)| *sum += value * factor);
                }
                out[y * w + left..][..8].copy_from_slice(&sums);
            }
        }
    }
}

#[unsafe(no_mangle)]
pub fn electric_field(ez: &mut [f32], hx: &[f32], hy: &[f32], step: f32, nx: usize, ny: usize) {
    for (row, ez) in ez
        .chunks_exact_mut(nx)
        .enumerate()
        .filter(|(row, _)| row % ny > 0)
    {
        let (hy, here, behind) = (
            &hy[row * nx..][..nx],
            &hx[row * nx..][..nx],
            &hx[(row - 1) * nx..][..nx],
        );
        for x in 1..nx {
            ez[x] += step * ((hy[x] - hy[x - 1]) - (here[x] - behind[x]));
        }
    }
}

#[unsafe(no_mangle)]
pub fn binomial_options(
    prices: &mut [f32],
    spots: &[f32],
    growth: &[f32],
    strike: f32,
    up: f32,
    down: f32,
) {
    for (price, spot) in prices.iter_mut().zip(spots) {
        let mut values: [f32; 128] =
            std::array::from_fn(|node| (spot * growth[node] - strike).max(0.0));
        for nodes in (1..128).rev() {
            for node in 0..nodes {
                values[node] = up * values[node + 1] + down * values[node];
            }
        }
        *price = values[0];
    }
}

#[unsafe(no_mangle)]
pub fn link_product(out: &mut [[f32; 2]], links: &[[f32; 2]], field: &[[f32; 2]]) {
    let sites = field.len() / 3;
    for (out, links) in out
        .chunks_exact_mut(sites)
        .zip(links.chunks_exact(3 * sites))
    {
        let planes = [0, 1, 2].map(|col| {
            (
                &links[col * sites..][..sites],
                &field[col * sites..][..sites],
            )
        });
        for (site, out) in out.iter_mut().enumerate() {
            let (mut re, mut im) = (0.0, 0.0);
            for (links, field) in planes {
                let (a, b) = (links[site], field[site]);
                re += a[0] * b[0] - a[1] * b[1];
                im += a[0] * b[1] + a[1] * b[0];
            }
            *out = [re, im];
        }
    }
}

#[unsafe(no_mangle)]
pub fn rms_norm(out: &mut [f32], x: &[f32], weights: &[f32]) {
    let cols = weights.len();
    for (out, x) in out.chunks_exact_mut(cols).zip(x.chunks_exact(cols)) {
        let mut sums = [0f32; 16];
        for run in x.chunks(16) {
            sums.iter_mut().zip(run).for_each(|(sum, x)| *sum += x * x);
        }
        let scale = 1.0 / (sums.iter().sum::<f32>() / cols as f32 + 1e-6).sqrt();
        for ((out, x), weight) in out.iter_mut().zip(x).zip(weights) {
            *out = x * scale * weight;
        }
    }
}

#[unsafe(no_mangle)]
pub fn im2col(columns: &mut [f32], image: &[f32], h: usize, w: usize, size: usize) {
    let pad = size / 2;
    for (plane, out) in columns.chunks_exact_mut(h * w).enumerate() {
        let (channel, dy, dx) = (plane / size / size, plane / size % size, plane % size);
        let (to, from, len) = (
            pad.saturating_sub(dx),
            dx.saturating_sub(pad),
            w - pad.abs_diff(dx),
        );
        for (y, out) in out.chunks_exact_mut(w).enumerate() {
            if (pad..h + pad).contains(&(y + dy)) {
                out[..to].fill(0.0);
                out[to..][..len]
                    .copy_from_slice(&image[(channel * h + y + dy - pad) * w + from..][..len]);
                out[to + len..].fill(0.0);
            } else {
                out.fill(0.0);
            }
        }
    }
}

#[unsafe(no_mangle)]
pub fn nibble_dequantize(
    out: &mut [f32],
    packed: &[u8],
    levels: &[f32],
    scales: &[f32],
    group: usize,
) {
    let levels = &levels[..16];
    for ((out, packed), scale) in out
        .chunks_exact_mut(2 * group)
        .zip(packed.chunks_exact(group))
        .zip(scales)
    {
        for (out, &byte) in out.chunks_exact_mut(2).zip(packed) {
            out[0] = levels[byte as usize >> 4] * scale;
            out[1] = levels[byte as usize & 15] * scale;
        }
    }
}
