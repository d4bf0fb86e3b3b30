// A launch from the device, which works only once it is linked with libcudadevrt.a.
__global__ void child(int *out) {
    out[threadIdx.x] = 7;
}

extern "C" __global__ void parent(int *out) {
    child<<<1, 2>>>(out);
}
