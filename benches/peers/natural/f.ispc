// The jobs of `benches/kernels/natural/f`, as an ISPC user would write them.

export void quarter_turn(uniform uint32 out[], const uniform uint32 image[], uniform int w, uniform int h) {
    for (uniform int x = 0; x < w; x++)
        foreach (y = 0 ... h)
            out[x * h + y] = image[(h - 1 - y) * w + x];
}

export void haar_wavelet(uniform float out[], const uniform float image[], uniform int w, uniform int h) {
    uniform int pitch = 2 * w;
    for (uniform int y = 0; y < h; y++)
        foreach (x = 0 ... w) {
            int at = 2 * y * pitch + 2 * x;
            float a = image[at], b = image[at + 1], c = image[at + pitch], d = image[at + pitch + 1];
            out[y * pitch + x] = 0.5f * ((a + b) + (c + d));
            out[y * pitch + w + x] = 0.5f * ((a - b) + (c - d));
            out[(h + y) * pitch + x] = 0.5f * ((a + b) - (c + d));
            out[(h + y) * pitch + w + x] = 0.5f * ((a - b) - (c - d));
        }
}

export void base64(uniform uint32 text[], const uniform uint8 bytes[], const uniform uint8 alphabet[], uniform int triples) {
    foreach (i = 0 ... triples) {
        int bits = (int)bytes[3 * i] << 16 | (int)bytes[3 * i + 1] << 8 | (int)bytes[3 * i + 2];
        uint32 letters = 0;
        for (uniform int k = 0; k < 4; k++)
            letters |= (uint32)alphabet[(bits >> (18 - 6 * k)) & 63] << (8 * k);
        text[i] = letters;
    }
}

export void tree_scan(uniform int out[], const uniform int x[], uniform int n) {
    for (uniform int start = 0; start < n; start += 256) {
        uniform int sum = 0;
        foreach (i = 0 ... 256) {
            int value = x[start + i];
            int before = sum + exclusive_scan_add(value);
            out[start + i] = before;
            sum = extract(before + value, programCount - 1);
        }
    }
}

// A system for each lane.
export void tridiagonal(uniform float x[], const uniform float lower[], const uniform float diagonal[], const uniform float upper[],
                        const uniform float right[], uniform int systems) {
    foreach (system = 0 ... systems) {
        float ratios[64], values[64], ratio = 0, value = 0;
        for (uniform int i = 0; i < 64; i++) {
            int at = 64 * system + i;
            float pivot = diagonal[at] - lower[at] * ratio;
            ratios[i] = ratio = upper[at] / pivot;
            values[i] = value = (right[at] - lower[at] * value) / pivot;
        }
        for (uniform int i = 63; i >= 0; i--)
            x[64 * system + i] = value = values[i] - ratios[i] * value;
    }
}

export void hash_lookup(uniform uint32 found[], const uniform uint32 table[], const uniform uint32 keys[], uniform int capacity,
                        uniform int n) {
    foreach (i = 0 ... n) {
        uint32 key = keys[i];
        int slot = ((key * 0x9e3779b1u) >> 16) & (capacity - 1);
        uint32 held = table[2 * slot];
        while (held != key && held != 0) {
            slot = (slot + 1) & (capacity - 1);
            held = table[2 * slot];
        }
        found[i] = held == key ? table[2 * slot + 1] : 0xffffffffu;
    }
}

// A register tile of 4 rows and a gang's width.
export void pairwise_distances(uniform float out[], const uniform float a[], const uniform float b[], uniform int m, uniform int n,
                               uniform int features) {
    for (uniform int row = 0; row < m; row += 4)
        foreach (col = 0 ... n) {
            float sums[4] = {0, 0, 0, 0};
            for (uniform int f = 0; f < features; f++) {
                float value = b[f * n + col];
                for (uniform int i = 0; i < 4; i++) {
                    float gap = a[f * m + row + i] - value;
                    sums[i] += gap * gap;
                }
            }
            for (uniform int i = 0; i < 4; i++)
                out[(row + i) * n + col] = sums[i];
        }
}

export void depthwise_conv(uniform int8 out[], const uniform int8 image[], const uniform int8 weights[], uniform int bits, uniform int h,
                           uniform int w, uniform int channels) {
    for (uniform int y = 0; y < h; y++)
        for (uniform int x = 0; x < w; x++)
            foreach (c = 0 ... channels) {
                int sum = 0;
                for (uniform int row = max(y - 1, 0); row < min(y + 2, h); row++)
                    for (uniform int col = max(x - 1, 0); col < min(x + 2, w); col++)
                        sum += (int)image[(row * w + col) * channels + c] * (int)weights[((row + 1 - y) * 3 + col + 1 - x) * channels + c];
                out[(y * w + x) * channels + c] = clamp(sum >> bits, 0, 127);
            }
}

export void upsample(uniform float out[], const uniform float small[], const uniform float skip[], uniform int rows, uniform int w) {
    for (uniform int row = 0; row < rows; row++)
        foreach (x = 0 ... w)
            out[row * w + x] = small[row / 2 * (w / 2) + (x >> 1)] + skip[row * w + x];
}

export void row_argmax(uniform int labels[], const uniform float scores[], uniform int rows, uniform int classes) {
    for (uniform int row = 0; row < rows; row++) {
        float peak = floatbits(0xff800000);
        int best = 0;
        foreach (c = 0 ... classes) {
            float score = scores[row * classes + c];
            if (score > peak) {
                peak = score;
                best = c;
            }
        }
        labels[row] = reduce_min(peak == reduce_max(peak) ? best : classes);
    }
}
