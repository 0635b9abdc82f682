//! The jobs of `benches/kernels/natural/y`.

#[unsafe(no_mangle)]
pub fn colour_cube(out: &mut [[u8; 4]], image: &[[u8; 4]], cube: &[[u8; 4]]) {
    for (out, p) in out.iter_mut().zip(image) {
        let [r, g, b, _] = p.map(|level| level as usize / 16);
        let [wr, wg, wb, _] = p.map(|level| [16 - level as u32 % 16, level as u32 % 16]);
        let mut sums = [2048u32; 4];
        for corner in 0..8 {
            let (dr, dg, db) = (corner & 1, (corner >> 1) & 1, corner >> 2);
            let entry = cube[((b + db) * 17 + g + dg) * 17 + r + dr];
            for (sum, level) in sums.iter_mut().zip(entry) {
                *sum += wr[dr] * wg[dg] * wb[db] * level as u32;
            }
        }
        *out = sums.map(|sum| (sum >> 12) as u8);
        out[3] = p[3];
    }
}

fn paeth(a: u8, b: u8, c: u8) -> u8 {
    let p = a as i16 + b as i16 - c as i16;
    let [pa, pb, pc] = [a, b, c].map(|value| (p - value as i16).abs());
    if pa <= pb && pa <= pc {
        a
    } else if pb <= pc {
        b
    } else {
        c
    }
}

#[unsafe(no_mangle)]
pub fn paeth_filter(out: &mut [u8], image: &[u8], depth: usize, pitch: usize) {
    let blank = vec![0; pitch];
    let mut above = &blank[..];
    for (out, row) in out.chunks_exact_mut(pitch).zip(image.chunks_exact(pitch)) {
        for ((out, own), b) in out[..depth].iter_mut().zip(row).zip(above) {
            *out = own.wrapping_sub(*b);
        }
        let around = row.iter().zip(&above[depth..]).zip(above);
        for ((out, own), ((&a, &b), &c)) in out[depth..].iter_mut().zip(&row[depth..]).zip(around) {
            *out = own.wrapping_sub(paeth(a, b, c));
        }
        above = row;
    }
}

#[unsafe(no_mangle)]
pub fn track_features(
    out: &mut [[f32; 2]],
    before: &[f32],
    after: &[f32],
    corners: &[[i32; 2]],
    size: usize,
    w: usize,
) {
    for (out, &[left, top]) in out.iter_mut().zip(corners) {
        let (mut xx, mut xy, mut yy, mut xt, mut yt) = (0.0, 0.0, 0.0, 0.0, 0.0);
        for y in 0..size {
            let i = (top as usize + y) * w + left as usize;
            let [own, west, east, north, south] =
                [i, i - 1, i + 1, i - w, i + w].map(|start| &before[start..][..size]);
            for (x, later) in after[i..][..size].iter().enumerate() {
                let (gx, gy) = (0.5 * (east[x] - west[x]), 0.5 * (south[x] - north[x]));
                let gt = own[x] - later;
                xx += gx * gx;
                xy += gx * gy;
                yy += gy * gy;
                xt += gx * gt;
                yt += gy * gt;
            }
        }
        let det = xx * yy - xy * xy;
        *out = [(yy * xt - xy * yt) / det, (xx * yt - xy * xt) / det];
    }
}

/// Blurs the columns into padded rows first.
#[unsafe(no_mangle)]
pub fn gaussian_difference(
    out: &mut [f32],
    image: &[f32],
    narrow: &[f32],
    wide: &[f32],
    w: usize,
    h: usize,
) {
    let (narrow, wide) = (&narrow[..7], &wide[..7]);
    let (mut fine, mut coarse) = (vec![0f32; w + 6], vec![0f32; w + 6]);
    for (y, out) in out.chunks_exact_mut(w).enumerate() {
        let rows: [_; 7] =
            std::array::from_fn(|k| &image[(y + k).saturating_sub(3).min(h - 1) * w..][..w]);
        for (line, taps) in [(&mut fine, narrow), (&mut coarse, wide)] {
            for (x, sum) in line[3..][..w].iter_mut().enumerate() {
                *sum = rows.iter().zip(taps).map(|(row, tap)| tap * row[x]).sum();
            }
            let (first, last) = (line[3], line[w + 2]);
            line[..3].fill(first);
            line[w + 3..].fill(last);
        }
        for ((out, a), b) in out.iter_mut().zip(fine.windows(7)).zip(coarse.windows(7)) {
            *out = (0..7).map(|k| narrow[k] * a[k] - wide[k] * b[k]).sum();
        }
    }
}

/// Steps the whole ensemble at a time, as its members do not depend on each other.
#[unsafe(no_mangle)]
pub fn lorenz_ensemble(out: &mut [[f64; 3]], starts: &[[f64; 3]], rho: f64, dt: f64, steps: u32) {
    let slope = |[x, y, z]: [f64; 3]| [10.0 * (y - x), x * (rho - z) - y, x * y - 8.0 / 3.0 * z];
    out.copy_from_slice(starts);
    for _ in 0..steps {
        for p in out.iter_mut() {
            let along = |k: [f64; 3], t: f64| [p[0] + t * k[0], p[1] + t * k[1], p[2] + t * k[2]];
            let k1 = slope(*p);
            let k2 = slope(along(k1, 0.5 * dt));
            let k3 = slope(along(k2, 0.5 * dt));
            let k4 = slope(along(k3, dt));
            *p = along(
                std::array::from_fn(|d| k1[d] + 2.0 * (k2[d] + k3[d]) + k4[d]),
                dt / 6.0,
            );
        }
    }
}

#[unsafe(no_mangle)]
pub fn ray_integrals(out: &mut [f32], density: &[f32], rays: &[[f32; 4]], side: usize) {
    for (out, &[px, py, dx, dy]) in out.iter_mut().zip(rays) {
        let (mut x, mut y) = (px as usize, py as usize);
        let [step_x, step_y] = [dx, dy].map(|d| if d > 0.0 { 1 } else { -1 });
        let (gap_x, gap_y) = (1.0 / dx.abs(), 1.0 / dy.abs());
        let mut next_x = ((x + (dx > 0.0) as usize) as f32 - px) / dx;
        let mut next_y = ((y + (dy > 0.0) as usize) as f32 - py) / dy;
        let (mut t, mut sum) = (0.0, 0.0);
        while x < side && y < side {
            let (value, from) = (density[y * side + x], t);
            if next_x < next_y {
                (t, next_x, x) = (next_x, next_x + gap_x, x.wrapping_add_signed(step_x));
            } else {
                (t, next_y, y) = (next_y, next_y + gap_y, y.wrapping_add_signed(step_y));
            }
            sum += (t - from) * value;
        }
        *out = sum;
    }
}

#[unsafe(no_mangle)]
pub fn visibilities(out: &mut [[i32; 2]], samples: &[[i8; 2]], antennas: usize, times: usize) {
    for (out, samples) in out
        .chunks_exact_mut(antennas * antennas)
        .zip(samples.chunks_exact(times * antennas))
    {
        for (row, out) in out.chunks_exact_mut(antennas).enumerate() {
            let out = &mut out[..=row | 1];
            out.fill([0; 2]);
            for instant in samples.chunks_exact(antennas) {
                let [ar, ai] = instant[row].map(i32::from);
                for ([re, im], b) in out.iter_mut().zip(instant) {
                    let [br, bi] = b.map(i32::from);
                    *re += ar * br + ai * bi;
                    *im += ai * br - ar * bi;
                }
            }
        }
    }
}

#[unsafe(no_mangle)]
pub fn focal_loss(out: &mut [f32], logits: &[f32], labels: &[i32], alpha: f32, classes: usize) {
    for ((out, logits), &label) in out
        .chunks_exact_mut(classes)
        .zip(logits.chunks_exact(classes))
        .zip(labels)
    {
        for ((out, logit), class) in out.iter_mut().zip(logits).zip(0..) {
            let p = 1.0 / (1.0 + (-logit).exp());
            let (weight, right, wrong) = if class == label {
                (alpha, p, 1.0 - p)
            } else {
                (1.0 - alpha, 1.0 - p, p)
            };
            *out = -weight * wrong * wrong * right.max(1e-12).ln();
        }
    }
}

#[unsafe(no_mangle)]
pub fn distillation_loss(
    out: &mut [f32],
    teacher: &[f32],
    student: &[f32],
    temperature: f32,
    cols: usize,
) {
    let scale = 1.0 / temperature;
    for ((out, teacher), student) in out
        .iter_mut()
        .zip(teacher.chunks_exact(cols))
        .zip(student.chunks_exact(cols))
    {
        let [top_p, top_q] =
            [teacher, student].map(|row| row.iter().copied().fold(f32::NEG_INFINITY, f32::max));
        let (mut sum_p, mut sum_q, mut cross) = (0.0, 0.0, 0.0);
        for (a, b) in teacher.iter().zip(student) {
            let (a, b) = ((a - top_p) * scale, (b - top_q) * scale);
            let p = a.exp();
            sum_p += p;
            sum_q += b.exp();
            cross += p * (a - b);
        }
        *out = cross / sum_p + (sum_q / sum_p).ln();
    }
}

#[unsafe(no_mangle)]
pub fn ball_query(
    out: &mut [u32],
    points: &[[f32; 3]],
    centres: &[[f32; 3]],
    radius: f32,
    limit: usize,
) {
    for (out, centre) in out.chunks_exact_mut(limit).zip(centres) {
        let mut found = 0;
        for (p, k) in points.iter().zip(0..) {
            let (dx, dy, dz) = (p[0] - centre[0], p[1] - centre[1], p[2] - centre[2]);
            if dx * dx + dy * dy + dz * dz < radius * radius {
                out[found] = k;
                found += 1;
                if found == limit {
                    break;
                }
            }
        }
        let first = out[0];
        out[found..].fill(first);
    }
}
