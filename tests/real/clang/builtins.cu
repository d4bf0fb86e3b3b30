// For clang without the CUDA headers, which a clang older than the toolkit cannot read.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __noinline__ __attribute__((noinline))

typedef float Float4 __attribute__((ext_vector_type(4)));
typedef _Float16 Half2 __attribute__((ext_vector_type(2)));

extern "C" __device__ int vprintf(const char *, void *);

__device__ static int thread() {
    return __nvvm_read_ptx_sreg_tid_x();
}

struct Shape {
    __device__ virtual float area(float size) const {
        return size * size;
    }
};

struct Circle : Shape {
    __device__ float area(float size) const override {
        return 3.14159f * size * size;
    }
};

__global__ void virtual_calls(float *values) {
    Shape square;
    Circle circle;
    const Shape *shape = values[0] < 0 ? &circle : &square;
    values[thread()] = shape->area(values[1]);
}

__device__ __noinline__ int twice(int x) {
    return 2 * x;
}

__device__ __noinline__ int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

struct Record {
    int *pointer;
    double weight;
};

__device__ int (*operations[])(int) = {twice, fibonacci};
__device__ int numbers[2][3] = {{1, -2, 3}, {4}};
__device__ Record record = {&numbers[1][1], -0.25};
__constant__ float scale = 1e-40f;

template <typename T> __device__ __noinline__ T sum(T a, T b) {
    return a + b;
}

__global__ void __attribute__((launch_bounds(128, 2))) variables(Record in, Float4 *out) {
    extern __shared__ float dynamic[];
    __shared__ int tile[32];
    tile[thread()] = operations[*in.pointer](*record.pointer);
    dynamic[thread()] = scale * in.weight;
    __syncthreads();
    out[0] = sum(out[1], Float4{dynamic[1], 1, -2, static_cast<float>(tile[2])});
    vprintf("größe %d\n", tile);
}

__global__ void arithmetic(Half2 *pairs, unsigned __int128 *wide, int *values) {
    pairs[0] = sum(pairs[1], pairs[2] * Half2{1, -2});
    wide[0] = sum(wide[1], wide[2] >> values[0]);
    switch (values[1]) {
    case 0:
        __nvvm_atom_add_gen_i(values, -1);
        break;
    case 1:
        values[2] = __nvvm_shfl_sync_down_i32(-1, values[3], 1, 31);
        break;
    case 2:
        asm volatile("{ .reg .b32 t; mov.u32 t, %%laneid; add.u32 %0, t, 1; }" : "=r"(values[4]));
        break;
    default:
        __builtin_trap();
    }
}
