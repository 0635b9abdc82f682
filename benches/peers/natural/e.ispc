// The jobs of `benches/kernels/natural/e`, as an ISPC user would write them.

export void bayer_binning(uniform uint16 out[], const uniform uint32 pairs[], uniform int black, uniform int w, uniform int h) {
    for (uniform int y = 0; y < h; y++)
        foreach (x = 0 ... w) {
            uint32 top = pairs[2 * y * w + x], bottom = pairs[(2 * y + 1) * w + x];
            int at = 3 * (y * w + x);
            out[at] = max((int)(top & 0xffff) - black, 0);
            out[at + 1] = max((int)(((top >> 16) + (bottom & 0xffff) + 1) >> 1) - black, 0);
            out[at + 2] = max((int)(bottom >> 16) - black, 0);
        }
}

export void dilate(uniform float out[], const uniform float image[], uniform int radius, uniform int w, uniform int h) {
    for (uniform int y = 0; y < h; y++)
        foreach (x = 0 ... w) {
            float peak = 0;
            for (uniform int row = max(y - radius, 0); row <= min(y + radius, h - 1); row++)
                for (uniform int dx = -radius; dx <= radius; dx++)
                    if (x + dx >= 0 && x + dx < w)
                        peak = max(peak, image[row * w + x + dx]);
            out[y * w + x] = peak;
        }
}

export void disparity(uniform uint8 out[], const uniform uint8 left[], const uniform uint8 right[], uniform int shifts, uniform int w,
                      uniform int h, uniform int pitch) {
    for (uniform int y = 0; y < h; y++)
        foreach (x = 0 ... w) {
            int least = 0x7fffffff, best = 0;
            for (uniform int offset = 0; offset < shifts; offset++) {
                int cost = 0;
                for (uniform int k = 0; k < 8; k++)
                    cost += abs((int)left[y * pitch + x + k] - (int)right[y * pitch + x + offset + k]);
                if (cost < least) {
                    least = cost;
                    best = offset;
                }
            }
            out[y * w + x] = best;
        }
}

export void block_dct(uniform float out[], const uniform float image[], const uniform float basis[], uniform int w, uniform int h) {
    for (uniform int top = 0; top < h; top += 8)
        for (uniform int left = 0; left < w; left += 8) {
            uniform float halfway[8][8];
            for (uniform int y = 0; y < 8; y++)
                foreach (x = 0 ... 8) {
                    float sum = 0;
                    for (uniform int k = 0; k < 8; k++)
                        sum += basis[k * 8 + y] * image[(top + k) * w + left + x];
                    halfway[y][x] = sum;
                }
            for (uniform int y = 0; y < 8; y++)
                foreach (x = 0 ... 8) {
                    float sum = 0;
                    for (uniform int k = 0; k < 8; k++)
                        sum += halfway[y][k] * basis[k * 8 + x];
                    out[(top + y) * w + left + x] = sum;
                }
        }
}

export void electric_field(uniform float ez[], const uniform float hx[], const uniform float hy[], uniform float step, uniform int nx,
                           uniform int ny, uniform int nz) {
    for (uniform int z = 0; z < nz; z++)
        for (uniform int y = 1; y < ny; y++)
            foreach (x = 1 ... nx) {
                int at = (z * ny + y) * nx + x;
                ez[at] += step * ((hy[at] - hy[at - 1]) - (hx[at] - hx[at - nx]));
            }
}

// An option for each lane.
export void binomial_options(uniform float prices[], const uniform float spots[], const uniform float growth[], uniform float strike,
                             uniform float up, uniform float down, uniform int n) {
    foreach (i = 0 ... n) {
        float values[128];
        for (uniform int node = 0; node < 128; node++)
            values[node] = max(spots[i] * growth[node] - strike, 0.0f);
        for (uniform int nodes = 127; nodes > 0; nodes--)
            for (uniform int node = 0; node < nodes; node++)
                values[node] = up * values[node + 1] + down * values[node];
        prices[i] = values[0];
    }
}

export void link_product(uniform float out[], const uniform float links[], const uniform float field[], uniform int sites) {
    foreach (site = 0 ... sites)
        for (uniform int row = 0; row < 3; row++) {
            float re = 0, im = 0;
            for (uniform int col = 0; col < 3; col++) {
                int a = 2 * ((row * 3 + col) * sites + site), b = 2 * (col * sites + site);
                re += links[a] * field[b] - links[a + 1] * field[b + 1];
                im += links[a] * field[b + 1] + links[a + 1] * field[b];
            }
            out[2 * (row * sites + site)] = re;
            out[2 * (row * sites + site) + 1] = im;
        }
}

export void rms_norm(uniform float out[], const uniform float x[], const uniform float weights[], uniform int rows, uniform int cols) {
    for (uniform int start = 0; start < rows * cols; start += cols) {
        float sum = 0;
        foreach (col = 0 ... cols)
            sum += x[start + col] * x[start + col];
        uniform float scale = 1.0f / sqrt(reduce_add(sum) / cols + 1e-6f);
        foreach (col = 0 ... cols)
            out[start + col] = x[start + col] * scale * weights[col];
    }
}

export void im2col(uniform float columns[], const uniform float image[], uniform int channels, uniform int h, uniform int w,
                   uniform int size) {
    for (uniform int plane = 0; plane < channels * size * size; plane++) {
        uniform int channel = plane / size / size, dy = plane / size % size - size / 2, dx = plane % size - size / 2;
        for (uniform int y = 0; y < h; y++)
            foreach (x = 0 ... w) {
                float value = 0;
                if (y + dy >= 0 && y + dy < h && x + dx >= 0 && x + dx < w)
                    value = image[(channel * h + y + dy) * w + x + dx];
                columns[(plane * h + y) * w + x] = value;
            }
    }
}

export void nibble_dequantize(uniform float out[], const uniform uint8 packed[], const uniform float levels[],
                              const uniform float scales[], uniform int group, uniform int n) {
    for (uniform int g = 0; g < n / group; g++)
        foreach (i = g * group ... (g + 1) * group) {
            int byte = packed[i];
            out[2 * i] = levels[byte >> 4] * scales[g];
            out[2 * i + 1] = levels[byte & 15] * scales[g];
        }
}
