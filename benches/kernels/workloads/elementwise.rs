//! Kernels whose threads work alone.

use asc_vf::bytemuck::{cast_slice, cast_slice_mut};
use asc_vf::prelude::*;

use super::{Workload, decode};
use crate::inputs::Input;

const BLOCK: usize = 256;

macro_rules! math {
    ($name:literal, $elements:expr, $function:ident, $method:ident) => {{
        #[simt_vf]
        fn map(x: &[f32], y: &mut [f32], count: u32) {
            let i = block_idx().x * block_dim().x + thread_idx().x;
            if i < count {
                y[i] = $function(x[i]);
            }
        }
        let workload = Workload::new(
            $name,
            $elements,
            |x, y| map(x, y, x.len() as u32).launch(x.len().div_ceil(BLOCK), BLOCK),
            |x, y| y.iter_mut().zip(x).for_each(|(y, x)| *y = x.$method()),
        );
        Workload {
            exact: Some(f64::$method),
            ..workload
        }
    }};
}

#[simt_vf]
pub fn saxpy(a: f32, x: &[f32], y: &mut [f32]) {
    let i = global_id();
    if i < x.len() {
        y[i] = a.mul_add(x[i], y[i]);
    }
}

#[simt_vf]
fn saxpy_grid_stride(a: f32, x: &[f32], y: &mut [f32]) {
    for i in (global_id()..x.len()).step_by(global_size()) {
        y[i] = a.mul_add(x[i], y[i]);
    }
}

pub fn plain_saxpy(x: &[f32], y: &mut [f32]) {
    y.iter_mut().zip(x).for_each(|(y, x)| *y += 0.5 * x);
}

/// The steps that a pixel of the 1024 x 768 picture takes to escape.
macro_rules! escape_time {
    ($(#[$attribute:meta])* $name:ident) => {
        $(#[$attribute])*
        fn $name(px: u32, py: u32) -> u32 {
            let (cr, ci) = (-2.0 + px as f32 * (3.0 / 1024.0), -1.0 + py as f32 * (2.0 / 768.0));
            let (mut zr, mut zi) = (cr, ci);
            let mut steps = 0;
            while steps < 256 {
                if zr.mul_add(zr, zi * zi) > 4.0 {
                    break;
                }
                (zr, zi) = (zr.mul_add(zr, cr - zi * zi), (zr + zr).mul_add(zi, ci));
                steps += 1;
            }
            steps
        }
    };
}
escape_time!(
    #[callee]
    escape_time
);
escape_time!(plain_escape_time);

#[simt_vf]
fn mandelbrot(steps: &mut [u32], width: u32) {
    let (px, py) = (
        block_idx().x * block_dim().x + thread_idx().x,
        block_idx().y,
    );
    steps[py * width + px] = escape_time(px, py);
}

/// The price of a call option, by Abramowitz and Stegun's 26.2.17 for the normal distribution.
macro_rules! call_price {
    ($(#[$attribute:meta])* $normal:ident, $price:ident) => {
        $(#[$attribute])*
        fn $normal(d: f32) -> f32 {
            let k = 1.0 / (1.0 + 0.231_641_9 * d.abs());
            let series = k * (0.319_381_53 + k * (-0.356_563_78 + k * (1.781_477_9 + k * (-1.821_256 + k * 1.330_274_5))));
            let tail = 0.398_942_3 * (-0.5 * d * d).exp() * series;
            if d > 0.0 { 1.0 - tail } else { tail }
        }

        $(#[$attribute])*
        fn $price(spot: f32, strike: f32, years: f32) -> f32 {
            let (rate, volatility) = (0.02, 0.3);
            let spread = volatility * years.sqrt();
            let d = ((spot / strike).ln() + (rate + 0.5 * volatility * volatility) * years) / spread;
            spot * $normal(d) - strike * (-rate * years).exp() * $normal(d - spread)
        }
    };
}
call_price!(
    #[callee]
    normal,
    price
);
call_price!(plain_normal, plain_price);

#[simt_vf]
fn black_scholes(spot: &[f32], strike: &[f32], years: &[f32], call: &mut [f32]) {
    let i = global_id();
    if i < call.len() {
        call[i] = price(spot[i] + 10.0, strike[i] + 10.0, years[i] + 0.25);
    }
}

const STENCIL_SIDE: usize = 1024;

#[simt_vf]
fn stencil(x: &[f32], y: &mut [f32], side: u32) {
    let column = block_idx().x * block_dim().x + thread_idx().x;
    let row = block_idx().y * block_dim().y + thread_idx().y;
    if column > 0 && column < side - 1 && row > 0 && row < side - 1 {
        let i = row * side + column;
        y[i] = 0.2 * (x[i] + x[i - 1] + x[i + 1] + x[i - side] + x[i + side]);
    }
}

fn plain_stencil(x: &[f32], y: &mut [f32]) {
    let rows: Vec<&[f32]> = x.chunks(STENCIL_SIDE).collect();
    for (y, rows) in y.chunks_mut(STENCIL_SIDE).skip(1).zip(rows.windows(3)) {
        for (((y, near), above), below) in y[1..]
            .iter_mut()
            .zip(rows[1].windows(3))
            .zip(&rows[0][1..])
            .zip(&rows[2][1..])
        {
            *y = 0.2 * (near[1] + near[0] + near[2] + above + below);
        }
    }
}

#[simt_vf]
fn silu_f16(x: &[f16], y: &mut [f16]) {
    let i = global_id();
    if i < x.len() {
        y[i] = x[i] / (f16::ONE + hexp(-x[i]));
    }
}

fn plain_silu_f16(x: &[f32], y: &mut [f32]) {
    for (y, &x) in cast_slice_mut::<_, f16>(y)
        .iter_mut()
        .zip(cast_slice::<_, f16>(x))
    {
        *y = x / (f16::ONE + f16::from_f32((-x).to_f32().exp()));
    }
}

pub fn workloads() -> Vec<Workload> {
    let launch_saxpy =
        |x: &[f32], y: &mut [f32]| saxpy(0.5, x, y).launch(x.len().div_ceil(BLOCK), BLOCK);
    let mandelbrot = Workload::new(
        "mandelbrot",
        1024 * 768,
        |_, y| mandelbrot(cast_slice_mut(y), 1024).launch((1024 / BLOCK, 768), BLOCK),
        |_, y| {
            (0..)
                .zip(cast_slice_mut(y))
                .for_each(|(i, steps)| *steps = plain_escape_time(i % 1024, i / 1024))
        },
    );
    let black_scholes = Workload::new(
        "black_scholes",
        1 << 16,
        |x, y| {
            black_scholes(x, &x[y.len()..], &x[2 * y.len()..], y).launch(x.len() / 3 / BLOCK, BLOCK)
        },
        |x, y| {
            (0..y.len()).for_each(|i| {
                y[i] = plain_price(
                    x[i] + 10.0,
                    x[y.len() + i] + 10.0,
                    x[2 * y.len() + i] + 0.25,
                )
            })
        },
    );
    let silu_f16 = Workload::new(
        "silu_f16",
        1 << 16,
        |x, y| silu_f16(cast_slice(x), cast_slice_mut(y)).launch(2 * x.len() / BLOCK, BLOCK),
        plain_silu_f16,
    );
    vec![
        math!("expm1f_2^16", 1 << 16, expm1f, exp_m1),
        Workload {
            exact: None,
            ..math!("expm1f_2^22", 1 << 22, expm1f, exp_m1)
        },
        math!("expf_2^16", 1 << 16, expf, exp),
        Workload {
            input: Input::Positive,
            ..math!("logf_2^16", 1 << 16, logf, ln)
        },
        math!("tanhf_2^16", 1 << 16, tanhf, tanh),
        math!("cosf_2^16", 1 << 16, cosf, cos),
        Workload::new("saxpy_2^14", 1 << 14, launch_saxpy, plain_saxpy),
        Workload::new("saxpy_2^24", 1 << 24, launch_saxpy, plain_saxpy),
        Workload::new(
            "grid_stride_2^20",
            1 << 20,
            |x, y| saxpy_grid_stride(0.5, x, y).launch(16, BLOCK),
            plain_saxpy,
        ),
        Workload {
            decode: decode::<u32>,
            tolerance: 0.0,
            ..mandelbrot
        },
        Workload {
            input: Input::Positive,
            input_words: 3 << 16,
            tolerance: 1e-4,
            ..black_scholes
        },
        Workload::new(
            "stencil",
            STENCIL_SIDE * STENCIL_SIDE,
            |x, y| {
                stencil(x, y, STENCIL_SIDE as u32)
                    .launch((STENCIL_SIDE / 32, STENCIL_SIDE / 8), (32, 8))
            },
            plain_stencil,
        ),
        Workload {
            input: Input::F16,
            input_words: 1 << 15,
            output_words: 1 << 15,
            decode: decode::<f16>,
            tolerance: 2e-3,
            ..silu_f16
        },
    ]
}
