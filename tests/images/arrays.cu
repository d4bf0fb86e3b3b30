// Kernels for the tests of arrays. In the first two, a block is a row, and the grid is y by z.

__device__ unsigned element_index() {
    return (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
}

template <typename T>
__device__ void read_as(cudaTextureObject_t texture, int dimensions, void *out) {
    float x = threadIdx.x + 0.5f, y = blockIdx.x + 0.5f, z = blockIdx.y + 0.5f;
    static_cast<T *>(out)[element_index()] = dimensions == 1   ? tex1D<T>(texture, x)
                                             : dimensions == 2 ? tex2D<T>(texture, x, y)
                                                               : tex3D<T>(texture, x, y, z);
}

// Writes four words for each element. `type` is 'u', 's' or 'f'.
extern "C" __global__ void read_texture(cudaTextureObject_t texture, int dimensions, int type,
                                        void *out) {
    if (type == 'u') {
        read_as<uint4>(texture, dimensions, out);
    } else if (type == 's') {
        read_as<int4>(texture, dimensions, out);
    } else {
        read_as<float4>(texture, dimensions, out);
    }
}

template <typename T>
__device__ void write_as(cudaSurfaceObject_t surface, int dimensions, const void *in) {
    T element = static_cast<const T *>(in)[element_index()];
    int x = threadIdx.x * sizeof(T);
    if (dimensions == 1) {
        surf1Dwrite(element, surface, x);
    } else if (dimensions == 2) {
        surf2Dwrite(element, surface, x, blockIdx.x);
    } else {
        surf3Dwrite(element, surface, x, blockIdx.x, blockIdx.y);
    }
}

extern "C" __global__ void write_surface(cudaSurfaceObject_t surface, int dimensions,
                                         int element_size, const void *in) {
    switch (element_size) {
    case 1:
        return write_as<unsigned char>(surface, dimensions, in);
    case 2:
        return write_as<unsigned short>(surface, dimensions, in);
    case 4:
        return write_as<unsigned>(surface, dimensions, in);
    case 8:
        return write_as<uint2>(surface, dimensions, in);
    default:
        return write_as<uint4>(surface, dimensions, in);
    }
}

// Reads one point of a 1D texture, after keeping the GPU busy for `delay` cycles.
extern "C" __global__ void sample(cudaTextureObject_t texture, float x, int delay, float *out) {
    long long start = clock64(), now = start;
    while (now - start < delay) {
        now = clock64();
    }
    // Depending on the clock keeps the read from moving ahead of the wait.
    *out = tex1D<float>(texture, now < start ? 0 : x);
}
