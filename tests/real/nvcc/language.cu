// The C++ that makes nvcc write unusual declarations, initializers and control flow.
#include <cassert>
#include <cstdio>

struct Shape {
    __device__ virtual float area() const = 0;
    __device__ virtual ~Shape() {}
};

struct Circle : Shape {
    float radius;
    __device__ explicit Circle(float r) : radius(r) {}
    __device__ float area() const override {
        return 3.14159f * radius * radius;
    }
};

struct Square : Shape {
    float side;
    __device__ explicit Square(float s) : side(s) {}
    __device__ float area() const override {
        return side * side;
    }
};

__global__ void virtual_calls(float *values) {
    float size = values[threadIdx.x];
    Shape *shape = size < 0 ? static_cast<Shape *>(new Circle(size)) : new Square(size);
    values[threadIdx.x] = shape->area();
    delete shape;
}

__device__ __noinline__ int twice(int x) {
    return 2 * x;
}

__device__ __noinline__ int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__device__ int (*operations[])(int) = {twice, fibonacci, nullptr};

__global__ void function_pointers(int *values, int which) {
    values[threadIdx.x] = operations[which](values[threadIdx.x]);
}

#define CASE(n)                                                                                    \
    case n:                                                                                        \
        values[n] = values[values[n] % (n + 3)];                                                   \
        break;
#define FOUR_CASES(n) CASE(n) CASE(n + 1) CASE(n + 2) CASE(n + 3)

__global__ void switches(int *values, int which) {
    switch (which) { FOUR_CASES(0) FOUR_CASES(4) FOUR_CASES(8) FOUR_CASES(12) }
}

__global__ void prints(const double *values, int count) {
    assert(count > 0 && "needs \"some\" values");
    printf("gr\303\266\303\237e %d:\t%f %s\n", count, values[0], __func__);
}

// A pointer at an odd offset is initialized byte by byte, with masks.
struct __attribute__((packed)) Packed {
    char tag;
    int *pointer;
    int (*function)(int);
};

__device__ int numbers[2][3] = {{1, -2, 3}, {4}};
__device__ Packed packed = {'p', &numbers[1][1], twice};
__device__ const char *words[] = {"one", "two"};
__device__ double limits[] = {-0.0, 1e308, 4.9e-324};
__constant__ float weights[4] = {0.5f, -1.5f, 1e-40f};
__constant__ int *constant_pointer = &numbers[0][2];
__managed__ unsigned long long launches = ~0ULL;

struct alignas(32) Large {
    short fields[40];
};

__device__ __noinline__ Large shifted(Large value, int by) {
    value.fields[by] += 1;
    return value;
}

__global__ void __launch_bounds__(128, 2) variables(const __grid_constant__ Large in, Large *out) {
    extern __shared__ float dynamic[];
    __shared__ int tile[32];
    static int calls;
    unsigned i = threadIdx.x;
    tile[i] = *packed.pointer + *constant_pointer + words[i][0] + calls++;
    dynamic[i] = weights[i] + limits[i];
    __syncthreads();
    launches += dynamic[i ^ 1];
#pragma unroll 1
    for (int k = 0; k < tile[0]; k++)
        out[k] = shifted(in, tile[k]);
}

__global__ void inline_assembly(unsigned *values) {
    unsigned value = values[0];
    asm volatile("{ .reg .pred p; .reg .b32 t<2>; // a comment; with a } in it\n"
                 "again: shfl.sync.down.b32 t0|p, %0, 1 << 2, 0x1f, -1;\n"
                 "@!p mov.u32 t0, %%laneid; /* another */ add.u32 %0, %0, t0;"
                 "setp.lt.u32 p, %0, (3 + 4) * 010; @p bra again; }"
                 : "+r"(value));
    asm("vadd4.u32.u32.u32.sat %0.b3210, %0.b0123, %1.b4444, %0;" : "+r"(value) : "r"(values[1]));
    values[0] = value;
}

#ifdef __CUDACC_RDC__
extern __device__ int defined_elsewhere(int);
extern __device__ int table_elsewhere[];

template <typename T> __global__ void child(T *values) {
    values[0] = defined_elsewhere(table_elsewhere[threadIdx.x]);
}

__global__ void parent(int *values) {
    child<<<1, 32>>>(values);
}
#endif
