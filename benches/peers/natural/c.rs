//! The jobs of `benches/kernels/natural/c`.

#[unsafe(no_mangle)]
pub fn bilinear_resize(out: &mut [f32], image: &[f32], w: usize, from_w: usize, step: f32) {
    let between = |at: usize, size: usize| {
        let place = at as f32 * step;
        let first = place as usize;
        (first, (first + 1).min(size - 1), place - first as f32)
    };
    for (y, out) in out.chunks_exact_mut(w).enumerate() {
        let (y0, y1, v) = between(y, image.len() / from_w);
        let rows = [y0, y1].map(|y| &image[y * from_w..][..from_w]);
        for (x, out) in out.iter_mut().enumerate() {
            let (x0, x1, u) = between(x, from_w);
            let [upper, lower] = rows.map(|row| row[x0] * (1.0 - u) + row[x1] * u);
            *out = upper * (1.0 - v) + lower * v;
        }
    }
}

#[unsafe(no_mangle)]
pub fn row_filter(out: &mut [f32], image: &[f32], taps: &[f32], w: usize) {
    let (taps, mut padded) = (&taps[..9], vec![0f32; w + 8]);
    for (out, row) in out.chunks_exact_mut(w).zip(image.chunks_exact(w)) {
        padded[4..w + 4].copy_from_slice(row);
        for (out, near) in out.iter_mut().zip(padded.windows(9)) {
            *out = taps.iter().zip(near).map(|(tap, x)| tap * x).sum();
        }
    }
}

#[unsafe(no_mangle)]
pub fn tone_curve(out: &mut [[u8; 4]], image: &[[u8; 4]], curve: &[u8]) {
    let curve = &curve[..256];
    for (out, &[r, g, b, a]) in out.iter_mut().zip(image) {
        *out = [curve[r as usize], curve[g as usize], curve[b as usize], a];
    }
}

#[unsafe(no_mangle)]
pub fn pathfinder(out: &mut [i32], costs: &[i32], rows: usize) {
    for (best, board) in out
        .chunks_exact_mut(256)
        .zip(costs.chunks_exact(rows * 256))
    {
        best.copy_from_slice(&board[..256]);
        let mut above = [i32::MAX; 258];
        for row in board.chunks_exact(256).skip(1) {
            above[1..257].copy_from_slice(best);
            for ((best, near), cost) in best.iter_mut().zip(above.windows(3)).zip(row) {
                *best = near[0].min(near[1]).min(near[2]) + cost;
            }
        }
    }
}

#[unsafe(no_mangle)]
pub fn lattice_stream(next: &mut [f32], f: &[f32], omega: f32, w: usize, h: usize) {
    let (mut west, mut east, mut density) = (vec![0f32; w], vec![0f32; w], vec![0f32; w]);
    let row = |q: usize, y: usize| &f[(q * h + y) * w..][..w];
    for y in 0..h {
        west[1..].copy_from_slice(&row(1, y)[..w - 1]);
        east[..w - 1].copy_from_slice(&row(2, y)[1..]);
        (west[0], east[w - 1]) = (row(1, y)[w - 1], row(2, y)[0]);
        let pulled = [
            row(0, y),
            &west[..w],
            &east[..w],
            row(3, (y + h - 1) % h),
            row(4, (y + 1) % h),
        ];
        for (x, density) in density[..w].iter_mut().enumerate() {
            *density = pulled[0][x] + pulled[1][x] + pulled[2][x] + pulled[3][x] + pulled[4][x];
        }
        for (q, pulled) in pulled.into_iter().enumerate() {
            for ((next, f), density) in next[(q * h + y) * w..].iter_mut().zip(pulled).zip(&density)
            {
                *next = f + omega * (0.2 * density - f);
            }
        }
    }
}

#[unsafe(no_mangle)]
pub fn walsh_transform(out: &mut [f32], x: &[f32]) {
    for (run, x) in out.chunks_exact_mut(1024).zip(x.chunks_exact(1024)) {
        run.copy_from_slice(x);
        for stride in (0..10).rev().map(|stage| 1 << stage) {
            for pair in run.chunks_exact_mut(2 * stride) {
                let (low, high) = pair.split_at_mut(stride);
                for (a, b) in low.iter_mut().zip(high) {
                    (*a, *b) = (*a + *b, *a - *b);
                }
            }
        }
    }
}

#[unsafe(no_mangle)]
pub fn ell_product(y: &mut [f64], lengths: &[i32], columns: &[i32], values: &[f64], x: &[f64]) {
    let rows = y.len();
    for (row, (y, &length)) in y.iter_mut().zip(lengths).enumerate() {
        let entries = (0..length as usize).map(|k| k * rows + row);
        *y = entries.map(|at| values[at] * x[columns[at] as usize]).sum();
    }
}

#[unsafe(no_mangle)]
pub fn rotary_embedding(
    out: &mut [f32],
    x: &[f32],
    cos: &[f32],
    sin: &[f32],
    heads: usize,
    pairs: usize,
) {
    for (head, (out, x)) in out
        .chunks_exact_mut(2 * pairs)
        .zip(x.chunks_exact(2 * pairs))
        .enumerate()
    {
        let start = head / heads * pairs;
        let angles = cos[start..][..pairs].iter().zip(&sin[start..][..pairs]);
        for ((out, x), (c, s)) in out.chunks_exact_mut(2).zip(x.chunks_exact(2)).zip(angles) {
            (out[0], out[1]) = (x[0] * c - x[1] * s, x[0] * s + x[1] * c);
        }
    }
}

#[unsafe(no_mangle)]
pub fn token_embedding(
    out: &mut [f32],
    ids: &[i32],
    words: &[f32],
    places: &[f32],
    channels: usize,
) {
    for ((out, &id), place) in out
        .chunks_exact_mut(channels)
        .zip(ids)
        .zip(places.chunks_exact(channels).cycle())
    {
        for ((out, word), place) in out
            .iter_mut()
            .zip(&words[id as usize * channels..])
            .zip(place)
        {
            *out = word + place;
        }
    }
}

#[unsafe(no_mangle)]
pub fn byte_matrix_product(c: &mut [i32], a: &[u8], b: &[i8], n: usize, k: usize) {
    for (c, a) in c.chunks_exact_mut(n).zip(a.chunks_exact(k)) {
        c.fill(0);
        for (&a, b) in a.iter().zip(b.chunks_exact(n)) {
            for (c, &b) in c.iter_mut().zip(b) {
                *c += a as i32 * b as i32;
            }
        }
    }
}
