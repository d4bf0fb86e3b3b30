"""Writes PTX with what nvcc does not: aliases, any order, call tables and reused names."""

from __future__ import annotations

from random import Random

PARAMETERS = "(.param .b32 a, .param .b32 b, .param .b32 c)"
REGISTERS = ".reg .f32 %f<4>; .reg .b64 %rd<3>; .reg .b32 %r<3>; .reg .pred %p;"
VARIABLES = (
    ".global .align 4 .f32 counter;",
    ".global .align 4 .f32 cell<3>;",
    ".global .align 4 .f32 __anon_1[2] = {0f40400000, 0f40800000};",
    ".global .align 1 .b8 $str[4] = {104, 105, 10, 0};",
    ".const .align 4 .f32 __cudart_first[2] = {0f40A00000, 0f40C00000};",
    ".const .align 8 .f32 __cudart_second[2] = {0f40E00000, 0f41000000};",
    ".shared .align 4 .f32 small[8];",
    ".shared .align 16 .f32 large[100];",
    ".extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 a);",
)


class PtxWriter:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.functions = [f"f{i}" for i in range(random.randint(1, 4))]
        self.kernels = [f"k{i}" for i in range(random.randint(2, 6))]
        self.announced = [name for name in self.kernels if random.random() < 0.3]
        self.aliases = {"other_name": self.pick(*self.functions)} if random.random() < 0.3 else {}
        self.table = [self.callee() for _ in range(2)] if random.random() < 0.3 else []
        self.has_user_constant = random.random() < 0.3
        # Hiding such a name keeps a module whole, so only some modules do.
        self.hidden_code = random.choice([[], [], [], [], [], [], self.functions, self.kernels])
        self.labels = 0
        self.features = [self.arithmetic, self.direct_call, self.direct_call] + [
            feature
            for feature in (
                self.constant_memory,
                self.global_memory,
                self.private_table,
                self.shared_memory,
                self.static_local,
                self.printing,
                self.hidden_name,
                self.pointer_call,
                self.taken_address,
            )
            if random.random() < 0.45
        ]

    def pick(self, *choices: str) -> str:
        return self.random.choice(choices)

    def callee(self) -> str:
        return self.pick(*self.functions, *self.aliases)

    def label(self) -> str:
        self.labels += 1
        return f"$L__BB{self.labels}_1"

    def call(self, callee: str, suffix: str = "") -> str:
        values = (self.pick("%f0", "0f3DCCCCCD", "0f41200000") for _ in range(3))
        stores = " ".join(f"st.param.f32 [p{i}], {value};" for i, value in enumerate(values))
        return (
            f"{{ .param .b32 p0, p1, p2, back; {stores}\n"
            f"call (back), {callee}, (p0, p1, p2){suffix}; ld.param.f32 %f0, [back]; }}"
        )

    def add_from(self, space: str, address: str) -> str:
        return f"ld.{space}.f32 %f1, [{address}];\nadd.f32 %f0, %f0, %f1;"

    def arithmetic(self) -> str:
        loop, pragma = self.label(), self.pick("", '.pragma "nounroll";')
        return self.pick(
            "div.rn.f32 %f0, 0f40400000, %f0;",
            "cvt.rzi.u64.f32 %rd1, %f0; div.u64 %rd1, 99, %rd1; cvt.rn.f32.u64 %f0, %rd1;",
            f"mov.u32 %r0, %tid.x;\n{loop}: {pragma} mul.f32 %f0, %f0, %f0; add.s32 %r0, %r0, 1;\n"
            f"setp.lt.s32 %p, %r0, 99; @%p bra {loop};",
        )

    def direct_call(self) -> str:
        return self.call(self.callee())

    def constant_memory(self) -> str:
        user = ("gain",) if self.has_user_constant else ()
        return self.add_from("const", self.pick("__cudart_first", "__cudart_second+4", *user))

    def global_memory(self) -> str:
        return self.add_from("global", self.pick("counter", "cell0", "cell01"))

    def private_table(self) -> str:
        return "mov.u64 %rd1, __anon_1;\n" + self.add_from("global", "%rd1+4")

    def shared_memory(self) -> str:
        array = self.pick("small", "large")
        return f"st.shared.f32 [{array}], %f0; bar.sync 0;\n" + self.add_from("shared", f"{array}+4")

    def static_local(self) -> str:
        return "{ .global .f32 kept; " + self.add_from("global", "kept") + " }"

    def printing(self) -> str:
        return (
            "cvta.global.u64 %rd1, $str;\n{ .param .b64 f, v; .param .b32 s;\n"
            "st.param.b64 [f], %rd1; st.param.b64 [v], 0; call (s), vprintf, (f, v); }"
        )

    def hidden_name(self) -> str:
        variables = ("counter", "cell1", "small", "table", "__cudart_first")
        name = self.pick(*variables, "%f2", *self.hidden_code)
        return self.pick(
            f"{{ .reg .f32 {name}; add.f32 {name}, %f0, %f0; mul.f32 %f0, %f0, {name}; }}",
            f"{{ .reg .f32 {name}; }}",
            f"{{ {name}: add.f32 %f0, %f0, %f0; }}",
        )

    def pointer_call(self) -> str:
        label, callee = self.label(), self.callee()
        load = "cvt.rzi.u64.f32 %rd1, %f0;\n"
        if self.table and self.random.random() < 0.5:
            return "ld.global.u64 %rd1, [table+8];\n" + self.call("%rd1", ", table")
        declaration = self.pick(
            f".calltargets {callee};",
            ".callprototype (.param .b32 _) _ (.param .b32 _, .param .b32 _, .param .b32 _);",
        )
        return f"{load}{label}: {declaration}\n" + self.call("%rd1", f", {label}")

    def taken_address(self) -> str:
        return f"mov.u64 %rd1, {self.callee()}; cvt.rn.f32.u64 %f1, %rd1; add.f32 %f0, %f0, %f1;"

    def body(self, fewest: int) -> str:
        count = self.random.randint(fewest, fewest + 1)
        return "\n".join(self.random.choice(self.features)() for _ in range(count))

    def namesake(self, body: str, *names: str) -> str | None:
        """Now and then, a name from the module for a parameter that the body does not use."""
        name = self.pick("small", *names, *self.hidden_code)
        return name if name not in body and self.random.random() < 0.1 else None

    def function(self, name: str) -> str:
        body = self.body(0)
        namesake = self.namesake(body, "counter", "cell2", "table", "__anon_1")
        parameters = PARAMETERS.replace("c)", f"{namesake or 'c'})")
        third = "mov.f32 %f2, %f1;" if namesake else "ld.param.f32 %f2, [c];"
        return (
            f".func (.param .b32 result) {name}{parameters}\n{{\n{REGISTERS}\n"
            f"ld.param.f32 %f0, [a]; ld.param.f32 %f1, [b]; {third}\n"
            f"mul.f32 %f0, %f0, %f1; sub.f32 %f0, %f0, %f2;\n{body}\n"
            "st.param.f32 [result], %f0;\nret;\n}"
        )

    def kernel(self, name: str) -> str:
        body = self.body(1)
        namesake = self.namesake(body) if self.hidden_code and name not in self.announced else None
        unused = f", .param .u32 {namesake}" if namesake else ""
        return (
            f".visible .entry {name}(.param .u64 out{unused})\n{{\n{REGISTERS}\n"
            f"ld.param.u64 %rd0, [out]; ld.f32 %f0, [%rd0];\n{body}\n"
            "st.f32 [%rd0], %f0;\nret;\n}"
        )

    def shuffled(self, items: list[str]) -> list[str]:
        return self.random.sample(items, len(items))

    def module(self) -> str:
        declarations = [*VARIABLES]
        declarations += [".const .f32 gain = 0f40000000;"] if self.has_user_constant else []
        declarations += (
            f".func (.param .b32 result) {name}{PARAMETERS};"
            for name in (*self.functions, *self.aliases)
        )
        declarations += (f".visible .entry {name}(.param .u64 out);" for name in self.announced)
        tables = [f".global .u64 table[2] = {{{', '.join(self.table)}}};"] if self.table else []
        code = [*map(self.function, self.functions), *map(self.kernel, self.kernels)]
        aliases = [f".alias {alias}, {function};" for alias, function in self.aliases.items()]
        header = [".version 8.0", ".target sm_80", ".address_size 64"]
        parts = header + self.shuffled(declarations) + tables + self.shuffled(code) + aliases
        return "\n".join(parts) + "\n"
