// Kernels that show whether the ptxas options stored in a fatbin took effect.

// Reverses 64 floats. Volatile keeps every load before every store, so all are live at once.
extern "C" __global__ void hungry(float *p) {
    volatile float *ordered = p;
    float values[64];
#pragma unroll
    for (int i = 0; i < 64; i++) {
        values[i] = ordered[i];
    }
#pragma unroll
    for (int i = 0; i < 64; i++) {
        ordered[i] = values[63 - i];
    }
}

// Rounds once if fused, and twice if not.
extern "C" __global__ void mul_add(float *p) {
    p[0] = p[0] * p[1] + p[2];
}
