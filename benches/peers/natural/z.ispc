// The jobs of `benches/kernels/natural/z`, as an ISPC user would write them.

export void depth_to_points(uniform float out[], const uniform uint16 depths[], const uniform float pose[], uniform float focal,
                            uniform int w, uniform int h) {
    for (uniform int row = 0; row < h; row++) {
        uniform float down = (row - 0.5f * h) / focal;
        foreach (col = 0 ... w) {
            int i = row * w + col;
            int depth = depths[i];
            float z = depth * 0.001f;
            float x = (col - 0.5f * w) * z / focal, y = down * z;
            for (uniform int d = 0; d < 3; d++) {
                float value = pose[4 * d] * x + pose[4 * d + 1] * y + pose[4 * d + 2] * z + pose[4 * d + 3];
                out[3 * i + d] = depth == 0 ? 0.0f : value;
            }
        }
    }
}

// Pads each row first.
export void hot_pixels(uniform uint16 out[], const uniform uint16 raw[], uniform int margin, uniform int w, uniform int h) {
    uniform uint16 *uniform padded = uniform new uniform uint16[w + 4];
    for (uniform int y = 0; y < h; y++) {
        uniform int up = y >= 2 ? y - 2 : y + 2, down = y + 2 < h ? y + 2 : y - 2;
        foreach (x = 0 ... w)
            padded[x + 2] = raw[y * w + x];
        for (uniform int k = 0; k < 2; k++) {
            padded[k] = padded[k + 4];
            padded[w + 2 + k] = padded[w - 2 + k];
        }
        foreach (x = 0 ... w) {
            int own = padded[x + 2], a = padded[x], b = padded[x + 4], c = raw[up * w + x], d = raw[down * w + x];
            int low = min(min(a, b), min(c, d)), high = max(max(a, b), max(c, d));
            out[y * w + x] = own > high + margin || own < low - margin ? (a + b + c + d + 2) >> 2 : own;
        }
    }
    delete[] padded;
}

// Two padded runs of disparities take turns.
export void path_costs(uniform uint16 out[], const uniform uint8 costs[], uniform int small, uniform int large, uniform int w, uniform int h) {
    uniform int paths[2][34];
    paths[0][0] = paths[0][33] = paths[1][0] = paths[1][33] = 0x7fff;
    for (uniform int y = 0; y < h; y++) {
        uniform int least = 0;
        foreach (d = 0 ... 32)
            paths[0][d + 1] = 0;
        for (uniform int x = 0; x < w; x++) {
            uniform int *uniform last = paths[x & 1];
            uniform int *uniform next = paths[1 - (x & 1)];
            int own = 0x7fff;
            foreach (d = 0 ... 32) {
                int i = (y * w + x) * 32 + d;
                int path = costs[i] + min(min(last[d + 1], min(last[d], last[d + 2]) + small), least + large) - least;
                next[d + 1] = path;
                out[i] = path;
                own = min(own, path);
            }
            least = reduce_min(own);
        }
    }
}

static inline float difference(const uniform float v[], int i, uniform int step) {
    return 9.0f / 8 * (v[i] - v[i - step]) - 1.0f / 24 * (v[i + step] - v[i - 2 * step]);
}

export void elastic_stress(uniform float stress[], const uniform float vx[], const uniform float vz[], const uniform float lambda[],
                           const uniform float mu[], uniform int nx, uniform int nz) {
    uniform int n = nx * nz;
    for (uniform int z = 2; z < nz - 2; z++)
        foreach (x = 2 ... nx - 2) {
            int i = z * nx + x;
            float xx = difference(vx, i, 1), zz = difference(vz, i, nx);
            float shear = difference(vx, i + nx, nx) + difference(vz, i + 1, 1);
            float swell = lambda[i] * (xx + zz), rigidity = mu[i];
            stress[i] += swell + 2 * rigidity * xx;
            stress[n + i] += swell + 2 * rigidity * zz;
            stress[2 * n + i] += rigidity * shear;
        }
}

// Each instance sums into nodes of its own, so that none collide.
export void deposit_charge(uniform float out[], const uniform float particles[], const uniform int starts[], uniform int patches) {
    for (uniform int patch = 0; patch < patches; patch++) {
        float nodes[81];
        for (uniform int node = 0; node < 81; node++)
            nodes[node] = 0;
        foreach (i = starts[patch] ... starts[patch + 1]) {
            float x = particles[3 * i], y = particles[3 * i + 1], charge = particles[3 * i + 2];
            int col = x, row = y;
            int node = row * 9 + col;
            float fx = x - col, fy = y - row;
            nodes[node] += charge * (1 - fy) * (1 - fx);
            nodes[node + 1] += charge * (1 - fy) * fx;
            nodes[node + 9] += charge * fy * (1 - fx);
            nodes[node + 10] += charge * fy * fx;
        }
        for (uniform int node = 0; node < 81; node++)
            out[patch * 81 + node] = reduce_add(nodes[node]);
    }
}

export void cluster_roots(uniform int out[], const uniform int parents[], uniform int n) {
    foreach (i = 0 ... n) {
        int node = i, parent = parents[i];
        while (parent != node) {
            node = parent;
            parent = parents[node];
        }
        out[i] = node;
    }
}

export void q8_matvec(uniform float y[], const uniform int8 weights[], const uniform float w_scales[], const uniform int8 x[],
                      const uniform float x_scales[], uniform int rows, uniform int groups) {
    for (uniform int row = 0; row < rows; row++) {
        float sum = 0;
        for (uniform int group = 0; group < groups; group++) {
            uniform int own = row * groups + group;
            int dot = 0;
            foreach (k = 0 ... 32)
                dot += (int)weights[own * 32 + k] * (int)x[group * 32 + k];
            sum += w_scales[own] * x_scales[group] * dot;
        }
        y[row] = reduce_add(sum);
    }
}

// A register tile of 8 channels and a gang's width.
export void conv3d(uniform float out[], const uniform float volumes[], const uniform float filters[], uniform int inputs,
                   uniform int w, uniform int h, uniform int d) {
    for (uniform int z = 0; z < d; z++)
        for (uniform int y = 0; y < h; y++)
            foreach (x = 0 ... w) {
                float sums[8] = {0, 0, 0, 0, 0, 0, 0, 0};
                for (uniform int c = 0; c < inputs; c++)
                    for (uniform int dz = 0; dz < 3; dz++)
                        for (uniform int dy = 0; dy < 3; dy++)
                            for (uniform int dx = 0; dx < 3; dx++) {
                                float value = volumes[((c * (d + 2) + z + dz) * (h + 2) + y + dy) * (w + 2) + x + dx];
                                uniform int tap = ((c * 3 + dz) * 3 + dy) * 3 + dx;
                                for (uniform int o = 0; o < 8; o++)
                                    sums[o] += value * filters[tap * 8 + o];
                            }
                for (uniform int o = 0; o < 8; o++)
                    out[((o * d + z) * h + y) * w + x] = sums[o];
            }
}

// A corner that is beyond the planes gets a weight of 0.
export void grid_sample(uniform float out[], const uniform float planes[], const uniform float places[], uniform int channels,
                        uniform int w, uniform int h, uniform int n) {
    foreach (i = 0 ... n) {
        float px = 0.5f * ((places[2 * i] + 1) * w - 1), py = 0.5f * ((places[2 * i + 1] + 1) * h - 1);
        int left = floor(px), top = floor(py), at[4];
        float fx = px - left, fy = py - top, weights[4];
        for (uniform int k = 0; k < 4; k++) {
            int x = left + (k & 1), y = top + (k >> 1);
            bool is_inside = x >= 0 && x < w && y >= 0 && y < h;
            at[k] = is_inside ? y * w + x : 0;
            weights[k] = is_inside ? (k & 1 ? fx : 1 - fx) * (k >> 1 ? fy : 1 - fy) : 0.0f;
        }
        for (uniform int c = 0; c < channels; c++) {
            const uniform float *uniform plane = planes + c * w * h;
            float sum = 0;
            for (uniform int k = 0; k < 4; k++)
                sum += plane[at[k]] * weights[k];
            out[c * n + i] = sum;
        }
    }
}

// A query for each instance.
export void nearest_three(uniform float out[], const uniform float queries[], const uniform float points[], uniform int m, uniform int n) {
    foreach (i = 0 ... m) {
        float x = queries[3 * i], y = queries[3 * i + 1], z = queries[3 * i + 2];
        float first = 1e30f, second = 1e30f, third = 1e30f;
        for (uniform int k = 0; k < n; k++) {
            float dx = points[3 * k] - x, dy = points[3 * k + 1] - y, dz = points[3 * k + 2] - z;
            float distance = dx * dx + dy * dy + dz * dz;
            third = min(third, max(second, distance));
            second = min(second, max(first, distance));
            first = min(first, distance);
        }
        out[3 * i] = first;
        out[3 * i + 1] = second;
        out[3 * i + 2] = third;
    }
}
