// What PTXJIT_ARG makes of each type in C++17.
#include <ptxjit.h>

#include <cstdio>
#include <cstring>
#include <limits>

// The library's own headers are not C++, so these stand in for its handles.
struct ptxjit_buffer {};
struct ptxjit_texture {};
struct ptxjit_surface {};

uint64_t ptxjit_buffer_address(const ptxjit_buffer *) {
    return 10;
}
uint64_t ptxjit_texture_raw(const ptxjit_texture *) {
    return 11;
}
uint64_t ptxjit_surface_raw(const ptxjit_surface *) {
    return 12;
}

static int failures;

template <typename T>
static void expect(ptxjit_arg arg, ptxjit_arg_kind kind, T expected, int line) {
    const void *bytes = arg.bytes ? arg.bytes : &arg.bits;
    if (arg.kind != kind || arg.size != sizeof expected ||
        std::memcmp(bytes, &expected, sizeof expected) != 0) {
        std::fprintf(stderr, "line %d: wrong argument in %s\n", line, __PRETTY_FUNCTION__);
        failures++;
    }
}

#define EXPECT_ARG(value, kind, expected)                                                          \
    expect(PTXJIT_ARG(value), PTXJIT_ARG_KIND_##kind, expected, __LINE__)

template <typename... T> static void expect_limits(ptxjit_arg_kind kind) {
    (expect(PTXJIT_ARG(std::numeric_limits<T>::lowest()), kind, std::numeric_limits<T>::lowest(),
            __LINE__),
     ...);
    (expect(PTXJIT_ARG(std::numeric_limits<T>::max()), kind, std::numeric_limits<T>::max(),
            __LINE__),
     ...);
}

template <typename Handle> static void expect_handle(ptxjit_arg_kind kind, uint64_t expected) {
    Handle handle;
    const Handle *const constant = &handle;
    expect(PTXJIT_ARG(&handle), kind, expected, __LINE__);
    expect(PTXJIT_ARG(constant), kind, expected, __LINE__);
}

int main() {
    expect_limits<bool, char, signed char, unsigned char, short, unsigned short, int, unsigned,
                  long, unsigned long, long long, unsigned long long, char16_t>(
        PTXJIT_ARG_KIND_INTEGER);
    expect_limits<float, double>(PTXJIT_ARG_KIND_FLOAT);

    enum class Mode : int16_t {
        Exact = -2
    };
    const int count = 5, &reference = count;
    EXPECT_ARG(Mode::Exact, INTEGER, int16_t{-2});
    EXPECT_ARG(reference, INTEGER, 5);

    float items[3] = {1, 2, 3};
    EXPECT_ARG(items, POINTER, &items[0]);
    EXPECT_ARG(&count, POINTER, &count);
    EXPECT_ARG(nullptr, POINTER, uint64_t{0});

    expect_handle<ptxjit_buffer>(PTXJIT_ARG_KIND_POINTER, 10);
    expect_handle<ptxjit_texture>(PTXJIT_ARG_KIND_INTEGER, 11);
    expect_handle<ptxjit_surface>(PTXJIT_ARG_KIND_INTEGER, 12);

    struct {
        int x, y, z;
    } point = {1, 2, 3};
    expect(PTXJIT_ARG_BYTES(point), PTXJIT_ARG_KIND_BYTES, point, __LINE__);

    // The initializers must be C++ too.
    [[maybe_unused]] ptxjit_launch_config launch = PTXJIT_LAUNCH_CONFIG(1, 32);
    [[maybe_unused]] ptxjit_texture_config texture = PTXJIT_TEXTURE_CONFIG;
    return failures != 0;
}
