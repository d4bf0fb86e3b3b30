#ifndef __PTXJIT_TYPE_TRAITS_H
#define __PTXJIT_TYPE_TRAITS_H
// clang-format off
namespace std {
template <class _T, _T _V> struct integral_constant {
    static constexpr _T value = _V;
    typedef _T value_type; typedef integral_constant type;
    __PTXJIT_FN operator _T() const noexcept { return _V; }
    __PTXJIT_FN _T operator()() const noexcept { return _V; }
};
template <bool _V> using bool_constant = integral_constant<bool, _V>;
typedef bool_constant<true> true_type; typedef bool_constant<false> false_type;
template <class...> using void_t = void;
template <class _T> struct __is { typedef _T type; };
template <bool, class = void> struct enable_if {};
template <class _T> struct enable_if<true, _T> : __is<_T> {};
template <bool _V, class _T = void> using enable_if_t = typename enable_if<_V, _T>::type;
template <bool, class _T, class> struct conditional : __is<_T> {};
template <class _T, class _U> struct conditional<false, _T, _U> : __is<_U> {};
template <bool _V, class _T, class _U> using conditional_t = typename conditional<_V, _T, _U>::type;

#define __PTXJIT_TYPE(_N, ...) template <class _T> struct _N : __is<__VA_ARGS__> {}; \
    template <class _T> using _N##_t = typename _N<_T>::type;
#define __PTXJIT_STRIP(_N, _P) template <class _T> struct _N<_P> : __is<_T> {};
__PTXJIT_TYPE(remove_const, _T) __PTXJIT_STRIP(remove_const, const _T)
__PTXJIT_TYPE(remove_volatile, _T) __PTXJIT_STRIP(remove_volatile, volatile _T)
__PTXJIT_TYPE(remove_cv, remove_const_t<remove_volatile_t<_T>>) __PTXJIT_TYPE(remove_reference, _T)
__PTXJIT_STRIP(remove_reference, _T &) __PTXJIT_STRIP(remove_reference, _T &&)
__PTXJIT_TYPE(remove_pointer, _T) __PTXJIT_STRIP(remove_pointer, _T *)
__PTXJIT_STRIP(remove_pointer, _T *const) __PTXJIT_STRIP(remove_pointer, _T *volatile)
__PTXJIT_STRIP(remove_pointer, _T *const volatile)
__PTXJIT_TYPE(make_signed, typename __ptxjit::__kinds<_T>::__s)
__PTXJIT_TYPE(make_unsigned, typename __ptxjit::__kinds<_T>::__u)
// A parameter's type decays.
template <class> struct __parameter;
__PTXJIT_STRIP(__parameter, void(_T))
template <class _T, class = void> struct __decay : remove_cv<_T> {};
template <class _T> struct __decay<_T, void_t<void(_T)>> : __parameter<void(_T)> {};
__PTXJIT_TYPE(decay, typename __decay<remove_reference_t<_T>>::type)
template <class _T> __host__ __device__ _T &&declval() noexcept;

#if __cplusplus >= 201402L
#define __PTXJIT_V(_N) template <class... _T> constexpr bool _N##_v = _N<_T...>::value;
#else
#define __PTXJIT_V(_N)
#endif
// The bases depend on _T, or NVRTC would emit their `value` into every module.
template <class _T, class> struct is_same : conditional_t<true, false_type, _T> {};
template <class _T> struct is_same<_T, _T> : conditional_t<true, true_type, _T> {};
template <class _T, class _U> struct is_base_of : bool_constant<__is_base_of(_T, _U)> {};
template <class _T, class _U> struct is_convertible : bool_constant<__is_convertible_to(_T, _U)> {};
__PTXJIT_V(is_same) __PTXJIT_V(is_base_of) __PTXJIT_V(is_convertible)
template <class _T, int _K, int _V = __ptxjit::__kinds<remove_cv_t<_T>>::__v> struct __of_kind {
    static_assert(!(_V & __ptxjit::_Int128), "traits of __int128 need nvcc");
    enum { __v = (_K & _V) != 0 };
};
#define __PTXJIT_IS(_N, ...) \
    template <class _T> struct is_##_N : bool_constant<(__VA_ARGS__)> {}; __PTXJIT_V(is_##_N)
#define __PTXJIT_HAS(_N) __PTXJIT_IS(_N, !is_same<_T, remove_##_N##_t<_T>>::value)
__PTXJIT_HAS(const) __PTXJIT_HAS(reference) __PTXJIT_HAS(pointer)
__PTXJIT_IS(void, is_same<remove_cv_t<_T>, void>::value)
__PTXJIT_IS(integral, __of_kind<_T, __ptxjit::_Int>::__v)
__PTXJIT_IS(floating_point, __of_kind<_T, ~(__ptxjit::_Int | __ptxjit::_Other)>::__v)
__PTXJIT_IS(arithmetic, is_integral<_T>::value || is_floating_point<_T>::value)
template <class _T> using __number = conditional_t<is_arithmetic<_T>::value, _T, bool>;
__PTXJIT_IS(signed, __number<_T>(-1) < __number<_T>(1))
__PTXJIT_IS(unsigned, is_arithmetic<_T>::value && !is_signed<_T>::value)
__PTXJIT_IS(enum, __is_enum(_T)) __PTXJIT_IS(class, __is_class(_T))
__PTXJIT_IS(empty, __is_empty(_T)) __PTXJIT_IS(trivially_copyable, __is_trivially_copyable(_T))
__PTXJIT_IS(trivial, __is_trivial(_T)) __PTXJIT_IS(standard_layout, __is_standard_layout(_T))
}
#endif
