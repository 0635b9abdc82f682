// The jobs of `benches/kernels/natural/c`, as an ISPC user would write them.

export void bilinear_resize(uniform float out[], const uniform float image[], uniform int w, uniform int h, uniform int from_w,
                            uniform int from_h, uniform float step) {
    for (uniform int y = 0; y < h; y++) {
        uniform int y0 = (uniform int)(y * step);
        uniform int y1 = min(y0 + 1, from_h - 1);
        uniform float v = y * step - y0;
        foreach (x = 0 ... w) {
            int x0 = (int)(x * step);
            int x1 = min(x0 + 1, from_w - 1);
            float u = x * step - x0;
            float upper = image[y0 * from_w + x0] * (1 - u) + image[y0 * from_w + x1] * u;
            float lower = image[y1 * from_w + x0] * (1 - u) + image[y1 * from_w + x1] * u;
            out[y * w + x] = upper * (1 - v) + lower * v;
        }
    }
}

export void row_filter(uniform float out[], const uniform float image[], const uniform float taps[], uniform int w, uniform int h) {
    uniform float *uniform padded = uniform new uniform float[w + 8];
    for (uniform int k = 0; k < 4; k++)
        padded[k] = padded[w + 4 + k] = 0;
    for (uniform int y = 0; y < h; y++) {
        foreach (x = 0 ... w)
            padded[x + 4] = image[y * w + x];
        foreach (x = 0 ... w) {
            float sum = 0;
            for (uniform int k = 0; k < 9; k++)
                sum += taps[k] * padded[x + k];
            out[y * w + x] = sum;
        }
    }
    delete padded;
}

export void tone_curve(uniform uint32 out[], const uniform uint32 image[], const uniform uint8 curve[], uniform int n) {
    foreach (i = 0 ... n) {
        uint32 p = image[i];
        uint32 mapped = p & 0xff000000;
        for (uniform int shift = 0; shift < 24; shift += 8)
            mapped |= (uint32)curve[(p >> shift) & 255] << shift;
        out[i] = mapped;
    }
}

export void pathfinder(uniform int out[], const uniform int costs[], uniform int boards, uniform int rows) {
    uniform int above[258];
    above[0] = above[257] = 0x7fffffff;
    for (uniform int board = 0; board < boards; board++) {
        uniform int *uniform best = out + board * 256;
        foreach (t = 0 ... 256)
            best[t] = costs[board * rows * 256 + t];
        for (uniform int row = 1; row < rows; row++) {
            foreach (t = 0 ... 256)
                above[t + 1] = best[t];
            foreach (t = 0 ... 256)
                best[t] = min(min(above[t], above[t + 1]), above[t + 2]) + costs[(board * rows + row) * 256 + t];
        }
    }
}

export void lattice_stream(uniform float next[], const uniform float f[], uniform float omega, uniform int w, uniform int h) {
    for (uniform int y = 0; y < h; y++) {
        uniform int north = (y + h - 1) % h, south = (y + 1) % h;
        foreach (x = 0 ... w) {
            int west = x == 0 ? w - 1 : x - 1, east = x == w - 1 ? 0 : x + 1;
            float pulled[5] = {f[y * w + x], f[(h + y) * w + west], f[(2 * h + y) * w + east], f[(3 * h + north) * w + x],
                               f[(4 * h + south) * w + x]};
            float density = pulled[0] + pulled[1] + pulled[2] + pulled[3] + pulled[4];
            for (uniform int q = 0; q < 5; q++)
                next[(q * h + y) * w + x] = pulled[q] + omega * (0.2f * density - pulled[q]);
        }
    }
}

export void walsh_transform(uniform float out[], const uniform float x[], uniform int runs) {
    for (uniform int run = 0; run < runs; run++) {
        uniform float *uniform s = out + run * 1024;
        foreach (i = 0 ... 1024)
            s[i] = x[run * 1024 + i];
        for (uniform int stride = 512; stride >= programCount; stride /= 2)
            for (uniform int start = 0; start < 1024; start += 2 * stride)
                foreach (i = start ... start + stride) {
                    float a = s[i], b = s[i + stride];
                    s[i] = a + b;
                    s[i + stride] = a - b;
                }
        foreach (i = 0 ... 1024) {
            float own = s[i];
            for (uniform int stride = programCount / 2; stride > 0; stride /= 2) {
                float other = shuffle(own, programIndex ^ stride);
                own = (programIndex & stride) == 0 ? own + other : other - own;
            }
            s[i] = own;
        }
    }
}

export void ell_product(uniform double y[], const uniform int lengths[], const uniform int columns[], const uniform double values[],
                        const uniform double x[], uniform int rows) {
    foreach (row = 0 ... rows) {
        int length = lengths[row];
        double sum = 0;
        for (uniform int k = 0; k < length; k++)
            sum += values[k * rows + row] * x[columns[k * rows + row]];
        y[row] = sum;
    }
}

export void rotary_embedding(uniform float out[], const uniform float x[], const uniform float cosines[], const uniform float sines[],
                             uniform int tokens, uniform int heads, uniform int pairs) {
    for (uniform int token = 0; token < tokens; token++)
        for (uniform int head = 0; head < heads; head++)
            foreach (pair = 0 ... pairs) {
                int i = (token * heads + head) * pairs + pair;
                float c = cosines[token * pairs + pair], s = sines[token * pairs + pair];
                float re = x[2 * i], im = x[2 * i + 1];
                out[2 * i] = re * c - im * s;
                out[2 * i + 1] = re * s + im * c;
            }
}

export void token_embedding(uniform float out[], const uniform int ids[], const uniform float words[], const uniform float places[],
                            uniform int batch, uniform int length, uniform int channels) {
    for (uniform int b = 0; b < batch; b++)
        for (uniform int t = 0; t < length; t++) {
            uniform int id = ids[b * length + t];
            foreach (c = 0 ... channels)
                out[(b * length + t) * channels + c] = words[id * channels + c] + places[t * channels + c];
        }
}

// A register tile of 4 rows and a gang's width.
export void byte_matrix_product(uniform int c[], const uniform uint8 a[], const uniform int8 b[], uniform int m, uniform int n, uniform int k) {
    for (uniform int row = 0; row < m; row += 4)
        foreach (col = 0 ... n) {
            int sums[4] = {0, 0, 0, 0};
            for (uniform int p = 0; p < k; p++) {
                int weight = b[p * n + col];
                for (uniform int i = 0; i < 4; i++)
                    sums[i] += (uniform int)a[(row + i) * k + p] * weight;
            }
            for (uniform int i = 0; i < 4; i++)
                c[(row + i) * n + col] = sums[i];
        }
}
