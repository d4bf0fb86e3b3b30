// Kernels whose mangled names tests/c/names.c looks up. They share nothing, so each is a unit.

template <typename T, int N> struct Vec { T items[N]; };
template <typename A, typename B> struct Pair {};
enum class Mode {
    Fast,
    Exact
};

template <typename T> __global__ void scale(T *, T, int) {}
template __global__ void scale(float *, float, int);
template __global__ void scale(double *, double, int);
template __global__ void scale(unsigned *, unsigned, int);
template __global__ void scale(unsigned char *, unsigned char, int);
template __global__ void scale(long long *, long long, int);
template __global__ void scale(unsigned long *, unsigned long, int);

template <int N> __global__ void shift(int *) {}
template __global__ void shift<1>(int *);
template __global__ void shift<16>(int *);
template __global__ void shift<-1>(int *);

template <unsigned N, unsigned long long M> __global__ void tile(int *) {}
template __global__ void tile<128, 4>(int *);
template __global__ void tile<256, 4>(int *);

template <bool B> __global__ void flag(int *) {}
template __global__ void flag<true>(int *);
template __global__ void flag<false>(int *);

template <Mode M> __global__ void mode(int *) {}
template __global__ void mode<Mode::Fast>(int *);
template __global__ void mode<Mode::Exact>(int *);

template <char C> __global__ void letter(int *) {}
template __global__ void letter<'a'>(int *);
template __global__ void letter<'b'>(int *);

template <typename T> __global__ void nested(T *) {}
template __global__ void nested(Vec<float, 4> *);
template __global__ void nested(Pair<int, Vec<float, 4>> *);

template <typename T, int N = 4> __global__ void defaulted(T *) {}
template __global__ void defaulted(float *);
template __global__ void defaulted(double *);

template <typename... T> __global__ void pack(T...) {}
template __global__ void pack();
template __global__ void pack(int, float);
template __global__ void pack(const float *);

__global__ void fill() {}
__global__ void fill(float *, int) {}
__global__ void fill(double *, int) {}
__global__ void fill(const float *, float *, unsigned) {}
__global__ void fill(char *__restrict__, size_t) {}
__global__ void fill(void (*)(int)) {}

__global__ void step(int *) {}

namespace ops {
__global__ void step(int *) {}
__global__ void reduce(int *) {}
template <typename T> __global__ void gather(T *) {}
template __global__ void gather(float *);

namespace detail {
__global__ void step(int *) {}
__global__ void deep(int *) {}
} // namespace detail
} // namespace ops

namespace loops {
__global__ void reduce(int *) {}
} // namespace loops

namespace {
__global__ void hidden(int *) {}
} // namespace

static __global__ void local(int *) {}

extern "C" __global__ void copy(int *) {}
template <typename T> __global__ void copy(T *, T *) {}
template __global__ void copy(float *, float *);

// nvcc drops a private kernel that nothing launches.
void launch_private_kernels() {
    hidden<<<1, 1>>>(nullptr);
    local<<<1, 1>>>(nullptr);
}
