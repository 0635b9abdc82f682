//! The jobs of `benches/kernels/natural/z`.

#[unsafe(no_mangle)]
pub fn depth_to_points(
    out: &mut [[f32; 3]],
    depths: &[u16],
    pose: &[f32],
    focal: f32,
    w: usize,
    h: usize,
) {
    let pose = &pose[..12];
    for (row, (out, depths)) in out
        .chunks_exact_mut(w)
        .zip(depths.chunks_exact(w))
        .enumerate()
    {
        let down = (row as f32 - 0.5 * h as f32) / focal;
        for (col, (out, &depth)) in out.iter_mut().zip(depths).enumerate() {
            let z = depth as f32 * 0.001;
            let (x, y) = ((col as i32 as f32 - 0.5 * w as f32) * z / focal, down * z);
            let point =
                [0, 4, 8].map(|d| pose[d] * x + pose[d + 1] * y + pose[d + 2] * z + pose[d + 3]);
            *out = if depth == 0 { [0.0; 3] } else { point };
        }
    }
}

/// Pads each row first.
#[unsafe(no_mangle)]
pub fn hot_pixels(out: &mut [u16], raw: &[u16], margin: i32, w: usize, h: usize) {
    let mut padded = vec![0; w + 4];
    for (y, out) in out.chunks_exact_mut(w).enumerate() {
        let up = if y >= 2 { y - 2 } else { y + 2 };
        let down = if y + 2 < h { y + 2 } else { y - 2 };
        let [above, row, below] = [up, y, down].map(|y| &raw[y * w..][..w]);
        padded[..2].copy_from_slice(&row[2..4]);
        padded[2..w + 2].copy_from_slice(row);
        padded[w + 2..].copy_from_slice(&row[w - 4..w - 2]);
        for (((out, p), &c), &d) in out.iter_mut().zip(padded.windows(5)).zip(above).zip(below) {
            let [own, a, b, c, d] = [p[2], p[0], p[4], c, d].map(i32::from);
            let (low, high) = (a.min(b).min(c.min(d)), a.max(b).max(c.max(d)));
            let is_sound = (low - margin..=high + margin).contains(&own);
            *out = if is_sound {
                own
            } else {
                (a + b + c + d + 2) >> 2
            } as u16;
        }
    }
}

#[unsafe(no_mangle)]
pub fn path_costs(out: &mut [u16], costs: &[u8], small: u32, large: u32, w: usize) {
    let (small, large) = (small as u16, large as u16);
    for (out, costs) in out.chunks_exact_mut(32 * w).zip(costs.chunks_exact(32 * w)) {
        let (mut path, mut least) = ([0u16; 34], 0);
        (path[0], path[33]) = (0x7fff, 0x7fff);
        for (out, costs) in out.chunks_exact_mut(32).zip(costs.chunks_exact(32)) {
            for ((out, &cost), p) in out.iter_mut().zip(costs).zip(path.windows(3)) {
                *out = cost as u16 + p[1].min(p[0].min(p[2]) + small).min(least + large) - least;
            }
            path[1..33].copy_from_slice(out);
            least = out.iter().copied().fold(u16::MAX, u16::min);
        }
    }
}

#[unsafe(no_mangle)]
pub fn elastic_stress(
    stress: &mut [f32],
    vx: &[f32],
    vz: &[f32],
    lambda: &[f32],
    mu: &[f32],
    nx: usize,
    nz: usize,
) {
    let (sxx, rest) = stress.split_at_mut(nx * nz);
    let (szz, sxz) = rest.split_at_mut(nx * nz);
    for z in 2..nz - 2 {
        let (i, len) = (z * nx + 2, nx - 4);
        let [xx, zz, xz, zx] =
            [(vx, i, 1), (vz, i, nx), (vx, i + nx, nx), (vz, i + 1, 1)].map(|(v, at, step)| {
                let [a, b, c, d] =
                    [at - 2 * step, at - step, at, at + step].map(|start| &v[start..][..len]);
                move |x: usize| 9.0 / 8.0 * (c[x] - b[x]) - 1.0 / 24.0 * (d[x] - a[x])
            });
        let (lambda, mu) = (&lambda[i..][..len], &mu[i..][..len]);
        let (sxx, szz, sxz) = (
            &mut sxx[i..][..len],
            &mut szz[i..][..len],
            &mut sxz[i..][..len],
        );
        for x in 0..len {
            let (xx, zz) = (xx(x), zz(x));
            sxx[x] += lambda[x] * (xx + zz) + 2.0 * mu[x] * xx;
            szz[x] += lambda[x] * (xx + zz) + 2.0 * mu[x] * zz;
            sxz[x] += mu[x] * (xz(x) + zx(x));
        }
    }
}

#[unsafe(no_mangle)]
pub fn deposit_charge(out: &mut [f32], particles: &[[f32; 3]], starts: &[u32]) {
    for (nodes, ends) in out.chunks_exact_mut(81).zip(starts.windows(2)) {
        nodes.fill(0.0);
        for &[x, y, charge] in &particles[ends[0] as usize..ends[1] as usize] {
            let (col, row) = (x as i32, y as i32);
            let (fx, fy) = (x - col as f32, y - row as f32);
            let cell = &mut nodes[(row * 9 + col) as usize..][..11];
            cell[0] += charge * (1.0 - fy) * (1.0 - fx);
            cell[1] += charge * (1.0 - fy) * fx;
            cell[9] += charge * fy * (1.0 - fx);
            cell[10] += charge * fy * fx;
        }
    }
}

#[unsafe(no_mangle)]
pub fn cluster_roots(out: &mut [i32], parents: &[i32]) {
    for (out, mut node) in out.iter_mut().zip(0..) {
        while parents[node as usize] != node {
            node = parents[node as usize];
        }
        *out = node;
    }
}

#[unsafe(no_mangle)]
pub fn q8_matvec(
    y: &mut [f32],
    weights: &[[i8; 32]],
    w_scales: &[f32],
    x: &[[i8; 32]],
    x_scales: &[f32],
) {
    let rows = weights
        .chunks_exact(x.len())
        .zip(w_scales.chunks_exact(x.len()));
    for (y, (row, scales)) in y.iter_mut().zip(rows) {
        let groups = row.iter().zip(x).zip(scales.iter().zip(x_scales));
        *y = groups
            .map(|((w, x), (w_scale, x_scale))| {
                let dot: i32 = w.iter().zip(x).map(|(&w, &x)| w as i32 * x as i32).sum();
                w_scale * x_scale * dot as f32
            })
            .sum();
    }
}

/// Keeps a voxel's 8 channels in an array.
#[unsafe(no_mangle)]
pub fn conv3d(out: &mut [f32], volumes: &[f32], filters: &[f32], w: usize, h: usize, d: usize) {
    let mut sums = vec![[0f32; 8]; w];
    for z in 0..d {
        for y in 0..h {
            sums.fill([0.0; 8]);
            for (line, taps) in filters.chunks_exact(3 * 8).enumerate() {
                let (c, dz, dy) = (line / 9, line / 3 % 3, line % 3);
                let row = &volumes[((c * (d + 2) + z + dz) * (h + 2) + y + dy) * (w + 2)..];
                for (sums, v) in sums.iter_mut().zip(row.windows(3)) {
                    for (o, sum) in sums.iter_mut().enumerate() {
                        *sum += v[0] * taps[o] + v[1] * taps[8 + o] + v[2] * taps[16 + o];
                    }
                }
            }
            for o in 0..8 {
                for (out, sums) in out[((o * d + z) * h + y) * w..].iter_mut().zip(&sums) {
                    *out = sums[o];
                }
            }
        }
    }
}

/// A corner that is beyond the planes gets a weight of 0.
#[unsafe(no_mangle)]
pub fn grid_sample(out: &mut [f32], planes: &[f32], places: &[[f32; 2]], w: usize, h: usize) {
    let taps = |place: f32, side: usize| {
        let p = 0.5 * ((place + 1.0) * side as f32 - 1.0);
        let (at, f) = (p.floor() as i32, p - p.floor());
        [(at, 1.0 - f), (at + 1, f)].map(|(at, weight)| match at as usize {
            at if at < side => (at, weight),
            _ => (0, 0.0),
        })
    };
    for (i, place) in places.iter().enumerate() {
        let ([left, right], [top, bottom]) = (taps(place[0], w), taps(place[1], h));
        let corners = [(left, top), (right, top), (left, bottom), (right, bottom)]
            .map(|((x, fx), (y, fy))| (y * w + x, fx * fy));
        for (c, plane) in planes.chunks_exact(w * h).enumerate() {
            out[c * places.len() + i] =
                corners.iter().map(|&(at, weight)| plane[at] * weight).sum();
        }
    }
}

#[unsafe(no_mangle)]
pub fn nearest_three(out: &mut [f32], queries: &[[f32; 3]], points: &[[f32; 3]]) {
    for (out, query) in out.chunks_exact_mut(3).zip(queries) {
        let (mut first, mut second, mut third) = (1e30f32, 1e30f32, 1e30f32);
        for p in points {
            let (dx, dy, dz) = (p[0] - query[0], p[1] - query[1], p[2] - query[2]);
            let distance = dx * dx + dy * dy + dz * dz;
            if distance < third {
                third = second.max(distance);
                second = second.min(first.max(distance));
                first = first.min(distance);
            }
        }
        out.copy_from_slice(&[first, second, third]);
    }
}
