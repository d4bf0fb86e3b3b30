// Each inclusion reads NDEBUG anew. Under nvcc so do libcu++'s headers, which skip <cassert> here,
// so an assert is refused if NDEBUG has changed since.
#ifndef __PTXJIT_NDEBUG_IS
template <bool _Same> struct __ptxjit_ndebug {
    static_assert(_Same, "include <cassert> after changing NDEBUG");
};
#define __PTXJIT_SIZE(...) sizeof(#__VA_ARGS__)
#define __PTXJIT_IS_SET(__name) (__PTXJIT_SIZE(__name) != sizeof(#__name))
#define __PTXJIT_NDEBUG_IS(__set) (void)sizeof(::__ptxjit_ndebug<__PTXJIT_IS_SET(NDEBUG) == __set>)
#endif
#undef assert
// clang-format off
#ifdef NDEBUG
#define assert(...) (__PTXJIT_NDEBUG_IS(true))
#else
#define assert(...) (static_cast<bool>(__VA_ARGS__) ? __PTXJIT_NDEBUG_IS(false) \
    : __assertfail(#__VA_ARGS__, __FILE__, __LINE__, __PRETTY_FUNCTION__, 1))
#endif
