// Variables that have C++ names.
namespace cfg {
__constant__ int gain = 3;
}
namespace left {
__device__ int count = 1;
}
namespace right {
__device__ int count = 2;
}

extern "C" __global__ void read_gain(int *out) {
    *out = cfg::gain * (left::count + right::count);
}
