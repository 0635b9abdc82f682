// The jobs of `benches/kernels/natural/d`, as an ISPC user would write them.

export void stereo_mix(uniform int16 mono[], const uniform int stereo[], uniform int left, uniform int right, uniform int frames) {
    foreach (i = 0 ... frames) {
        int frame = stereo[i];
        mono[i] = clamp((((frame << 16) >> 16) * left + (frame >> 16) * right) >> 8, -32768, 32767);
    }
}

static inline int middle(int a, int b, int c) {
    return max(min(a, b), min(max(a, b), c));
}

export void median_filter(uniform uint8 out[], const uniform uint8 image[], uniform int w, uniform int h) {
    for (uniform int y = 0; y < h; y++)
        foreach (x = 0 ... w) {
            int left = max(x - 1, 0), right = min(x + 1, w - 1);
            int low = 0, high = 255, mids[3];
            for (uniform int r = 0; r < 3; r++) {
                const uniform uint8 *uniform row = image + clamp(y + r - 1, 0, h - 1) * w;
                int a = row[left], b = row[x], c = row[right];
                low = max(low, min(min(a, b), c));
                mids[r] = middle(a, b, c);
                high = min(high, max(max(a, b), c));
            }
            out[y * w + x] = middle(low, middle(mids[0], mids[1], mids[2]), high);
        }
}

export void mirror(uniform uint8 out[], const uniform uint8 image[], uniform int w, uniform int h) {
    for (uniform int y = 0; y < h; y++)
        foreach (x = 0 ... w)
            for (uniform int c = 0; c < 3; c++)
                out[3 * (y * w + x) + c] = image[3 * (y * w + w - 1 - x) + 2 - c];
}

export void jacobi(uniform double next[], const uniform double u[], const uniform double source[], uniform int w, uniform int h) {
    foreach (x = 0 ... w) {
        next[x] = u[x];
        next[(h - 1) * w + x] = u[(h - 1) * w + x];
    }
    for (uniform int start = w; start < (h - 1) * w; start += w) {
        foreach (i = start + 1 ... start + w - 1)
            next[i] = 0.25d * (u[i - 1] + u[i + 1] + u[i - w] + u[i + w] - source[i]);
        next[start] = u[start];
        next[start + w - 1] = u[start + w - 1];
    }
}

// A pair for each lane.
export void alignment(uniform int scores[], const uniform uint8 first[], const uniform uint8 second[], uniform int gap, uniform int pairs) {
    foreach (pair = 0 ... pairs) {
        int row[32], letters[32];
        for (uniform int col = 0; col < 32; col++) {
            row[col] = -(col + 1) * gap;
            letters[col] = second[32 * pair + col];
        }
        for (uniform int i = 0; i < 32; i++) {
            int own = first[32 * pair + i], corner = -i * gap, left = -(i + 1) * gap;
            for (uniform int col = 0; col < 32; col++) {
                left = max(corner + (own == letters[col] ? 2 : -1), max(left, row[col]) - gap);
                corner = row[col];
                row[col] = left;
            }
        }
        scores[pair] = row[31];
    }
}

export void lennard_jones(uniform float forces[], const uniform float atoms[], const uniform int lists[], uniform float cutoff,
                          uniform int count, uniform int n) {
    foreach (i = 0 ... n) {
        float x = atoms[4 * i], y = atoms[4 * i + 1], z = atoms[4 * i + 2];
        float fx = 0, fy = 0, fz = 0;
        for (uniform int k = 0; k < count; k++) {
            int j = lists[k * n + i];
            float dx = x - atoms[4 * j], dy = y - atoms[4 * j + 1], dz = z - atoms[4 * j + 2];
            float squared = dx * dx + dy * dy + dz * dz;
            if (squared < cutoff) {
                float r2 = 1.0f / squared;
                float r6 = r2 * r2 * r2;
                float strength = r2 * r6 * (1.5f * r6 - 2.0f);
                fx += dx * strength;
                fy += dy * strength;
                fz += dz * strength;
            }
        }
        forces[4 * i] = fx;
        forces[4 * i + 1] = fy;
        forces[4 * i + 2] = fz;
        forces[4 * i + 3] = 0;
    }
}

// A register tile of 4 rows and a gang's width.
export void double_matrix_product(uniform double c[], const uniform double a[], const uniform double b[], uniform int m, uniform int n,
                                  uniform int k) {
    for (uniform int row = 0; row < m; row += 4)
        foreach (col = 0 ... n) {
            double sums[4] = {0, 0, 0, 0};
            for (uniform int p = 0; p < k; p++) {
                double value = b[p * n + col];
                for (uniform int i = 0; i < 4; i++)
                    sums[i] += a[(row + i) * k + p] * value;
            }
            for (uniform int i = 0; i < 4; i++)
                c[(row + i) * n + col] = sums[i];
        }
}

export void split_heads(uniform float out[], const uniform float qkv[], uniform int batch, uniform int tokens, uniform int heads,
                        uniform int size) {
    for (uniform int part = 0; part < 3; part++)
        for (uniform int b = 0; b < batch; b++)
            for (uniform int head = 0; head < heads; head++)
                for (uniform int token = 0; token < tokens; token++) {
                    uniform int to = (((part * batch + b) * heads + head) * tokens + token) * size;
                    uniform int from = (((b * tokens + token) * 3 + part) * heads + head) * size;
                    foreach (d = 0 ... size)
                        out[to + d] = qkv[from + d];
                }
}

export void adamw(uniform float state[], const uniform float gradients[], uniform float rate, uniform float decay,
                  uniform float correction, uniform int n) {
    foreach (i = 0 ... n) {
        float g = gradients[i];
        float m = 0.9f * state[n + i] + 0.1f * g;
        float v = 0.99f * state[2 * n + i] + 0.01f * g * g;
        state[n + i] = m;
        state[2 * n + i] = v;
        state[i] -= rate * (m / (sqrt(v / correction) + 1e-8f) + decay * state[i]);
    }
}

export void group_quantize(uniform int8 out[], const uniform float x[], uniform int n) {
    for (uniform int start = 0; start < n; start += 32) {
        float own = 0;
        foreach (i = 0 ... 32)
            own = max(own, abs(x[start + i]));
        uniform float scale = 127.0f / reduce_max(own);
        foreach (i = 0 ... 32)
            out[start + i] = (int)round(x[start + i] * scale);
    }
}
