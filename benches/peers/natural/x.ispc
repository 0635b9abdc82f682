// The jobs of `benches/kernels/natural/x`, as an ISPC user would write them.

static inline float compress(float t) {
    return t > 0.008856f ? pow(t, 1.0f / 3) : 7.787f * t + 16.0f / 116;
}

export void rgb_to_lab(uniform float lab[], const uniform uint8 rgb[], const uniform float linear[], uniform int n) {
    foreach (i = 0 ... n) {
        float r = linear[rgb[3 * i]], g = linear[rgb[3 * i + 1]], b = linear[rgb[3 * i + 2]];
        float x = compress(0.43395f * r + 0.37622f * g + 0.18983f * b);
        float y = compress(0.21267f * r + 0.71516f * g + 0.07217f * b);
        float z = compress(0.01776f * r + 0.10948f * g + 0.87276f * b);
        lab[3 * i] = 116 * y - 16;
        lab[3 * i + 1] = 500 * (x - y);
        lab[3 * i + 2] = 200 * (y - z);
    }
}

export void skeleton_step(uniform uint8 out[], const uniform uint8 mask[], uniform int w, uniform int h) {
    foreach (i = 0 ... w * h)
        out[i] = mask[i];
    for (uniform int y = 1; y < h - 1; y++)
        foreach (x = 1 ... w - 1) {
            int i = y * w + x;
            int ring[8] = {mask[i - w], mask[i - w + 1], mask[i + 1], mask[i + w + 1],
                           mask[i + w], mask[i + w - 1], mask[i - 1], mask[i - w - 1]};
            int own = mask[i], count = 0, rises = 0;
            for (uniform int k = 0; k < 8; k++) {
                count += ring[k];
                rises += ~ring[k] & ring[(k + 1) & 7];
            }
            bool is_open = (ring[2] & ring[4] & (ring[0] | ring[6])) == 0;
            out[i] = count > 1 && count < 7 && rises == 1 && is_open ? 0 : own;
        }
}

export void brief_descriptors(uniform uint32 out[], const uniform uint8 image[], const uniform int16 points[],
                              const uniform int8 pairs[], uniform int w, uniform int n) {
    uniform int firsts[256], seconds[256];
    foreach (i = 0 ... 256) {
        firsts[i] = pairs[4 * i + 1] * w + pairs[4 * i];
        seconds[i] = pairs[4 * i + 3] * w + pairs[4 * i + 2];
    }
    for (uniform int point = 0; point < n; point++) {
        uniform int centre = points[2 * point + 1] * w + points[2 * point];
        for (uniform int word = 0; word < 8; word++) {
            uniform uint32 bits = 0;
            for (uniform int bit = 0; bit < 32; bit += programCount) {
                int i = word * 32 + bit + programIndex;
                bits |= (uniform uint32)packmask(image[centre + firsts[i]] < image[centre + seconds[i]]) << bit;
            }
            out[point * 8 + word] = bits;
        }
    }
}

static inline float normal_cdf(float d) {
    float k = 1 / (1 + 0.2316419f * abs(d));
    float series = 0.31938153f + k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302745f)));
    float tail = 0.3989423f * exp(-0.5f * d * d) * k * series;
    return d > 0 ? 1 - tail : tail;
}

export void black_scholes(uniform float out[], const uniform float spots[], const uniform float strikes[], const uniform float years[],
                          uniform float rate, uniform float sigma, uniform int n) {
    foreach (i = 0 ... n) {
        float spot = spots[i], strike = strikes[i], t = years[i];
        float spread = sigma * sqrt(t);
        float d = (log(spot / strike) + (rate + 0.5f * sigma * sigma) * t) / spread;
        float first = normal_cdf(d), second = normal_cdf(d - spread);
        float discounted = strike * exp(-rate * t);
        out[i] = spot * first - discounted * second;
        out[n + i] = discounted * (1 - second) - spot * (1 - first);
    }
}

static inline double change(double speed, double before, double own, double after) {
    return speed * (speed > 0 ? own - before : after - own);
}

export void upwind_advection(uniform double out[], const uniform double q[], const uniform double wind[],
                             uniform int nx, uniform int ny, uniform int nz) {
    uniform int n = nx * ny * nz;
    for (uniform int z = 0; z < nz; z++)
        for (uniform int y = 0; y < ny; y++) {
            uniform int south = y > 0 ? nx : 0, north = y < ny - 1 ? nx : 0;
            uniform int below = z > 0 ? nx * ny : 0, above = z < nz - 1 ? nx * ny : 0;
            foreach (x = 0 ... nx) {
                int i = (z * ny + y) * nx + x;
                double own = q[i];
                double west = own, east = own;
                if (x > 0)
                    west = q[i - 1];
                if (x < nx - 1)
                    east = q[i + 1];
                out[i] = own - change(wind[i], west, own, east) - change(wind[n + i], q[i - south], own, q[i + north]) -
                         change(wind[2 * n + i], q[i - below], own, q[i + above]);
            }
        }
}

#define DEGREE 512
#define PRIME 12289

static inline uint32 reduced(uint32 x) {
    return min(x, x - PRIME);
}

static inline void butterfly(uniform uint32 a[], int low, int high, uint32 root) {
    uint32 product = a[high] * root;
    uint32 u = a[low], v = reduced((product + (product * (PRIME - 2) & 0xffff) * PRIME) >> 16);
    a[low] = reduced(u + v);
    a[high] = reduced(u + PRIME - v);
}

export void ntt512(uniform uint16 out[], const uniform uint16 polynomials[], const uniform uint16 roots[], uniform int count) {
    uniform uint32 a[DEGREE];
    for (uniform int p = 0; p < count; p++) {
        foreach (i = 0 ... DEGREE)
            a[i] = polynomials[p * DEGREE + i];
        for (uniform int groups = 1, span = DEGREE / 2; span > 0; groups *= 2, span /= 2) {
            if (span < programCount) {
                for (uniform int k = 0; k < span; k++)
                    foreach (group = 0 ... groups)
                        butterfly(a, 2 * group * span + k, 2 * group * span + span + k, roots[groups + group]);
            } else {
                for (uniform int group = 0; group < groups; group++)
                    foreach (k = 0 ... span)
                        butterfly(a, 2 * group * span + k, 2 * group * span + span + k, roots[groups + group]);
            }
        }
        foreach (i = 0 ... DEGREE)
            out[p * DEGREE + i] = a[i];
    }
}

export void incomplete_gamma(uniform float out[], const uniform float shapes[], const uniform float limits[], uniform int n) {
    foreach (i = 0 ... n) {
        float a = shapes[i], x = limits[i];
        float divisor = a, term = 1 / a;
        float sum = term;
        while (term > 1e-7f * sum) {
            divisor += 1;
            term *= x / divisor;
            sum += term;
        }
        out[i] = sum * exp(a * log(x) - x);
    }
}

export void add_layer_norm(uniform float out[], const uniform float x[], const uniform float residual[], const uniform float gain[],
                           const uniform float bias[], uniform int rows, uniform int cols) {
    for (uniform int row = 0; row < rows; row++) {
        uniform int base = row * cols;
        float sum = 0, squares = 0;
        foreach (c = 0 ... cols) {
            float value = x[base + c] + residual[base + c];
            out[base + c] = value;
            sum += value;
        }
        uniform float mean = reduce_add(sum) / cols;
        foreach (c = 0 ... cols) {
            float centred = out[base + c] - mean;
            squares += centred * centred;
        }
        uniform float scale = 1 / sqrt(reduce_add(squares) / cols + 1e-5f);
        foreach (c = 0 ... cols)
            out[rows * cols + base + c] = (out[base + c] - mean) * scale * gain[c] + bias[c];
    }
}

// Adds each row of the columns to the plane.
export void col2im(uniform float out[], const uniform float columns[], uniform int channels, uniform int side, uniform int windows,
                   uniform int size, uniform int stride, uniform int pad) {
    foreach (i = 0 ... channels * side * side)
        out[i] = 0;
    for (uniform int c = 0; c < channels; c++)
        for (uniform int ky = 0; ky < size; ky++)
            for (uniform int kx = 0; kx < size; kx++) {
                uniform int tap = (c * size + ky) * size + kx;
                uniform int first = (max(pad - kx, 0) + stride - 1) / stride, end = min((side - 1 + pad - kx) / stride + 1, windows);
                for (uniform int wy = 0; wy < windows; wy++) {
                    uniform int y = wy * stride + ky - pad;
                    if (y >= 0 && y < side)
                        foreach (wx = first ... end)
                            out[(c * side + y) * side + wx * stride + kx - pad] += columns[(tap * windows + wy) * windows + wx];
                }
            }
}

// A register tile of 8 rows and a gang's width.
export void expert_product(uniform float out[], const uniform float x[], const uniform float weights[], const uniform int tokens[],
                           const uniform int experts[], uniform int m, uniform int n, uniform int k) {
    for (uniform int row = 0; row < m; row += 8) {
        const uniform float *uniform own = weights + experts[row / 16] * k * n;
        foreach (col = 0 ... n) {
            float sums[8] = {0, 0, 0, 0, 0, 0, 0, 0};
            for (uniform int p = 0; p < k; p++) {
                float weight = own[p * n + col];
                for (uniform int i = 0; i < 8; i++)
                    sums[i] += x[tokens[row + i] * k + p] * weight;
            }
            for (uniform int i = 0; i < 8; i++)
                out[(row + i) * n + col] = sums[i];
        }
    }
}
