//! The jobs of `benches/kernels/natural/a`.

pub const POINTS: usize = 512;

#[unsafe(no_mangle)]
pub fn rgb_to_grey(grey: &mut [u8], rgb: &[u8]) {
    for (out, p) in grey.iter_mut().zip(rgb.chunks_exact(3)) {
        *out = ((77 * p[0] as u32 + 150 * p[1] as u32 + 29 * p[2] as u32 + 128) >> 8) as u8;
    }
}

#[unsafe(no_mangle)]
pub fn rgba_blend(out: &mut [[u8; 4]], top: &[[u8; 4]], bottom: &[[u8; 4]]) {
    for ((out, t), b) in out.iter_mut().zip(top).zip(bottom) {
        let alpha = t[3] as u32;
        let mix =
            |c: usize| ((t[c] as u32 * alpha + b[c] as u32 * (255 - alpha) + 127) / 255) as u8;
        *out = [mix(0), mix(1), mix(2), 255];
    }
}

#[unsafe(no_mangle)]
pub fn float4_axpy(out: &mut [f32], x: &[f32], y: &[f32], a: f32) {
    for ((out, x), y) in out.iter_mut().zip(x).zip(y) {
        *out = a * x + y;
    }
}

#[unsafe(no_mangle)]
pub fn particles(particles: &mut [[f32; 8]], dt: f32) {
    for [motion @ .., stiffness, age] in particles {
        let (position, velocity) = motion.split_at_mut(3);
        for (x, v) in position.iter_mut().zip(velocity) {
            *v -= *stiffness * *x * dt;
            *x += *v * dt;
        }
        *age += dt;
    }
}

#[unsafe(no_mangle)]
pub fn stencil7(out: &mut [f32], u: &[f32], c0: f32, c1: f32, nx: usize, ny: usize, nz: usize) {
    for z in 1..nz - 1 {
        for y in 1..ny - 1 {
            let i = (z * ny + y) * nx + 1;
            let row = |start: usize| &u[start..][..nx - 2];
            let (centre, west, east) = (row(i), row(i - 1), row(i + 1));
            let (north, south, below, above) =
                (row(i - nx), row(i + nx), row(i - nx * ny), row(i + nx * ny));
            for (x, out) in out[i..][..nx - 2].iter_mut().enumerate() {
                *out = c0 * centre[x]
                    + c1 * (west[x] + east[x] + north[x] + south[x] + below[x] + above[x]);
            }
        }
    }
}

#[unsafe(no_mangle)]
pub fn conv5x5(out: &mut [f32], image: &[f32], filter: &[f32], w: usize, h: usize) {
    for (y, out) in out.chunks_exact_mut(w).enumerate() {
        for (x, out) in out.iter_mut().enumerate() {
            let mut sum = 0.0;
            for (dy, taps) in filter[..25].chunks_exact(5).enumerate() {
                let row = &image[(y + dy).saturating_sub(2).min(h - 1) * w..][..w];
                for (dx, tap) in taps.iter().enumerate() {
                    sum += row[(x + dx).saturating_sub(2).min(w - 1)] * tap;
                }
            }
            *out = sum;
        }
    }
}

#[unsafe(no_mangle)]
pub fn div_mod(out: &mut [f32], x: &[f32], scale: &[f32], bias: &[f32], w: usize) {
    for ((out, x), scale) in out.chunks_exact_mut(w).zip(x.chunks_exact(w)).zip(scale) {
        for ((out, x), bias) in out.iter_mut().zip(x).zip(bias) {
            *out = x * scale + bias;
        }
    }
}

#[unsafe(no_mangle)]
pub fn binary_search(out: &mut [u32], table: &[u32], keys: &[u32]) {
    for (out, key) in out.iter_mut().zip(keys) {
        *out = table.partition_point(|entry| entry < key) as u32;
    }
}

#[unsafe(no_mangle)]
pub fn csr_spmv(y: &mut [f32], starts: &[u32], columns: &[u32], values: &[f32], x: &[f32]) {
    for (y, ends) in y.iter_mut().zip(starts.windows(2)) {
        let row = ends[0] as usize..ends[1] as usize;
        *y = values[row.clone()]
            .iter()
            .zip(&columns[row])
            .map(|(v, &c)| v * x[c as usize])
            .sum();
    }
}

#[unsafe(no_mangle)]
pub fn fft512(out: &mut [f32], signals: &[f32], cos: &[f32], sin: &[f32]) {
    for (out, signal) in out
        .chunks_exact_mut(2 * POINTS)
        .zip(signals.chunks_exact(2 * POINTS))
    {
        let (re, im) = out.split_at_mut(POINTS);
        for i in 0..POINTS {
            let to = i.reverse_bits() >> (usize::BITS - POINTS.ilog2());
            (re[to], im[to]) = (signal[i], signal[POINTS + i]);
        }
        for half in (0..POINTS.ilog2()).map(|stage| 1 << stage) {
            let (cos, sin) = (&cos[half..2 * half], &sin[half..2 * half]);
            for (re, im) in re
                .chunks_exact_mut(2 * half)
                .zip(im.chunks_exact_mut(2 * half))
            {
                let ((ar, br), (ai, bi)) = (re.split_at_mut(half), im.split_at_mut(half));
                for k in 0..half {
                    let (tr, ti) = (
                        br[k] * cos[k] - bi[k] * sin[k],
                        br[k] * sin[k] + bi[k] * cos[k],
                    );
                    (br[k], bi[k]) = (ar[k] - tr, ai[k] - ti);
                    (ar[k], ai[k]) = (ar[k] + tr, ai[k] + ti);
                }
            }
        }
    }
}

#[unsafe(no_mangle)]
pub fn scan(out: &mut [u32], x: &[u32]) {
    for (out, x) in out.chunks_mut(256).zip(x.chunks(256)) {
        let mut sum = 0;
        for (out, x) in out.iter_mut().zip(x) {
            sum += x;
            *out = sum;
        }
    }
}

#[unsafe(no_mangle)]
pub fn int8_gemv(y: &mut [f32], weights: &[i8], x: &[i8], scales: &[f32], cols: usize) {
    for ((y, row), scale) in y.iter_mut().zip(weights.chunks_exact(cols)).zip(scales) {
        *y = row
            .iter()
            .zip(x)
            .map(|(&w, &x)| w as i32 * x as i32)
            .sum::<i32>() as f32
            * scale;
    }
}

#[unsafe(no_mangle)]
pub fn tile16_scale(out: &mut [f32], x: &[f32]) {
    for (out, x) in out.chunks_exact_mut(16).zip(x.chunks_exact(16)) {
        let peak = x.iter().fold(0f32, |peak, x| peak.max(x.abs()));
        for (out, x) in out.iter_mut().zip(x) {
            *out = x / peak;
        }
    }
}

#[unsafe(no_mangle)]
pub fn sgemm(c: &mut [f32], a: &[f32], b: &[f32], n: usize, k: usize) {
    for (c, a) in c.chunks_exact_mut(n).zip(a.chunks_exact(k)) {
        c.fill(0.0);
        for (a, b) in a.iter().zip(b.chunks_exact(n)) {
            for (c, b) in c.iter_mut().zip(b) {
                *c = a.mul_add(*b, *c);
            }
        }
    }
}
