//! Kernels for detectors, distillation and point clouds.

use asc_vf::bytemuck::cast_slice;
use asc_vf::prelude::*;

use crate::natural::Case;
use crate::natural::data::*;
use crate::natural::plain::y as plain;

/// The sigmoid focal loss, with a power of 2, of each anchor's logit for each class, from a flat index.
pub fn focal_loss() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [f32], logits: &[f32], labels: &[i32], alpha: f32, classes: i32, n: i32) {
        let i = (block_idx().x * block_dim().x + thread_idx().x) as i32;
        if i >= n {
            return;
        }
        let p = 1.0 / (1.0 + expf(-logits[i]));
        out[i] = if labels[i / classes] == i % classes {
            -alpha * (1.0 - p) * (1.0 - p) * logf(fmaxf(p, 1e-12))
        } else {
            -(1.0 - alpha) * p * p * logf(fmaxf(1.0 - p, 1e-12))
        };
    }

    let ((anchors, classes, alpha), mut random) =
        (runtime((250usize, 80usize, 0.25f32)), Random(2508));
    let n = anchors * classes;
    let logits = random.floats(n, -6.0, 3.0);
    let labels = random.buffer(anchors, |r| r.below(classes) as i32);
    Case::new(
        zeros::<f32>(n),
        1e-5,
        sides!(
            |out| kernel(out, &logits, &labels, alpha, classes as i32, n as i32)
                .launch(n.div_ceil(512), 512),
            plain::focal_loss(out, &logits, &labels, alpha, classes),
            ispc(out, &logits, &labels, alpha, classes, anchors),
        ),
    )
}

/// The Kullback-Leibler divergence between a teacher's and a student's softened rows of logits. A block has a row.
pub fn distillation_loss() -> Case {
    #[simt_callee]
    fn block_reduce(value: f32, combine: impl Fn(f32, f32) -> f32) -> f32 {
        let (partial, t) = (shared::<[f32; 128]>(), thread_idx().x);
        partial[t] = value;
        asc_syncthreads();
        let mut stride = block_dim().x / 2;
        while stride > 0 {
            if t < stride {
                partial[t] = combine(partial[t], partial[t + stride]);
            }
            asc_syncthreads();
            stride /= 2;
        }
        partial[0]
    }

    #[simt_vf]
    fn kernel(out: &mut [f32], teacher: &[f32], student: &[f32], temperature: f32, cols: u32) {
        let (row, t) = (block_idx().x, thread_idx().x);
        let (teacher, student) = (&teacher[row * cols..], &student[row * cols..]);
        let (mut top_p, mut top_q) = (f32::NEG_INFINITY, f32::NEG_INFINITY);
        for c in (t..cols).step_by(block_dim().x as usize) {
            top_p = fmaxf(top_p, teacher[c]);
            top_q = fmaxf(top_q, student[c]);
        }
        let top_p = block_reduce(top_p, |a, b| fmaxf(a, b));
        let top_q = block_reduce(top_q, |a, b| fmaxf(a, b));
        let (scale, mut sum_p, mut sum_q, mut cross) = (1.0 / temperature, 0.0, 0.0, 0.0);
        for c in (t..cols).step_by(block_dim().x as usize) {
            let (a, b) = ((teacher[c] - top_p) * scale, (student[c] - top_q) * scale);
            let p = expf(a);
            sum_p += p;
            sum_q += expf(b);
            cross += p * (a - b);
        }
        let sum_p = block_reduce(sum_p, |a, b| a + b);
        let sum_q = block_reduce(sum_q, |a, b| a + b);
        let cross = block_reduce(cross, |a, b| a + b);
        if t == 0 {
            out[row] = cross / sum_p + logf(sum_q / sum_p);
        }
    }

    let ((rows, cols, temperature), mut random) =
        (runtime((32usize, 1000usize, 2f32)), Random(2509));
    let [teacher, student] = [(); 2].map(|()| random.floats(rows * cols, -6.0, 6.0));
    Case::new(
        zeros::<f32>(rows),
        1e-5,
        sides!(
            |out| kernel(out, &teacher, &student, temperature, cols as u32).launch(rows, 128),
            plain::distillation_loss(out, &teacher, &student, temperature, cols),
            ispc(out, &teacher, &student, temperature, rows, cols),
        ),
    )
}

/// The first `limit` points of a cloud within a radius of each centre. Places that are left over repeat the first.
pub fn ball_query() -> Case {
    #[simt_vf]
    fn kernel(
        out: &mut [u32],
        points: &[f32],
        centres: &[f32],
        radius: f32,
        limit: u32,
        n: u32,
        m: u32,
    ) {
        let i = block_idx().x * block_dim().x + thread_idx().x;
        if i >= m {
            return;
        }
        let (x, y, z) = (centres[3 * i], centres[3 * i + 1], centres[3 * i + 2]);
        let mut found = 0;
        for k in 0..n {
            let (dx, dy, dz) = (
                points[3 * k] - x,
                points[3 * k + 1] - y,
                points[3 * k + 2] - z,
            );
            if dx * dx + dy * dy + dz * dz < radius * radius {
                if found == 0 {
                    for place in 0..limit {
                        out[i * limit + place] = k;
                    }
                }
                out[i * limit + found] = k;
                found += 1;
                if found == limit {
                    break;
                }
            }
        }
    }

    let (n, m, limit, radius) = runtime((1024usize, 160usize, 16usize, 0.2f32));
    // The points are on a lattice, so that no side rounds a distance.
    let points = Random(2510).buffer(3 * n, |r| r.below(1024) as f32 / 1024.0);
    let centres = Buffer::from_iter(points.chunks(3).step_by(n / m).take(m).flatten().copied());
    Case::new(
        zeros::<u32>(m * limit),
        0.0,
        sides!(
            |out| kernel(
                out,
                &points,
                &centres,
                radius,
                limit as u32,
                n as u32,
                m as u32
            )
            .launch(m.div_ceil(64), 64),
            plain::ball_query(
                out,
                cast_slice(&points),
                cast_slice(&centres),
                radius,
                limit
            ),
            ispc(out, &points, &centres, radius, limit, n, m),
        ),
    )
}
