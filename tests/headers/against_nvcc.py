#!/usr/bin/env python3
"""Holds the headers that ptxjit gives NVRTC against nvcc. It needs no GPU.

A check is a list of constant expressions. Each becomes a __device__ variable, whose value and
type are read from both compilers' PTX. The kernels' names and parameters must agree too.
"""

import argparse
import itertools
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NAMES = ROOT / "c/cuda/headers/names.txt"
FIXTURE = ROOT / "tests/fixtures/cuda/standard_headers.cu"


def words(text: str) -> list[str]:
    """Splits at white space. A ~ stands for a space within a word."""
    return [word.replace("~", " ") for word in text.split()]


INTEGERS = words(
    "bool char signed~char unsigned~char short unsigned~short int unsigned long unsigned~long "
    "long~long unsigned~long~long wchar_t char16_t char32_t"
)
NUMBERS = [*INTEGERS, "float", "double"]
# A type's code is its place here. 0 is for a call that does not compile.
CODES = ["(refused)", *NUMBERS, "long double", "(another type)"]
PREAMBLE = f"""
template <class T> struct Code {{ enum {{ is = {len(CODES) - 1} }}; }};
template <class T> struct Code<const T> : Code<T> {{}};
template <class T> struct Code<T &> : Code<T> {{}};
template <class A, class B> struct Same {{ enum {{ is = 0 }}; }};
template <class A> struct Same<A, A> {{ enum {{ is = 1 }}; }};
template <class T> __host__ __device__ T make();
struct Empty {{}};
struct Record : Empty {{ char tag; double value; short more[3]; }};
struct Copied {{ __host__ __device__ Copied(const Copied &); }};
enum Plain {{ one = 1 }};
enum class Scoped : short {{}};
""" + "".join(
    f"template <> struct Code<{name}> {{ enum {{ is = {code} }}; }};\n"
    for code, name in enumerate(CODES[1:-1], 1)
)


@dataclass(frozen=True)
class Check:
    headers: str  # Each alone must give all of it. With none, the prelude must.
    values: Sequence[str] = ()
    wide: Sequence[str] = ()  # Values whose type is long for nvcc and long long for NVRTC.
    code: str = ""
    since: int = 0  # The first NVRTC that takes it.


def same(pairs: Iterable[tuple[str, str]]) -> list[str]:
    return [f"(int)Same<{left}, {right}>::is" for left, right in pairs]


def ranges(names: str) -> list[str]:
    return [m for n in words(names) for m in (f"{n}_MIN", f"{n}_MAX", f"U{n}_MAX")]


def integer_types(names: str) -> list[str]:
    forms = itertools.product(("", "std::", "u", "std::u"), words(names))
    return [f"({prefix}int{name}_t)-1" for prefix, name in forms]


LIMITS = ranges("SHRT INT LONG LLONG") + words(
    "CHAR_BIT CHAR_MIN CHAR_MAX SCHAR_MIN SCHAR_MAX UCHAR_MAX"
)
MATHS = words(
    "INFINITY NAN HUGE_VAL HUGE_VALF M_E M_LOG2E M_LOG10E M_LN2 M_LN10 M_PI M_PI_2 M_PI_4 M_1_PI "
    "M_2_PI M_2_SQRTPI M_SQRT2 M_SQRT1_2"
)
PREDEFINED = words(
    "__NVCC__ __CUDACC_RELAXED_CONSTEXPR__ __ORDER_LITTLE_ENDIAN__ __ORDER_BIG_ENDIAN__ "
    "__BYTE_ORDER__ __LITTLE_ENDIAN __BIG_ENDIAN __BYTE_ORDER LITTLE_ENDIAN BIG_ENDIAN BYTE_ORDER "
    "__WORDSIZE __SIZEOF_POINTER__ __cplusplus __extension__~1 (uint)-1 (ushort)-1 (ulong)-1 "
    "__SIZEOF_LONG__ __CHAR_BIT__ sizeof(std::malloc(1)) "
    "(ssize_t)-1 (int32_t)-1 sizeof(long~double) alignof(long~double) sizeof(wchar_t)"
)
STDDEF = words(
    "(std::size_t)-1 (std::ptrdiff_t)-1 sizeof(std::nullptr_t) sizeof(NULL) "
    "offsetof(Record,value) offsetof(Record,more[2])"
)
FLOATS = ["FLT_RADIX", "FLT_EVAL_METHOD"] + [
    f"{kind}_{name}"
    for kind in ("FLT", "DBL")
    for name in words("MANT_DIG DIG MIN_EXP MAX_EXP MIN_10_EXP MAX_10_EXP MAX MIN TRUE_MIN EPSILON")
]
NUMERIC_LIMITS = [
    f"std::numeric_limits<{kind}>::{member}"
    for kind in [*NUMBERS, "const float", "const volatile short"]
    for member in words(
        "is_specialized is_integer is_signed is_exact is_iec559 has_infinity has_quiet_NaN radix "
        "digits digits10 min_exponent max_exponent "
        "max() min() lowest() epsilon() denorm_min() infinity() quiet_NaN()"
    )
]
SAMPLES = words(
    "bool char unsigned~char wchar_t int const~unsigned volatile~long float const~double "
    "long~double void const~void int* const~int* int*const int*volatile int*const~volatile int& "
    "const~int& int&& int[2] const~int[2] int(&)[2] int(int) int(&)(int) int~Record::* "
    "decltype(nullptr) Empty Record const~Record Copied Plain Scoped float4"
)
RELATED = words("int const~int double void int* void* int& Empty Record Empty* Record* Scoped")
TRAITS = [
    f"std::is_{trait}_v<{kind}>"
    for trait in words(
        "const reference pointer void integral floating_point arithmetic signed unsigned enum "
        "class empty trivially_copyable trivial standard_layout"
    )
    for kind in SAMPLES
]
TRAITS += [
    f"std::is_{trait}<{left}, {right}>::value"
    for trait in words("same base_of convertible")
    for left, right in itertools.product(RELATED, RELATED)
]
TRAITS += [
    f"(int)Code<std::make_{sign}_t<{kind}>>::is"
    for sign in ("signed", "unsigned")
    for kind in INTEGERS[2:12]
]
TRAITS += words("std::true_type::value std::false_type()() +std::integral_constant<short,3>()")
TRAITS += same(
    [
        ("std::conditional_t<true, int, char>", "int"),
        ("std::conditional_t<false, int, char>", "char"),
        ("std::enable_if_t<true>", "std::void_t<int>"),
        ("decltype(std::declval<int>())", "int &&"),
    ]
)
# A kernel's mangled name spells out its template's arguments, whatever they are.
TRANSFORMS = "template <class...> struct List {};\n" + "".join(
    f"__global__ void {name}(List<{', '.join(f'std::{name}_t<{s}>' for s in SAMPLES)}>) {{}}\n"
    for name in words(
        "remove_const remove_volatile remove_cv remove_reference remove_pointer decay"
    )
)
CHOICES = words("std::min(2,1) std::max(2u,3u) std::min(0.f,-0.f)")
PACKING = """
struct Bits { char a : 3; int b : 30; short c : 2; long long : 0; char d; };
struct __attribute__((packed)) Packed { char a; int b; };
struct __attribute__((aligned(32))) Aligned { char a; };
#pragma pack(push, 2)
struct Pragma { char a; double b; };
#pragma pack(pop)
"""
UNDEFINED = "".join(
    f"#ifdef {name}\n__global__ void has{name}() {{}}\n#endif\n"
    for name in words("__USE_FAST_MATH__ __CUDA_FTZ __CUDA_PREC_DIV __CUDA_PREC_SQRT")
)
CUDA = words("sizeof(dim3) alignof(float4) sizeof(threadIdx) (int)cudaErrorInvalidValue")


def layouts(*kinds: str) -> list[str]:
    questions = ("sizeof", "alignof", "__is_trivially_copyable", "__is_standard_layout")
    return [f"{question}({kind})" for kind in kinds for question in questions]


CHECKS = [
    Check("", LIMITS + MATHS + PREDEFINED + STDDEF + CHOICES + TRAITS[:40] + NUMERIC_LIMITS[:40]),
    Check("climits limits.h", LIMITS),
    Check("cfloat float.h", FLOATS),
    Check("cmath math.h", MATHS),
    Check("", words("sizeof(pow(1.f,2)) sizeof(::pow(1.f,2.f)) sizeof(std::pow(1,2))")),
    Check("cstddef stddef.h", STDDEF),
    Check("cstdlib stdlib.h", words("RAND_MAX EXIT_SUCCESS EXIT_FAILURE sizeof(std::llabs(1))")),
    Check("cstdio stdio.h", ['sizeof(std::printf(""))']),
    Check("cstring string.h", words("sizeof(std::memcpy(0,0,0)) sizeof(std::memset(0,0,0))")),
    Check("stdbool.h", ["true"]),
    Check("stdarg.h", code="__device__ void f(int n, ...) { va_list all; va_start(all, n); }"),
    Check("time.h", ["(clock_t)-1"]),
    Check("new", code="__global__ void placed(int *p) { new (p) int(1); }"),
    Check("initializer_list", layouts("std::initializer_list<char>")),
    Check("cassert assert.h", code="__global__ void k(int *p) { assert(*p); }"),
    Check(
        "cstdint stdint.h cinttypes inttypes.h",
        ranges("INT8 INT16 INT32")
        + words("SIZE_MAX PTRDIFF_MIN PTRDIFF_MAX INT32_C(1) UINT32_C(1)")
        + words("INT8_C(1) UINT8_C(1) INT16_C(1) UINT16_C(1)")
        + integer_types("8 16 32 _least8 _least16 _least32 _fast8 _fast16 _fast32"),
        ranges("INT64 INTPTR INTMAX")
        + words("INT64_C(1) UINT64_C(1)")
        + integer_types("64 _least64 _fast64 ptr max"),
    ),
    Check("limits", NUMERIC_LIMITS),
    Check("type_traits", TRAITS, code=TRANSFORMS + "__global__ void k(std::true_type) {}"),
    Check(
        "utility",
        layouts("std::pair<char, double>", "std::pair<int *, short>")
        + words(
            "offsetof(Two,second) std::make_pair(1,2.f).second "
            "std::pair<int,int>().first std::move(3) std::make_index_sequence<5>::size()"
        ),
        code="using Two = std::pair<char, int>;\n"
        "__global__ void k(Two, std::make_index_sequence<3>) {}",
    ),
    Check(
        "algorithm",
        CHOICES
        + words(
            "std::min({3,1,2}) std::max({0.f,-0.f}) std::clamp(5,1,3) std::clamp(0,1,3)"
        ),
    ),
    Check(
        "array",
        layouts("std::array<char, 3>", "std::array<float4, 2>", "std::array<Copied, 2>")
        + words("a[1] a.size() a.front() a.back() *a.data() a.end()-a.begin()"),
        code="constexpr std::array<short, 3> a = {4, 5, 6};\n"
        "__global__ void k(std::array<float, 3>) {}",
    ),
    Check("cuda_runtime.h cuda_runtime_api.h device_launch_parameters.h", CUDA),
    Check("cuda.h", ["CUDA_VERSION == __CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10"]),
    Check(
        "cub/cub.cuh",
        ["sizeof(cub::WarpLoad<int, 4>::TempStorage)", "(int)cub::BLOCK_SCAN_WARP_SCANS"],
        code="__global__ void k(int *p) { *p = cub::BlockReduce<int, 64>().Sum(*p); }",
        since=1206,
    ),
    Check("", words("sizeof(Bits) sizeof(Packed) sizeof(Pragma) alignof(Aligned)"), code=PACKING),
    Check("", code=UNDEFINED),
    Check("", code="#define NDEBUG\n#include <cassert>\n__global__ void k(int n) { assert(n); }"),
    Check(
        "",
        code="#define NDEBUG\n#include <cassert>\n#undef NDEBUG\n#include <cassert>\n"
        "__global__ void k(int n) { assert(n); }",
    ),
]

# Each would mean something else than under nvcc. The second part is in the error.
REFUSED = [
    ("__device__ double f(float x) { return ::pow(x, one); }", "pow"),
    ("struct A { char c; int i; } __attribute__((packed));", "attribute"),
    ("typedef struct { char c; int i; } __attribute__((packed)) A;", "attribute"),
    ("struct A { float x, y, z; } __align__(16);", "attribute"),
    ("struct [[gnu::packed]] A { char c; int i; };", "attribute"),
    ("struct A { [[no_unique_address]] Empty e; int i; };", "attribute"),
    ("typedef float A __attribute__((vector_size(16)));", "attribute"),
    ('#pragma push_macro("A")', "pragma"),
    ("#define J(a, b) a##b\n#define K(a) J(k, a)\n__global__ void K(__COUNTER__)() {}", "COUNTER"),
    ("__device__ double f(float x) { return fmax(x, 2.0L); }", "needs nvcc"),
    ("int a = std::numeric_limits<Record>::is_specialized;", "need nvcc"),
    ("int a = std::numeric_limits<long double>::digits;", "need nvcc"),
    ("int a = std::is_integral<__int128>::value;", "int128"),
    ("#include <array>\nint a = sizeof(std::array<int, 0>);", "needs nvcc"),
    ("int a = sizeof(std::pair<int &, int>);", "needs nvcc"),
    ("#define NDEBUG\n__device__ void f(int n) { assert(n); }", "after changing NDEBUG"),
    ("#include <cuda/std/cstdint>\nint_fast16_t a;", "int_fast16_t|cuda/std/cstdint"),
    ("#include <cuda/std/tuple>\nstd::tuple<int> a;", "tuple"),
    *((f"#include <{name}>", name) for name in words("vector string tuple complex iostream")),
]

UNARY = words(
    "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh sqrt cbrt exp exp2 expm1 log "
    "log2 log10 log1p logb ilogb erf erfc lgamma tgamma fabs ceil floor trunc round rint nearbyint "
    "lrint lround llrint llround abs"
)
TESTS = words("isnan isinf isfinite signbit")
BINARY = words("atan2 copysign fdim fmax fmin fmod hypot nextafter remainder pow min max")
GLOBAL_ONLY = words("rsqrt rcbrt exp10 sinpi cospi erfinv normcdf j0")
ARGUMENTS = words("float double int unsigned short bool long unsigned~long~long")


def calls() -> list[tuple[str, tuple[str, ...]]]:
    shapes: list[tuple[list[str], list[tuple[str, ...]]]] = [
        (UNARY + TESTS, [(kind,) for kind in NUMBERS]),
        (BINARY, list(itertools.product(ARGUMENTS, repeat=2))),
        (["fma"], list(itertools.product(ARGUMENTS[:3], repeat=3))),
        (words("ldexp scalbn scalbln"), list(itertools.product(ARGUMENTS[:2], ARGUMENTS))),
        (["frexp"], [("float", "int *"), ("double", "int *")]),
        (["modf"], [("float", "float *"), ("double", "double *"), ("int", "double *")]),
        (["remquo"], list(itertools.product(ARGUMENTS[:3], ARGUMENTS[:3], ["int *"]))),
    ]
    return [
        (space + name, arguments)
        for names, lists in shapes
        for space, name, arguments in itertools.product(("::", "std::"), names, lists)
    ] + [(f"::{name}", (kind,)) for name in GLOBAL_ONLY for kind in ARGUMENTS]


def overloads_source() -> str:
    """An array with the code of each call's result."""
    every = calls()
    lines = [PREAMBLE]
    for name in dict.fromkeys(name for name, _ in every):
        probe = name.replace(":", "_")
        lines += [
            f"template <class... A> __host__ __device__ "
            f"Code<decltype({name}(make<A>()...))> call{probe}(int);",
            f"template <class... A> __host__ __device__ Same<int, char> call{probe}(...);",
        ]
    items = (f"decltype(call{n.replace(':', '_')}<{', '.join(a)}>(0))::is" for n, a in every)
    return "\n".join(lines) + "\n__device__ unsigned char results[] = {" + ",\n".join(items) + "};"


def result_under_nvrtc(name: str, arguments: tuple[str, ...], under_nvcc: str) -> str:
    """The known differences, which are in NVRTC's built-in functions."""
    # A real call fails too, and ptxjit then compiles again, in a way that gives double.
    if name == "::pow" and arguments == ("float", "int"):
        return CODES[0]
    if name[2:] in TESTS and arguments[0] in ("float", "double"):
        return "int"
    return under_nvcc


def source_of(check: Check, header: str) -> str:
    lines = [f"#include <{header}>" if header else "", PREAMBLE, check.code]
    for i, value in enumerate([*check.values, *check.wide]):
        lines.append(f"__device__ auto value{i} = {value};")
        lines.append(f"__device__ int type{i} = Code<decltype(value{i})>::is;")
    return "\n".join(lines) + "\n"


def facts_of(check: Check, ptx: str) -> dict[str, str]:
    variables = {}
    for bits, name, text in re.findall(r"\.global .*\.[a-z](\d+) (\w+)(?: = ([^;{]+))?;", ptx):
        number = int(text[2:], 16) if text[:2] in ("0f", "0d") else int(text or "0")
        variables[name] = number % (1 << int(bits))
    facts = {}
    for i, value in enumerate([*check.values, *check.wide]):
        kind = CODES[variables[f"type{i}"]]
        if i >= len(check.values):
            kind = kind.replace("long long", "long")
        facts[value] = f"{kind} {variables[f'value{i}']:#x}"
    for name, parameters in re.findall(r"\.entry (\w+)\(([^)]*)\)", ptx):
        if "EmptyKernel" not in name:  # CUB's host code has this one.
            sizes = re.findall(r"\.align (\d+) \.b8 \w+\[(\d+)\]", parameters)
            facts[f"kernel {name}"] = str(sizes)
    if "assert" in check.code:
        facts["asserts"] = str("__assertfail" in ptx)
    return facts


def results_of(ptx: str) -> list[str]:
    (text,) = re.findall(r"results\[\d+\] = \{([^}]*)\}", ptx)
    found = [CODES[int(code)] for code in text.split(",")]
    return found + [CODES[0]] * (len(calls()) - len(found))  # PTX may leave out the last zeros.


class Refusal(Exception):
    pass


@dataclass
class Compilers:
    ptxjit: str
    nvcc_path: str
    folder: Path

    def run(self, program: list[str], source: str, flags: Sequence[str]) -> tuple[str, str]:
        file = self.folder / "check.cu"
        file.write_text(source)
        done = subprocess.run(
            [*program, str(file), "-o", "-", *flags],
            capture_output=True,
            text=True,
            env={**os.environ, "PTXJIT_CACHE_DIR": str(self.folder / "cache")},
            check=False,
        )
        if done.returncode:
            raise Refusal(done.stderr)
        return done.stdout, done.stderr

    def nvcc(self, source: str) -> str:
        flags = ["-ptx", "-arch=sm_90", "--expt-relaxed-constexpr"]
        return self.run([self.nvcc_path], source, flags)[0]

    def nvrtc(self, root: str, source: str, *flags: str) -> tuple[str, str]:
        """The PTX and the warnings."""
        fixed = ["--target", "90", "--emit", "ptx", "--compiler", "nvrtc", "--nvrtc", root]
        return self.run([self.ptxjit, "compile"], source, [*fixed, *flags])

    def version(self, root: str) -> int:
        source = "__device__ int version = __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__;"
        return int(re.findall(r"version = (\d+);", self.nvrtc(root, source)[0])[0])


def compare_checks(compilers: Compilers, roots: Sequence[str]) -> Iterable[str]:
    versions = {root: compilers.version(root) for root in roots}
    for check in CHECKS:
        headers = check.headers.split() or [""]
        wanted = facts_of(check, compilers.nvcc(source_of(check, headers[0])))
        for root, header in itertools.product(roots, headers):
            where = f"{root}: {header or 'the prelude'}"
            try:
                found = facts_of(check, compilers.nvrtc(root, source_of(check, header))[0])
            except Refusal as refusal:
                if versions[root] >= check.since:
                    yield f"{where}: {refusal}"
                continue
            for fact in wanted | found:
                if found.get(fact) != wanted.get(fact):
                    yield f"{where}: {fact} is {found.get(fact)}, and {wanted.get(fact)} for nvcc"


def compare_overloads(compilers: Compilers, roots: Sequence[str]) -> Iterable[str]:
    source = overloads_source()
    wanted = results_of(compilers.nvcc(source))
    for root in roots:
        found = results_of(compilers.nvrtc(root, source)[0])
        for (name, arguments), ours, theirs in zip(calls(), found, wanted, strict=True):
            if ours != result_under_nvrtc(name, arguments, theirs):
                yield f"{root}: {name}({', '.join(arguments)}) is {ours}, and {theirs} for nvcc"


def check_refusals(compilers: Compilers, roots: Sequence[str]) -> Iterable[str]:
    for root, (source, cause) in itertools.product(roots, REFUSED):
        try:
            compilers.nvrtc(root, PREAMBLE + source + "\n", "--nvrtc-flag=-w")
            yield f"{root}: this compiled: {source}"
        except Refusal as refusal:
            if not re.search(cause, str(refusal)):
                yield f"{root}: the error lacks `{cause}`: {refusal}"


def check_quiet_compiles(compilers: Compilers, roots: Sequence[str]) -> Iterable[str]:
    """Every standard, a user's macros and a source's own names."""
    macros = [f"-D{name}=9" for name in words("A B C D F K N R U V X")]
    ours = "".join(f"#include <{name}>\n" for name in words("algorithm array cfloat cstdint"))
    cases = [(FIXTURE.read_text(), ["--std", year]) for year in words("11 14 17 20")]
    cases += [
        (ours, macros),
        ("typedef long int64_t;\nstatic_assert(sizeof(fmax(1.f, 1)) == 8, \"\");\n", []),
        ("namespace lib { enum { FP_NAN, FP_ZERO }; }\n", []),
    ]
    for root, (source, flags) in itertools.product(roots, cases):
        try:
            log = compilers.nvrtc(root, source + "__global__ void quiet() {}\n", *flags)[1]
        except Refusal as refusal:
            log = str(refusal)
        if re.search("warning|error", log):
            yield f"{root}: {' '.join(flags)}: {log}"


def check_no_trace(compilers: Compilers, roots: Sequence[str]) -> Iterable[str]:
    """NVRTC emits a variable for each constant that it sees. 12.0 has some of its own."""
    for root in roots:
        ptx = compilers.nvrtc(root, "__global__ void k() {}\n")[0]
        for line in re.findall(r".*\.(?:global|func) .*", ptx):
            if "2nv6target" not in line:
                yield f"{root}: the prelude adds to every module: {line}"


def check_coverage() -> Iterable[str]:
    lines = (line.split("#")[0].split() for line in NAMES.read_text().splitlines())
    checked = {header for check in CHECKS for header in check.headers.split()}
    for name in sorted({line[0] for line in lines if line} - checked):
        yield f"<{name}> is in names.txt, but has no check"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ptxjit", required=True, metavar="PATH")
    parser.add_argument("--nvcc", required=True, metavar="PATH")
    parser.add_argument("--nvrtc", required=True, metavar="ROOT", action="append")
    options = parser.parse_args()
    failures = list(check_coverage())
    with tempfile.TemporaryDirectory() as folder:
        compilers = Compilers(options.ptxjit, options.nvcc, Path(folder))
        for step in (
            compare_checks,
            compare_overloads,
            check_refusals,
            check_quiet_compiles,
            check_no_trace,
        ):
            try:
                for failure in step(compilers, options.nvrtc):
                    failures.append(failure)
            except Refusal as refusal:
                failures.append(f"{step.__name__}: {refusal}")
    for failure in failures:
        print(failure, file=sys.stderr)
    print(f"{len(failures)} failures, with {len(options.nvrtc)} NVRTCs")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
