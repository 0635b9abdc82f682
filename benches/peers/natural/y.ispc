// The jobs of `benches/kernels/natural/y`, as an ISPC user would write them.

// A pixel is one word.
export void colour_cube(uniform uint32 out[], const uniform uint32 image[], const uniform uint32 cube[], uniform int n) {
    foreach (i = 0 ... n) {
        uint32 p = image[i];
        int fr = p & 15, fg = (p >> 8) & 15, fb = (p >> 16) & 15;
        int cell = (((p >> 20) & 15) * 17 + ((p >> 12) & 15)) * 17 + ((p >> 4) & 15);
        uint32 r = 2048, g = 2048, b = 2048;
        for (uniform int corner = 0; corner < 8; corner++) {
            uniform int dr = corner & 1, dg = (corner >> 1) & 1, db = corner >> 2;
            uint32 weight = (dr ? fr : 16 - fr) * (dg ? fg : 16 - fg) * (db ? fb : 16 - fb);
            uint32 entry = cube[cell + (db * 17 + dg) * 17 + dr];
            r += weight * (entry & 255);
            g += weight * ((entry >> 8) & 255);
            b += weight * ((entry >> 16) & 255);
        }
        out[i] = (r >> 12) | (g >> 12 << 8) | (b >> 12 << 16) | (p & 0xff000000);
    }
}

// The first row and the first pixel of each other have only one neighbour to guess from.
export void paeth_filter(uniform uint8 out[], const uniform uint8 image[], uniform int depth, uniform int pitch, uniform int h) {
    foreach (x = 0 ... depth)
        out[x] = image[x];
    foreach (x = depth ... pitch)
        out[x] = image[x] - image[x - depth];
    for (uniform int y = 1; y < h; y++) {
        for (uniform int i = y * pitch; i < y * pitch + depth; i++)
            out[i] = image[i] - image[i - pitch];
        foreach (x = depth ... pitch) {
            int i = y * pitch + x;
            int a = image[i - depth], b = image[i - pitch], c = image[i - pitch - depth];
            int pa = abs(b - c), pb = abs(a - c), pc = abs(a + b - 2 * c);
            out[i] = image[i] - (pa <= min(pb, pc) ? a : pb <= pc ? b : c);
        }
    }
}

export void track_features(uniform float out[], const uniform float before[], const uniform float after[], const uniform int corners[],
                           uniform int size, uniform int w, uniform int n) {
    for (uniform int feature = 0; feature < n; feature++) {
        float sums[5] = {0, 0, 0, 0, 0};
        for (uniform int y = 0; y < size; y++) {
            uniform int start = (corners[2 * feature + 1] + y) * w + corners[2 * feature];
            foreach (i = start ... start + size) {
                float gx = 0.5f * (before[i + 1] - before[i - 1]), gy = 0.5f * (before[i + w] - before[i - w]);
                float gt = before[i] - after[i];
                sums[0] += gx * gx;
                sums[1] += gx * gy;
                sums[2] += gy * gy;
                sums[3] += gx * gt;
                sums[4] += gy * gt;
            }
        }
        uniform float xx = reduce_add(sums[0]), xy = reduce_add(sums[1]), yy = reduce_add(sums[2]);
        uniform float xt = reduce_add(sums[3]), yt = reduce_add(sums[4]), det = xx * yy - xy * xy;
        out[2 * feature] = (yy * xt - xy * yt) / det;
        out[2 * feature + 1] = (xx * yt - xy * xt) / det;
    }
}

// Blurs the columns into padded rows first.
export void gaussian_difference(uniform float out[], const uniform float image[], const uniform float narrow[], const uniform float wide[],
                                uniform int w, uniform int h) {
    uniform float *uniform fine = uniform new uniform float[2 * (w + 6)];
    uniform float *uniform coarse = fine + w + 6;
    for (uniform int y = 0; y < h; y++) {
        foreach (x = 0 ... w) {
            float a = 0, b = 0;
            for (uniform int k = 0; k < 7; k++) {
                float value = image[clamp(y + k - 3, 0, h - 1) * w + x];
                a += narrow[k] * value;
                b += wide[k] * value;
            }
            fine[x + 3] = a;
            coarse[x + 3] = b;
        }
        for (uniform int k = 0; k < 3; k++) {
            fine[k] = fine[3];
            coarse[k] = coarse[3];
            fine[w + 3 + k] = fine[w + 2];
            coarse[w + 3 + k] = coarse[w + 2];
        }
        foreach (x = 0 ... w) {
            float sum = 0;
            for (uniform int k = 0; k < 7; k++)
                sum += narrow[k] * fine[x + k] - wide[k] * coarse[x + k];
            out[y * w + x] = sum;
        }
    }
    delete[] fine;
}

typedef double<3> Point;

static inline Point slope(Point p, uniform double rho) {
    Point k = {10 * (p.y - p.x), p.x * (rho - p.z) - p.y, p.x * p.y - 8.0d / 3 * p.z};
    return k;
}

export void lorenz_ensemble(uniform double out[], const uniform double starts[], uniform double rho, uniform double dt,
                            uniform int steps, uniform int n) {
    foreach (i = 0 ... n) {
        Point p = {starts[3 * i], starts[3 * i + 1], starts[3 * i + 2]};
        for (uniform int step = 0; step < steps; step++) {
            Point k1 = slope(p, rho);
            Point k2 = slope(p + dt / 2 * k1, rho);
            Point k3 = slope(p + dt / 2 * k2, rho);
            Point k4 = slope(p + dt * k3, rho);
            p = p + dt / 6 * (k1 + 2 * (k2 + k3) + k4);
        }
        out[3 * i] = p.x;
        out[3 * i + 1] = p.y;
        out[3 * i + 2] = p.z;
    }
}

export void ray_integrals(uniform float out[], const uniform float density[], const uniform float rays[], uniform int side, uniform int n) {
    foreach (i = 0 ... n) {
        float px = rays[4 * i], py = rays[4 * i + 1], dx = rays[4 * i + 2], dy = rays[4 * i + 3];
        int x = px, y = py, step_x = dx > 0 ? 1 : -1, step_y = dy > 0 ? 1 : -1;
        float gap_x = 1 / abs(dx), gap_y = 1 / abs(dy);
        float next_x = (x + max(step_x, 0) - px) / dx, next_y = (y + max(step_y, 0) - py) / dy;
        float t = 0, sum = 0;
        while (min(x, y) >= 0 && max(x, y) < side) {
            float next = min(next_x, next_y);
            sum += (next - t) * density[y * side + x];
            t = next;
            if (next_x < next_y) {
                next_x += gap_x;
                x += step_x;
            } else {
                next_y += gap_y;
                y += step_y;
            }
        }
        out[i] = sum;
    }
}

// A register tile of 2 rows and a gang's width. A sample is one half-word.
export void visibilities(uniform int out[], const uniform int16 samples[], uniform int channels, uniform int antennas, uniform int times) {
    for (uniform int channel = 0; channel < channels; channel++)
        for (uniform int row = 0; row < antennas; row += 2)
            foreach (col = 0 ... row + 2) {
                int re[2] = {0, 0}, im[2] = {0, 0};
                for (uniform int t = 0; t < times; t++) {
                    uniform int base = (channel * times + t) * antennas;
                    int b = samples[base + col];
                    int br = b << 24 >> 24, bi = b >> 8;
                    for (uniform int i = 0; i < 2; i++) {
                        uniform int a = samples[base + row + i];
                        uniform int ar = a << 24 >> 24, ai = a >> 8;
                        re[i] += ar * br + ai * bi;
                        im[i] += ai * br - ar * bi;
                    }
                }
                for (uniform int i = 0; i < 2; i++) {
                    int at = 2 * ((channel * antennas + row + i) * antennas + col);
                    out[at] = re[i];
                    out[at + 1] = im[i];
                }
            }
}

export void focal_loss(uniform float out[], const uniform float logits[], const uniform int labels[], uniform float alpha,
                       uniform int classes, uniform int anchors) {
    for (uniform int anchor = 0; anchor < anchors; anchor++)
        foreach (c = 0 ... classes) {
            float p = 1 / (1 + exp(-logits[anchor * classes + c]));
            bool is_label = c == labels[anchor];
            float weight = is_label ? alpha : 1 - alpha, right = is_label ? p : 1 - p, wrong = is_label ? 1 - p : p;
            out[anchor * classes + c] = -weight * wrong * wrong * log(max(right, 1e-12f));
        }
}

export void distillation_loss(uniform float out[], const uniform float teacher[], const uniform float student[],
                              uniform float temperature, uniform int rows, uniform int cols) {
    uniform float scale = 1 / temperature;
    for (uniform int row = 0; row < rows; row++) {
        float own_p = -1e30f, own_q = -1e30f, sum_p = 0, sum_q = 0, cross = 0;
        foreach (c = 0 ... cols) {
            own_p = max(own_p, teacher[row * cols + c]);
            own_q = max(own_q, student[row * cols + c]);
        }
        uniform float top_p = reduce_max(own_p), top_q = reduce_max(own_q);
        foreach (c = 0 ... cols) {
            float a = (teacher[row * cols + c] - top_p) * scale, b = (student[row * cols + c] - top_q) * scale;
            float p = exp(a);
            sum_p += p;
            sum_q += exp(b);
            cross += p * (a - b);
        }
        uniform float total = reduce_add(sum_p);
        out[row] = reduce_add(cross) / total + log(reduce_add(sum_q) / total);
    }
}

// A centre for each instance.
export void ball_query(uniform int out[], const uniform float points[], const uniform float centres[], uniform float radius,
                       uniform int limit, uniform int n, uniform int m) {
    foreach (i = 0 ... m) {
        float x = centres[3 * i], y = centres[3 * i + 1], z = centres[3 * i + 2];
        int found = 0;
        for (uniform int k = 0; k < n && any(found < limit); k++) {
            float dx = points[3 * k] - x, dy = points[3 * k + 1] - y, dz = points[3 * k + 2] - z;
            if (dx * dx + dy * dy + dz * dz < radius * radius && found < limit) {
                out[i * limit + found] = k;
                found++;
            }
        }
        int first = out[i * limit];
        for (; found < limit; found++)
            out[i * limit + found] = first;
    }
}
