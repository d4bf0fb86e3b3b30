"""Writes CUDA C++ modules whose kernels share things in as many ways as a seed leads to."""

from __future__ import annotations

from random import Random

PRELUDE = """#include <cassert>
#include <cstdio>
struct Shape { __device__ virtual float area(float x) const = 0; };
struct Square : Shape { __device__ float area(float x) const override { return x * x - 1.0f; } };
struct Disc : Shape {
    __device__ __noinline__ float area(float x) const override { return x * x * 3.14f; }
};
typedef float (*Function)(float, float, float);
template <int N> __device__ __forceinline__ float scaled(float x) { return x * N + 0.25f; }
extern __shared__ float dynamic[];
"""


class CudaWriter:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.functions: list[str] = []
        self.has_table = False
        # Each module leaves some features out, or nearly all its kernels would be one unit.
        self.features = [self.arithmetic, self.direct_call, self.direct_call] + [
            feature
            for feature in (
                self.constant_memory,
                self.global_memory,
                self.shared_memory,
                self.static_local,
                self.printing,
                self.maths,
                self.local_array,
                self.heap,
                self.virtual_call,
                self.pointer_call,
                self.taken_address,
            )
            if random.random() < 0.45
        ]

    def pick(self, *choices: str) -> str:
        return self.random.choice(choices)

    def arguments(self) -> str:
        """Constants among them are what ptxas may fold into the callee."""
        return ", ".join(self.pick("x", "x + 1", "0.1f", "10.0f") for _ in range(3))

    def arithmetic(self) -> str:
        return self.pick(
            f"x = scaled<{self.random.randrange(2, 6)}>(x);",
            "x = x / (x + 3);",
            "x += (long long)x / ((long long)x + 7);",
            "for (int i = 0; i < x; i++) x -= 1.5f;",
        )

    def direct_call(self) -> str:
        return f"x = {self.pick(*self.functions)}({self.arguments()});" if self.functions else ""

    def constant_memory(self) -> str:
        return self.pick("x *= gains[(int)x & 3];", "x += offset;")

    def global_memory(self) -> str:
        return self.pick("x += ++first;", "x += second;", "atomicAdd(&third, x);")

    def shared_memory(self) -> str:
        array = self.pick("small", "large", "dynamic", "own")
        own = f"__shared__ float own[{self.random.randrange(8, 99)}];" if array == "own" else ""
        return f"{{ {own} {array}[threadIdx.x] = x; __syncthreads(); x += {array}[1]; }}"

    def static_local(self) -> str:
        return self.pick(
            "{ static int calls; x += ++calls; }",
            "{ static const float steps[3] = {1, 5, 9}; x += steps[(int)x % 3]; }",
        )

    def printing(self) -> str:
        return self.pick(
            'printf("%f\\n", x);', 'printf("%s %d\\n", "text", (int)x);', "assert(x != 5);"
        )

    def maths(self) -> str:
        return f"x = {self.pick('sinf', 'sin', 'cos', 'tan', 'lgamma')}((double)x);"

    def local_array(self) -> str:
        return "{ float a[9] = {1, 2, 3}; a[(int)x & 7] = x; x = a[threadIdx.x & 7]; }"

    def heap(self) -> str:
        return "{ volatile float *p = (float *)malloc(8); *p = x; x = p[1]; free((void *)p); }"

    def virtual_call(self) -> str:
        return self.pick(
            "{ Square a; Disc b; x = (x > 1 ? (Shape *)&a : (Shape *)&b)->area(x); }",
            "x = shape->area(x);",
            "x = Disc().area(x);",
        )

    def pointer_call(self) -> str:
        pointer = self.pick("table[(int)x & 1]" if self.has_table else "hook", "((Function)(size_t)x)")
        return f"x = {pointer}({self.arguments()});"

    def taken_address(self) -> str:
        if not self.functions:
            return ""
        function = self.pick(*self.functions)
        return self.pick(f"hook = {function};", f"x += (size_t)&{function};")

    def body(self, most: int) -> str:
        count = self.random.randint(1, most)
        return "\n    ".join(self.random.choice(self.features)() for _ in range(count))

    def function(self, name: str) -> str:
        inlining = self.pick("__noinline__", "__noinline__", "__noinline__", "")
        recursion = f"if (x > 99) x = {name}(a, x, c) * b;" if self.random.random() < 0.1 else ""
        body = self.body(2) if self.random.random() < 0.6 else ""
        self.functions.append(name)
        return (
            f"__device__ {inlining} float {name}(float a, float b, float c) {{\n"
            f"    float x = a * b - c;\n    {body}\n    {recursion}\n    return x;\n}}"
        )

    def kernel(self, name: str) -> str:
        bounds = self.pick("", "", "", "__launch_bounds__(1024)", "__launch_bounds__(256, 8)")
        return (
            f'extern "C" __global__ void {bounds} {name}(float *out) {{\n'
            f"    float x = out[threadIdx.x];\n    {self.body(2)}\n    out[threadIdx.x] = x;\n}}"
        )

    def module(self) -> str:
        parts = [
            PRELUDE,
            "__constant__ float gains[4] = {1, 2, 3, 4}, offset;",
            "__device__ float first, second = 2, third;",
            "__shared__ float small[40], large[300];",
            "__device__ Function hook;",
            "__device__ Shape *shape;",
        ]
        parts += (self.function(f"f{i}") for i in range(self.random.randint(1, 5)))
        self.has_table = self.random.random() < 0.4
        if self.has_table:
            entries = ", ".join(self.pick(*self.functions) for _ in range(2))
            parts.append(f"__device__ Function table[2] = {{{entries}}};")
        parts += (self.kernel(f"k{i}") for i in range(self.random.randint(2, 6)))
        return "\n".join(parts) + "\n"
