// A second translation unit, which gives a shared library a second fatbin with kernels.
extern "C" __global__ void other(unsigned *out) {
    *out = 5;
}
