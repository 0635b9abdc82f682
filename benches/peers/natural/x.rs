//! The jobs of `benches/kernels/natural/x`.

pub const DEGREE: usize = 512;
pub const PRIME: u32 = 12289;

#[unsafe(no_mangle)]
pub fn rgb_to_lab(lab: &mut [[f32; 3]], rgb: &[[u8; 3]], linear: &[f32]) {
    let linear = &linear[..256];
    let compress = |t: f32| {
        if t > 0.008856 {
            t.cbrt()
        } else {
            7.787 * t + 16.0 / 116.0
        }
    };
    for (out, p) in lab.iter_mut().zip(rgb) {
        let [r, g, b] = p.map(|level| linear[level as usize]);
        let x = compress(0.43395 * r + 0.37622 * g + 0.18983 * b);
        let y = compress(0.21267 * r + 0.71516 * g + 0.07217 * b);
        let z = compress(0.01776 * r + 0.10948 * g + 0.87276 * b);
        *out = [116.0 * y - 16.0, 500.0 * (x - y), 200.0 * (y - z)];
    }
}

#[unsafe(no_mangle)]
pub fn skeleton_step(out: &mut [u8], mask: &[u8], w: usize, h: usize) {
    out.copy_from_slice(mask);
    for y in 1..h - 1 {
        let [above, row, below] = [y - 1, y, y + 1].map(|y| mask[y * w..][..w].windows(3));
        for (((out, a), r), b) in out[y * w + 1..].iter_mut().zip(above).zip(row).zip(below) {
            let ring = [a[1], a[2], r[2], b[2], b[1], b[0], r[0], a[0]];
            let count: u8 = ring.iter().sum();
            let rises: u8 = (0..8).map(|k| !ring[k] & ring[(k + 1) % 8]).sum();
            let is_open = ring[2] & ring[4] & (ring[0] | ring[6]) == 0;
            let goes = (2..=6).contains(&count) && rises == 1 && is_open;
            *out = if goes { 0 } else { r[1] };
        }
    }
}

#[unsafe(no_mangle)]
pub fn brief_descriptors(
    out: &mut [u32],
    image: &[u8],
    points: &[[i16; 2]],
    pairs: &[[i8; 4]],
    w: usize,
) {
    let offset = |dx: i8, dy: i8| dy as isize * w as isize + dx as isize;
    let offsets = Vec::from_iter(
        pairs
            .iter()
            .map(|p| [offset(p[0], p[1]), offset(p[2], p[3])]),
    );
    for (out, point) in out.chunks_exact_mut(8).zip(points) {
        let centre = point[1] as usize * w + point[0] as usize;
        for (out, offsets) in out.iter_mut().zip(offsets.chunks_exact(32)) {
            *out = offsets.iter().enumerate().fold(0, |word, (bit, pair)| {
                let [first, second] = pair.map(|offset| image[centre.wrapping_add_signed(offset)]);
                word | ((first < second) as u32) << bit
            });
        }
    }
}

fn normal_cdf(d: f32) -> f32 {
    let k = 1.0 / (1.0 + 0.2316419 * d.abs());
    let series = 0.31938153 + k * (-0.35656378 + k * (1.7814779 + k * (-1.821256 + k * 1.3302745)));
    let tail = 0.3989423 * (-0.5 * d * d).exp() * k * series;
    if d > 0.0 { 1.0 - tail } else { tail }
}

#[unsafe(no_mangle)]
pub fn black_scholes(
    out: &mut [f32],
    spots: &[f32],
    strikes: &[f32],
    years: &[f32],
    rate: f32,
    sigma: f32,
) {
    let (calls, puts) = out.split_at_mut(spots.len());
    let options = spots.iter().zip(strikes).zip(years);
    for ((call, put), ((spot, strike), t)) in calls.iter_mut().zip(puts).zip(options) {
        let spread = sigma * t.sqrt();
        let d = ((spot / strike).ln() + (rate + 0.5 * sigma * sigma) * t) / spread;
        let (first, second) = (normal_cdf(d), normal_cdf(d - spread));
        let discounted = strike * (-rate * t).exp();
        *call = spot * first - discounted * second;
        *put = discounted * (1.0 - second) - spot * (1.0 - first);
    }
}

/// Pads each row first.
#[unsafe(no_mangle)]
pub fn upwind_advection(out: &mut [f64], q: &[f64], wind: &[f64], nx: usize, ny: usize, nz: usize) {
    let row = |y: usize, z: usize| &q[(z * ny + y) * nx..][..nx];
    let mut padded = vec![0.0; nx + 2];
    for z in 0..nz {
        for y in 0..ny {
            let (start, own) = ((z * ny + y) * nx, row(y, z));
            padded[1..=nx].copy_from_slice(own);
            (padded[0], padded[nx + 1]) = (own[0], own[nx - 1]);
            let (west, east) = (&padded[..nx], &padded[2..][..nx]);
            let (south, north) = (row(y.saturating_sub(1), z), row((y + 1).min(ny - 1), z));
            let (below, above) = (row(y, z.saturating_sub(1)), row(y, (z + 1).min(nz - 1)));
            let [u, v, w] = [0, 1, 2].map(|axis| &wind[axis * q.len() + start..][..nx]);
            for (x, out) in out[start..][..nx].iter_mut().enumerate() {
                let change = |speed: f64, before: f64, after: f64| {
                    speed
                        * if speed > 0.0 {
                            own[x] - before
                        } else {
                            after - own[x]
                        }
                };
                *out = own[x]
                    - change(u[x], west[x], east[x])
                    - change(v[x], south[x], north[x])
                    - change(w[x], below[x], above[x]);
            }
        }
    }
}

#[unsafe(no_mangle)]
pub fn ntt512(out: &mut [u16], polynomials: &[u16], roots: &[u16]) {
    let reduce = |x: u32| if x >= PRIME { x - PRIME } else { x };
    out.copy_from_slice(polynomials);
    for a in out.chunks_exact_mut(DEGREE) {
        for stage in 0..DEGREE.ilog2() {
            let (groups, span) = (1 << stage, DEGREE >> (stage + 1));
            for (group, &root) in a.chunks_exact_mut(2 * span).zip(&roots[groups..]) {
                let (low, high) = group.split_at_mut(span);
                for (low, high) in low.iter_mut().zip(high) {
                    let product = *high as u32 * root as u32;
                    let multiple = (product.wrapping_mul(PRIME - 2) & 0xffff) * PRIME;
                    let (u, v) = (*low as u32, reduce((product + multiple) >> 16));
                    (*low, *high) = (reduce(u + v) as u16, reduce(u + PRIME - v) as u16);
                }
            }
        }
    }
}

#[unsafe(no_mangle)]
pub fn incomplete_gamma(out: &mut [f32], shapes: &[f32], limits: &[f32]) {
    for ((out, &a), &x) in out.iter_mut().zip(shapes).zip(limits) {
        let (mut divisor, mut term, mut sum) = (a, 1.0 / a, 1.0 / a);
        while term > 1e-7 * sum {
            divisor += 1.0;
            term *= x / divisor;
            sum += term;
        }
        *out = sum * (a * x.ln() - x).exp();
    }
}

#[unsafe(no_mangle)]
pub fn add_layer_norm(out: &mut [f32], x: &[f32], residual: &[f32], gain: &[f32], bias: &[f32]) {
    let ((sums, normalised), cols) = (out.split_at_mut(x.len()), gain.len());
    for ((sum, x), residual) in sums.iter_mut().zip(x).zip(residual) {
        *sum = x + residual;
    }
    for (out, row) in normalised
        .chunks_exact_mut(cols)
        .zip(sums.chunks_exact(cols))
    {
        let mean = row.iter().sum::<f32>() / cols as f32;
        let squares: f32 = row
            .iter()
            .map(|value| (value - mean) * (value - mean))
            .sum();
        let scale = 1.0 / (squares / cols as f32 + 1e-5).sqrt();
        for (((out, value), gain), bias) in out.iter_mut().zip(row).zip(gain).zip(bias) {
            *out = (value - mean) * scale * gain + bias;
        }
    }
}

/// Adds each row of the columns to the plane.
#[unsafe(no_mangle)]
pub fn col2im(
    out: &mut [f32],
    columns: &[f32],
    side: usize,
    windows: usize,
    size: usize,
    stride: usize,
    pad: usize,
) {
    out.fill(0.0);
    let channels = columns.chunks_exact(size * size * windows * windows);
    for (plane, taps) in out.chunks_exact_mut(side * side).zip(channels) {
        for (tap, rows) in taps.chunks_exact(windows * windows).enumerate() {
            let (ky, kx) = (tap / size, tap % size);
            let first = pad.saturating_sub(kx).div_ceil(stride);
            for (wy, row) in rows.chunks_exact(windows).enumerate() {
                let y = (wy * stride + ky).wrapping_sub(pad);
                if y < side {
                    let line = &mut plane[y * side..][first * stride + kx - pad..side];
                    for (out, value) in line.iter_mut().step_by(stride).zip(&row[first..]) {
                        *out += value;
                    }
                }
            }
        }
    }
}

#[unsafe(no_mangle)]
pub fn expert_product(
    out: &mut [f32],
    x: &[f32],
    weights: &[f32],
    tokens: &[u32],
    experts: &[u32],
    n: usize,
    k: usize,
) {
    for (row, (out, &token)) in out.chunks_exact_mut(n).zip(tokens).enumerate() {
        let weights = &weights[experts[row / 16] as usize * k * n..];
        out.fill(0.0);
        for (value, weights) in x[token as usize * k..][..k]
            .iter()
            .zip(weights.chunks_exact(n))
        {
            for (out, weight) in out.iter_mut().zip(weights) {
                *out += value * weight;
            }
        }
    }
}
