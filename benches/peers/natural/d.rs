//! The jobs of `benches/kernels/natural/d`.

#[unsafe(no_mangle)]
pub fn stereo_mix(mono: &mut [i16], stereo: &[i16], left: i32, right: i32) {
    for (mono, frame) in mono.iter_mut().zip(stereo.chunks_exact(2)) {
        let mixed = (frame[0] as i32 * left + frame[1] as i32 * right) >> 8;
        *mono = mixed.clamp(-32768, 32767) as i16;
    }
}

#[unsafe(no_mangle)]
pub fn median_filter(out: &mut [u8], image: &[u8], w: usize) {
    let middle = |[a, b, c]: [u8; 3]| a.min(b).max(a.max(b).min(c));
    let least = |[a, b, c]: [u8; 3]| a.min(b).min(c);
    let most = |[a, b, c]: [u8; 3]| a.max(b).max(c);
    let h = image.len() / w;
    for (y, out) in out.chunks_exact_mut(w).enumerate() {
        let rows = [y.saturating_sub(1), y, (y + 1).min(h - 1)].map(|y| &image[y * w..][..w]);
        let median = |left: usize, x: usize, right: usize| {
            let window = rows.map(|row| [row[left], row[x], row[right]]);
            middle([
                most(window.map(least)),
                middle(window.map(middle)),
                least(window.map(most)),
            ])
        };
        for (x, out) in (1..w - 1).zip(&mut out[1..]) {
            *out = median(x - 1, x, x + 1);
        }
        (out[0], out[w - 1]) = (median(0, 0, 1), median(w - 2, w - 1, w - 1));
    }
}

#[unsafe(no_mangle)]
pub fn mirror(out: &mut [[u8; 3]], image: &[[u8; 3]], w: usize) {
    for (out, row) in out.chunks_exact_mut(w).zip(image.chunks_exact(w)) {
        for (out, &[b, g, r]) in out.iter_mut().zip(row.iter().rev()) {
            *out = [r, g, b];
        }
    }
}

#[unsafe(no_mangle)]
pub fn jacobi(next: &mut [f64], u: &[f64], source: &[f64], w: usize) {
    let last = u.len() - w;
    next[..w].copy_from_slice(&u[..w]);
    next[last..].copy_from_slice(&u[last..]);
    for start in (w..last).step_by(w) {
        let inner = |from: usize| &u[from..][..w - 2];
        let (west, east, north, south) = (
            inner(start),
            inner(start + 2),
            inner(start + 1 - w),
            inner(start + 1 + w),
        );
        for (x, (next, source)) in next[start + 1..][..w - 2]
            .iter_mut()
            .zip(&source[start + 1..])
            .enumerate()
        {
            *next = 0.25 * (west[x] + east[x] + north[x] + south[x] - source);
        }
        (next[start], next[start + w - 1]) = (u[start], u[start + w - 1]);
    }
}

#[unsafe(no_mangle)]
pub fn alignment(scores: &mut [i32], first: &[u8], second: &[u8], gap: i32) {
    for ((score, first), second) in scores
        .iter_mut()
        .zip(first.chunks_exact(32))
        .zip(second.chunks_exact(32))
    {
        let mut row: [i32; 32] = std::array::from_fn(|col| -(col as i32 + 1) * gap);
        for (i, a) in (0..).zip(first) {
            let (mut corner, mut left) = (-i * gap, -(i + 1) * gap);
            for (cell, b) in row.iter_mut().zip(second) {
                let reward = if a == b { 2 } else { -1 };
                left = (corner + reward).max(left.max(*cell) - gap);
                corner = std::mem::replace(cell, left);
            }
        }
        *score = row[31];
    }
}

#[unsafe(no_mangle)]
pub fn lennard_jones(forces: &mut [[f32; 4]], atoms: &[[f32; 4]], lists: &[u32], cutoff: f32) {
    for (i, (out, own)) in forces.iter_mut().zip(atoms).enumerate() {
        let mut force = [0f32; 4];
        for &neighbour in lists[i..].iter().step_by(atoms.len()) {
            let other = atoms[neighbour as usize];
            let (dx, dy, dz) = (own[0] - other[0], own[1] - other[1], own[2] - other[2]);
            let squared = dx * dx + dy * dy + dz * dz;
            if squared < cutoff {
                let r2 = 1.0 / squared;
                let r6 = r2 * r2 * r2;
                let strength = r2 * r6 * (1.5 * r6 - 2.0);
                force = [
                    force[0] + dx * strength,
                    force[1] + dy * strength,
                    force[2] + dz * strength,
                    0.0,
                ];
            }
        }
        *out = force;
    }
}

#[unsafe(no_mangle)]
pub fn double_matrix_product(c: &mut [f64], a: &[f64], b: &[f64], n: usize, k: usize) {
    for (c, a) in c.chunks_exact_mut(n).zip(a.chunks_exact(k)) {
        c.fill(0.0);
        for (a, b) in a.iter().zip(b.chunks_exact(n)) {
            c.iter_mut().zip(b).for_each(|(c, b)| *c += a * b);
        }
    }
}

#[unsafe(no_mangle)]
pub fn split_heads(out: &mut [f32], qkv: &[f32], tokens: usize, heads: usize, size: usize) {
    for (part, out) in out.chunks_exact_mut(qkv.len() / 3).enumerate() {
        for (plane, out) in out.chunks_exact_mut(tokens * size).enumerate() {
            let (b, head) = (plane / heads, plane % heads);
            for (token, out) in out.chunks_exact_mut(size).enumerate() {
                let from = (((b * tokens + token) * 3 + part) * heads + head) * size;
                out.copy_from_slice(&qkv[from..][..size]);
            }
        }
    }
}

#[unsafe(no_mangle)]
pub fn adamw(state: &mut [f32], gradients: &[f32], rate: f32, decay: f32, correction: f32) {
    let (weights, moments) = state.split_at_mut(gradients.len());
    let (means, variances) = moments.split_at_mut(gradients.len());
    for (((weight, m), v), g) in weights.iter_mut().zip(means).zip(variances).zip(gradients) {
        *m = 0.9 * *m + 0.1 * g;
        *v = 0.99 * *v + 0.01 * g * g;
        *weight -= rate * (*m / ((*v / correction).sqrt() + 1e-8) + decay * *weight);
    }
}

#[unsafe(no_mangle)]
pub fn group_quantize(out: &mut [i8], x: &[f32]) {
    for (out, x) in out.chunks_exact_mut(32).zip(x.chunks_exact(32)) {
        let scale = 127.0 / x.iter().fold(0f32, |peak, x| peak.max(x.abs()));
        for (out, x) in out.iter_mut().zip(x) {
            *out = (x * scale).round_ties_even() as i8;
        }
    }
}
