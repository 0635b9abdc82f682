//! Kernels for options, transport, polynomials and special functions.

use asc_vf::prelude::*;

use crate::natural::Case;
use crate::natural::data::*;
use crate::natural::plain::x::{self as plain, DEGREE, PRIME};

/// The prices of European calls, and then those of the puts, in a grid-stride loop.
pub fn black_scholes() -> Case {
    #[callee]
    fn normal_cdf(d: f32) -> f32 {
        let k = 1.0 / (1.0 + 0.2316419 * fabsf(d));
        let series =
            0.31938153 + k * (-0.35656378 + k * (1.7814779 + k * (-1.821256 + k * 1.3302745)));
        let tail = 0.3989423 * expf(-0.5 * d * d) * k * series;
        if d > 0.0 { 1.0 - tail } else { tail }
    }

    #[simt_vf]
    fn kernel(
        out: &mut [f32],
        spots: &[f32],
        strikes: &[f32],
        years: &[f32],
        rate: f32,
        sigma: f32,
        n: usize,
    ) {
        for i in (global_id()..n).step_by(global_size()) {
            let (spot, strike, t) = (spots[i], strikes[i], years[i]);
            let spread = sigma * sqrtf(t);
            let d = (logf(spot / strike) + (rate + 0.5 * sigma * sigma) * t) / spread;
            let (first, second) = (normal_cdf(d), normal_cdf(d - spread));
            let discounted = strike * expf(-rate * t);
            out[i] = spot * first - discounted * second;
            out[n + i] = discounted * (1.0 - second) - spot * (1.0 - first);
        }
    }

    let ((n, rate, sigma), mut random) = (runtime((10_000usize, 0.02f32, 0.3f32)), Random(2404));
    let [spots, strikes] = [(); 2].map(|()| random.floats(n, 10.0, 50.0));
    let years = random.floats(n, 0.25, 10.0);
    Case::new(
        zeros::<f32>(2 * n),
        1e-4,
        sides!(
            |out| kernel(out, &spots, &strikes, &years, rate, sigma, n).launch(16, 128),
            plain::black_scholes(out, &spots, &strikes, &years, rate, sigma),
            ispc(out, &spots, &strikes, &years, rate, sigma, n),
        ),
    )
}

/// An upwind step of a tracer in a 3D wind, from a flat index. The wind is three planes of Courant numbers, and the border repeats.
pub fn upwind_advection() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [f64], q: &[f64], wind: &[f64], nx: i32, ny: i32, nz: i32) {
        let i = (block_idx().x * block_dim().x + thread_idx().x) as i32;
        let n = nx * ny * nz;
        if i >= n {
            return;
        }
        let (x, y, z) = (i % nx, i / nx % ny, i / (nx * ny));
        let own = q[i];
        let west = if x > 0 { q[i - 1] } else { own };
        let east = if x < nx - 1 { q[i + 1] } else { own };
        let south = if y > 0 { q[i - nx] } else { own };
        let north = if y < ny - 1 { q[i + nx] } else { own };
        let below = if z > 0 { q[i - nx * ny] } else { own };
        let above = if z < nz - 1 { q[i + nx * ny] } else { own };
        let (u, v, w) = (wind[i], wind[n + i], wind[2 * n + i]);
        let along_x = if u > 0.0 { own - west } else { east - own };
        let along_y = if v > 0.0 { own - south } else { north - own };
        let along_z = if w > 0.0 { own - below } else { above - own };
        out[i] = own - u * along_x - v * along_y - w * along_z;
    }

    let ((nx, ny, nz), mut random) = (runtime((60usize, 24usize, 14usize)), Random(2405));
    let n = nx * ny * nz;
    let (q, wind) = (
        random.doubles(n, 0.0, 1.0),
        random.doubles(3 * n, -0.3, 0.3),
    );
    Case::new(
        zeros::<f64>(n),
        1e-12,
        sides!(
            |out| kernel(out, &q, &wind, nx as i32, ny as i32, nz as i32)
                .launch(n.div_ceil(256), 256),
            plain::upwind_advection(out, &q, &wind, nx, ny, nz),
            ispc(out, &q, &wind, nx, ny, nz),
        ),
    )
}

/// The number-theoretic transform of polynomials of 512 coefficients, a block for each. The roots are in Montgomery's form.
pub fn ntt512() -> Case {
    #[callee]
    fn reduce(x: u32) -> u32 {
        if x >= PRIME { x - PRIME } else { x }
    }

    #[simt_vf]
    fn kernel(out: &mut [u16], polynomials: &[u16], roots: &[u16]) {
        const N: u32 = DEGREE as u32;
        let a = shared::<[u32; DEGREE]>();
        let (t, base) = (thread_idx().x, block_idx().x * N);
        a[t] = polynomials[base + t] as u32;
        a[t + N / 2] = polynomials[base + t + N / 2] as u32;
        asc_syncthreads();
        let (mut groups, mut span) = (1, N / 2);
        while span > 0 {
            let group = t / span;
            let i = 2 * group * span + t % span;
            let product = a[i + span] * roots[groups + group] as u32;
            let multiple = (product.wrapping_mul(PRIME - 2) & 0xffff) * PRIME;
            let (u, v) = (a[i], reduce((product + multiple) >> 16));
            a[i] = reduce(u + v);
            a[i + span] = reduce(u + PRIME - v);
            asc_syncthreads();
            groups *= 2;
            span /= 2;
        }
        out[base + t] = a[t] as u16;
        out[base + t + N / 2] = a[t + N / 2] as u16;
    }

    let count = runtime(24usize);
    let polynomials = Random(2406).buffer(count * DEGREE, |r| r.below(PRIME as usize) as u16);
    // 49 has order 1,024.
    let roots = Buffer::from_iter((0..DEGREE as u32).map(|i| {
        let power = i.reverse_bits() >> (32 - DEGREE.ilog2());
        (0..power).fold((1 << 16) % PRIME, |root, _| root * 49 % PRIME) as u16
    }));
    Case::new(
        zeros::<u16>(count * DEGREE),
        0.0,
        sides!(
            |out| kernel(out, &polynomials, &roots).launch(count, DEGREE / 2),
            plain::ntt512(out, &polynomials, &roots),
            ispc(out, &polynomials, &roots, count),
        ),
    )
}

/// The lower incomplete gamma function, by a series that is summed until its terms no longer count.
pub fn incomplete_gamma() -> Case {
    #[simt_vf]
    fn kernel(out: &mut [f32], shapes: &[f32], limits: &[f32], n: usize) {
        let i = global_id();
        if i >= n {
            return;
        }
        let (a, x) = (shapes[i], limits[i]);
        let (mut divisor, mut term) = (a, 1.0 / a);
        let mut sum = term;
        while term > 1e-7 * sum {
            divisor += 1.0;
            term *= x / divisor;
            sum += term;
        }
        out[i] = sum * expf(a * logf(x) - x);
    }

    let (n, mut random) = (runtime(6000usize), Random(2407));
    let (shapes, limits) = (random.floats(n, 0.5, 5.0), random.floats(n, 0.1, 10.0));
    Case::new(
        zeros::<f32>(n),
        1e-5,
        sides!(
            |out| kernel(out, &shapes, &limits, n).launch(n.div_ceil(256), 256),
            plain::incomplete_gamma(out, &shapes, &limits),
            ispc(out, &shapes, &limits, n),
        ),
    )
}
