// The jobs of `benches/kernels/natural/b`, as an ISPC user would write them.

export void sobel(uniform uint8 out[], const uniform uint8 image[], uniform int w, uniform int h) {
    for (uniform int y = 1; y < h - 1; y++)
        foreach (x = 1 ... w - 1) {
            int p[3][3];
            for (uniform int dy = 0; dy < 3; dy++)
                for (uniform int dx = 0; dx < 3; dx++)
                    p[dy][dx] = image[(y + dy - 1) * w + x + dx - 1];
            int gx = p[0][2] + 2 * p[1][2] + p[2][2] - p[0][0] - 2 * p[1][0] - p[2][0];
            int gy = p[2][0] + 2 * p[2][1] + p[2][2] - p[0][0] - 2 * p[0][1] - p[0][2];
            out[y * w + x] = min(abs(gx) + abs(gy), 255);
        }
}

static inline uint8 to_byte(int value) {
    return clamp((value + 128) >> 8, 0, 255);
}

export void yuyv_to_rgb(uniform uint8 rgb[], const uniform uint32 yuyv[], uniform int pairs) {
    foreach (i = 0 ... pairs) {
        uint32 packed = yuyv[i];
        int u = (int)((packed >> 8) & 255) - 128, v = (int)(packed >> 24) - 128;
        for (uniform int p = 0; p < 2; p++) {
            int luma = 298 * ((int)((packed >> (16 * p)) & 255) - 16);
            rgb[6 * i + 3 * p] = to_byte(luma + 409 * v);
            rgb[6 * i + 3 * p + 1] = to_byte(luma - 100 * u - 208 * v);
            rgb[6 * i + 3 * p + 2] = to_byte(luma + 516 * u);
        }
    }
}

export void hwc_to_chw(uniform float planes[], const uniform uint8 rgb[], const uniform float mean[], const uniform float scale[],
                       uniform int area, uniform int images) {
    for (uniform int image = 0; image < images; image++)
        foreach (pixel = 0 ... area)
            for (uniform int c = 0; c < 3; c++)
                planes[(image * 3 + c) * area + pixel] = ((int)rgb[(image * area + pixel) * 3 + c] - mean[c]) * scale[c];
}

export void complex_product(uniform double out[], const uniform double a[], const uniform double b[], uniform double scale, uniform int n) {
    foreach (i = 0 ... n) {
        double ar = a[2 * i], ai = a[2 * i + 1], br = b[2 * i], bi = b[2 * i + 1];
        out[2 * i] = (ar * br - ai * bi) * scale;
        out[2 * i + 1] = (ar * bi + ai * br) * scale;
    }
}

export void nbody(uniform float pulls[], const uniform float bodies[], uniform float softening, uniform int n) {
    foreach (i = 0 ... n) {
        float x = bodies[4 * i], y = bodies[4 * i + 1], z = bodies[4 * i + 2];
        float px = 0, py = 0, pz = 0;
        for (uniform int j = 0; j < n; j++) {
            float dx = bodies[4 * j] - x, dy = bodies[4 * j + 1] - y, dz = bodies[4 * j + 2] - z;
            float inverse = 1.0f / sqrt(dx * dx + dy * dy + dz * dz + softening);
            float strength = bodies[4 * j + 3] * inverse * inverse * inverse;
            px += dx * strength;
            py += dy * strength;
            pz += dz * strength;
        }
        pulls[3 * i] = px;
        pulls[3 * i + 1] = py;
        pulls[3 * i + 2] = pz;
    }
}

export void hotspot(uniform float next[], const uniform float heat[], const uniform float power[], uniform float rate,
                    uniform float ambient, uniform int w, uniform int h) {
    for (uniform int y = 0; y < h; y++) {
        uniform int row = y * w, north = max(y - 1, 0) * w, south = min(y + 1, h - 1) * w;
        foreach (x = 0 ... w) {
            float own = heat[row + x];
            float west = own, east = own;
            if (x > 0)
                west = heat[row + x - 1];
            if (x < w - 1)
                east = heat[row + x + 1];
            float flow = west + east + heat[north + x] + heat[south + x] - 4 * own;
            next[row + x] = own + rate * (power[row + x] + flow + 0.01f * (ambient - own));
        }
    }
}

export void bitonic_sort(uniform int out[], const uniform int keys[], uniform int runs) {
    for (uniform int run = 0; run < runs; run++) {
        uniform int *uniform s = out + run * 256;
        foreach (t = 0 ... 256)
            s[t] = keys[run * 256 + t];
        for (uniform int size = 2; size <= 256; size *= 2)
            for (uniform int stride = size / 2; stride > 0; stride /= 2) {
                if (stride < programCount) {
                    foreach (t = 0 ... 256) {
                        int a = s[t];
                        int b = shuffle(a, programIndex ^ stride);
                        s[t] = (((t & size) == 0) == ((t & stride) == 0)) ? min(a, b) : max(a, b);
                    }
                } else {
                    for (uniform int start = 0; start < 256; start += 2 * stride)
                        foreach (t = start ... start + stride) {
                            int a = s[t], b = s[t + stride];
                            uniform bool rising = (start & size) == 0;
                            s[t] = rising ? min(a, b) : max(a, b);
                            s[t + stride] = rising ? max(a, b) : min(a, b);
                        }
                }
            }
    }
}

export void nearest_centre(uniform int labels[], const uniform float points[], const uniform float centres[], uniform int n,
                           uniform int features, uniform int k) {
    foreach (i = 0 ... n) {
        int nearest = -1;
        float least = 3e38f;
        for (uniform int c = 0; c < k; c++) {
            float distance = 0;
            for (uniform int f = 0; f < features; f++) {
                float gap = points[f * n + i] - centres[c * features + f];
                distance += gap * gap;
            }
            if (distance < least) {
                least = distance;
                nearest = c;
            }
        }
        labels[i] = nearest;
    }
}

export void warp_softmax(uniform float out[], const uniform float x[], uniform int rows, uniform int cols) {
    for (uniform int row = 0; row < rows; row++) {
        float own = -3e38f, sum = 0;
        foreach (c = 0 ... cols)
            own = max(own, x[row * cols + c]);
        uniform float peak = reduce_max(own);
        foreach (c = 0 ... cols) {
            float e = exp(x[row * cols + c] - peak);
            out[row * cols + c] = e;
            sum += e;
        }
        uniform float total = reduce_add(sum);
        foreach (c = 0 ... cols)
            out[row * cols + c] /= total;
    }
}

export void max_pool(uniform float out[], const uniform float x[], uniform int w, uniform int rows) {
    for (uniform int row = 0; row < rows; row++) {
        const uniform float *uniform upper = x + row * 4 * w;
        const uniform float *uniform lower = upper + 2 * w;
        foreach (col = 0 ... w)
            out[row * w + col] = max(max(upper[2 * col], upper[2 * col + 1]), max(lower[2 * col], lower[2 * col + 1]));
    }
}
