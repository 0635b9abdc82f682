//! The jobs of `benches/kernels/natural/b`.

#[unsafe(no_mangle)]
pub fn sobel(out: &mut [u8], image: &[u8], w: usize) {
    for (out, rows) in out
        .chunks_exact_mut(w)
        .skip(1)
        .zip(image.windows(3 * w).step_by(w))
    {
        let [above, level, below] = [0, 1, 2].map(|row| rows[row * w..][..w].windows(3));
        for (((out, a), l), b) in out[1..].iter_mut().zip(above).zip(level).zip(below) {
            let [a, l, b] = [a, l, b].map(|p| [p[0] as i32, p[1] as i32, p[2] as i32]);
            let gx = a[2] + 2 * l[2] + b[2] - a[0] - 2 * l[0] - b[0];
            let gy = b[0] + 2 * b[1] + b[2] - a[0] - 2 * a[1] - a[2];
            *out = (gx.abs() + gy.abs()).min(255) as u8;
        }
    }
}

#[unsafe(no_mangle)]
pub fn yuyv_to_rgb(rgb: &mut [[[u8; 3]; 2]], yuyv: &[[u8; 4]]) {
    let to_byte = |value: i32| ((value + 128) >> 8).clamp(0, 255) as u8;
    for (pair, &[y0, u, y1, v]) in rgb.iter_mut().zip(yuyv) {
        let (u, v) = (u as i32 - 128, v as i32 - 128);
        let pixel = |y: u8| {
            let luma = 298 * (y as i32 - 16);
            [
                to_byte(luma + 409 * v),
                to_byte(luma - 100 * u - 208 * v),
                to_byte(luma + 516 * u),
            ]
        };
        *pair = [pixel(y0), pixel(y1)];
    }
}

#[unsafe(no_mangle)]
pub fn hwc_to_chw(planes: &mut [f32], rgb: &[u8], mean: &[f32], scale: &[f32], area: usize) {
    let (mean, scale) = (&mean[..3], &scale[..3]);
    for (planes, rgb) in planes
        .chunks_exact_mut(3 * area)
        .zip(rgb.chunks_exact(3 * area))
    {
        let (red, rest) = planes.split_at_mut(area);
        let (green, blue) = rest.split_at_mut(area);
        for (((r, g), b), p) in red.iter_mut().zip(green).zip(blue).zip(rgb.chunks_exact(3)) {
            let channel = |c: usize| (p[c] as f32 - mean[c]) * scale[c];
            (*r, *g, *b) = (channel(0), channel(1), channel(2));
        }
    }
}

#[unsafe(no_mangle)]
pub fn complex_product(out: &mut [[f64; 2]], a: &[[f64; 2]], b: &[[f64; 2]], scale: f64) {
    for ((out, a), b) in out.iter_mut().zip(a).zip(b) {
        *out = [
            (a[0] * b[0] - a[1] * b[1]) * scale,
            (a[0] * b[1] + a[1] * b[0]) * scale,
        ];
    }
}

#[unsafe(no_mangle)]
pub fn nbody(pulls: &mut [[f32; 3]], bodies: &[[f32; 4]], softening: f32) {
    for (out, own) in pulls.iter_mut().zip(bodies) {
        let mut pull = [0f32; 3];
        for other in bodies {
            let (dx, dy, dz) = (other[0] - own[0], other[1] - own[1], other[2] - own[2]);
            let inverse = 1.0 / (dx * dx + dy * dy + dz * dz + softening).sqrt();
            let strength = other[3] * inverse * inverse * inverse;
            pull = [
                pull[0] + dx * strength,
                pull[1] + dy * strength,
                pull[2] + dz * strength,
            ];
        }
        *out = pull;
    }
}

#[unsafe(no_mangle)]
pub fn hotspot(next: &mut [f32], heat: &[f32], power: &[f32], rate: f32, ambient: f32, w: usize) {
    let h = heat.len() / w;
    for (y, (next, power)) in next
        .chunks_exact_mut(w)
        .zip(power.chunks_exact(w))
        .enumerate()
    {
        let [north, row, south] =
            [y.saturating_sub(1), y, (y + 1).min(h - 1)].map(|y| &heat[y * w..][..w]);
        let step = |x: usize, west: usize, east: usize| {
            let flow = row[west] + row[east] + north[x] + south[x] - 4.0 * row[x];
            row[x] + rate * (power[x] + flow + 0.01 * (ambient - row[x]))
        };
        for (x, next) in (1..w - 1).zip(&mut next[1..]) {
            *next = step(x, x - 1, x + 1);
        }
        (next[0], next[w - 1]) = (step(0, 0, 1), step(w - 1, w - 2, w - 1));
    }
}

/// A CPU programmer would call the library's sort.
#[unsafe(no_mangle)]
pub fn bitonic_sort(out: &mut [i32], keys: &[i32]) {
    out.copy_from_slice(keys);
    out.chunks_exact_mut(256).for_each(<[i32]>::sort_unstable);
}

#[unsafe(no_mangle)]
pub fn nearest_centre(labels: &mut [i32], points: &[f32], centres: &[f32], features: usize) {
    let n = labels.len();
    let (mut least, mut distances) = (vec![f32::MAX; n], vec![0f32; n]);
    for (c, centre) in (0..).zip(centres.chunks_exact(features)) {
        distances.fill(0.0);
        for (feature, centre) in points.chunks_exact(n).zip(centre) {
            for (distance, point) in distances.iter_mut().zip(feature) {
                *distance += (point - centre) * (point - centre);
            }
        }
        for ((label, least), &distance) in labels.iter_mut().zip(&mut least).zip(&distances) {
            if distance < *least {
                (*label, *least) = (c, distance);
            }
        }
    }
}

#[unsafe(no_mangle)]
pub fn warp_softmax(out: &mut [f32], x: &[f32], cols: usize) {
    for (out, x) in out.chunks_exact_mut(cols).zip(x.chunks_exact(cols)) {
        let peak = x.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        let mut sum = 0.0;
        for (out, x) in out.iter_mut().zip(x) {
            *out = (x - peak).exp();
            sum += *out;
        }
        out.iter_mut().for_each(|out| *out /= sum);
    }
}

#[unsafe(no_mangle)]
pub fn max_pool(out: &mut [f32], x: &[f32], w: usize) {
    for (out, rows) in out.chunks_exact_mut(w).zip(x.chunks_exact(4 * w)) {
        let (upper, lower) = rows.split_at(2 * w);
        for ((out, a), b) in out
            .iter_mut()
            .zip(upper.chunks_exact(2))
            .zip(lower.chunks_exact(2))
        {
            *out = a[0].max(a[1]).max(b[0]).max(b[1]);
        }
    }
}
