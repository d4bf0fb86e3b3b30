//! Instructions.

use either::Either;

use super::{
    FloatRoundingMode, IntegerRoundingMode, MulMode, Operand, PredicateOp, Register, Shape2,
    Shape3, ShfDirection, ShfMode, Span, StateSpace, Type,
};

/// An instruction.
#[derive(Debug)]
pub struct Instruction {
    /// Its guard.
    pub predicate: Option<Predicate>,
    /// What it does.
    pub opcode: Opcode,
    /// Its operands, with destinations first.
    pub operands: Vec<Operand>,
    /// Where its first word is: the `ld` of `ld.global.u32`.
    pub span: Span,
}

/// The `@p` or `@!p` before an instruction.
#[derive(Debug)]
pub struct Predicate {
    /// The `p`.
    pub register: Register,
    /// Whether there is a `!`.
    pub negated: bool,
}

/// `call.uni (result), function, (arguments), prototype;`
#[derive(Debug)]
pub struct CallInst {
    /// `.uni`
    pub is_uniform: bool,
    /// Where the result goes.
    pub return_operand: Option<Operand>,
    /// The function, or the register that holds its address.
    pub function: String,
    /// The arguments.
    pub arguments: Vec<Operand>,
    /// For an indirect call, the label of its prototype or its list of targets.
    pub fproto: Option<String>,
}

/// An instruction's first word, with its modifiers.
#[derive(Debug)]
#[non_exhaustive]
pub enum Opcode {
    /// `add`
    Add {
        /// The type.
        ty: Type,
        /// `.sat`
        saturate: bool,
        /// `.rn`
        rnd: bool,
        /// `.ftz`
        ftz: bool,
    },
    /// `sub`
    Sub {
        /// The type.
        ty: Type,
        /// `.ftz`
        ftz: bool,
    },
    /// `clz`
    Clz(Type),
    /// `not`
    Not(Type),
    /// `vote` without `.sync`. The mode is left out.
    Vote(Type),
    /// `popc`
    PopC(Type),
    /// `exit`
    Exit,
    /// `call`, which holds its own operands.
    Call(CallInst),
    /// `.callprototype`. The signature is left out.
    CallPrototype {},
    /// `abs`
    Abs {
        /// The type.
        ty: Type,
        /// `.ftz`
        ftz: bool,
    },
    /// `ex2.approx`
    Ex2 {
        /// The type.
        ty: Type,
        /// `.ftz`
        ftz: bool,
    },
    /// `rem`
    Rem(Type),
    /// `fma`
    Fma {
        /// The rounding.
        rounding: Option<FloatRoundingMode>,
        /// The type.
        ty: Type,
        /// `.ftz`
        ftz: bool,
    },
    /// `mad`
    Mad {
        /// The part of the product.
        mode: Option<MulMode>,
        /// The rounding.
        rounding: Option<FloatRoundingMode>,
        /// The type.
        ty: Type,
        /// `.ftz`
        ftz: bool,
        /// `.sat`
        sat: bool,
    },
    /// `rcp`
    Rcp {
        /// The type.
        ty: Type,
        /// `.ftz`
        ftz: bool,
        /// `.approx`
        approx: bool,
        /// The rounding.
        rounding: Option<FloatRoundingMode>,
    },
    /// `sqrt`
    Sqrt {
        /// The type.
        ty: Type,
        /// `.ftz`
        ftz: bool,
        /// `.approx`
        approx: bool,
        /// The rounding.
        rounding: Option<FloatRoundingMode>,
    },
    /// `rsqrt`
    RSqrt {
        /// The type.
        ty: Type,
        /// `.ftz`
        ftz: bool,
        /// `.approx`
        approx: bool,
        /// The rounding.
        rounding: Option<FloatRoundingMode>,
    },
    /// `sin`
    Sin {
        /// The type.
        ty: Type,
        /// `.approx`
        approx: bool,
        /// `.ftz`
        ftz: bool,
    },
    /// `cos`
    Cos {
        /// The type.
        ty: Type,
        /// `.approx`
        approx: bool,
        /// `.ftz`
        ftz: bool,
    },
    /// `neg`
    Neg {
        /// The type.
        ty: Type,
        /// `.ftz`
        ftz: bool,
    },
    /// `max`
    Max(Type),
    /// `min`
    Min(Type),
    /// `shfl.sync.bfly`
    Shfl(Type),
    /// `bar` with one constant operand, which is held here.
    Bar {
        /// The number of the barrier.
        thread: u32,
        /// `.sync`
        sync: bool,
    },
    /// `cvt`
    Cvt {
        /// The first type written, which is the *destination's*.
        from: Type,
        /// The second type written, which is the *source's*.
        to: Type,
        /// The rounding.
        rounding: Option<Either<FloatRoundingMode, IntegerRoundingMode>>,
        /// `.sat`
        saturate: bool,
    },
    /// `cvta`
    Cvta {
        /// `.to`
        to: bool,
        /// The space that is not the generic one.
        state_space: StateSpace,
        /// The type of the address.
        size: Type,
    },
    /// `cp.async` with `.cg`, `.commit_group` or `.wait_group`. The modifiers are left out.
    Cp,
    /// `ret`
    Ret,
    /// `mov`
    Mov(Type),
    /// `lg2.approx`
    Lg2 {
        /// The type.
        ty: Type,
        /// `.ftz`
        ftz: bool,
    },
    /// `mul`
    Mul {
        /// The type.
        ty: Type,
        /// The part of the product.
        mode: Option<MulMode>,
        /// The rounding.
        rounding: Option<FloatRoundingMode>,
        /// `.ftz`
        ftz: bool,
        /// `.sat`
        saturate: bool,
    },
    /// `mul24`
    Mul24 {
        /// The type.
        ty: Type,
        /// The part of the product.
        mode: Option<MulMode>,
    },
    /// `div`
    Div {
        /// `.approx`
        approx: bool,
        /// `.full`
        full: bool,
        /// The rounding.
        rounding: Option<FloatRoundingMode>,
        /// The type.
        ty: Type,
        /// `.ftz`
        ftz: bool,
    },
    /// `shl`
    Shl(Type),
    /// `shr`
    Shr(Type),
    /// `shf`
    Shf {
        /// The direction.
        direction: ShfDirection,
        /// The treatment of the count.
        mode: ShfMode,
    },
    /// Parsing never gives this, as in the original.
    SetpLt,
    /// Parsing never gives this, as in the original.
    SetpGt,
    /// Parsing never gives this, as in the original.
    SetpEq,
    /// `ld`. The modifiers before the type are left out.
    Ld(Type),
    /// `ldu`. The modifiers before the type are left out.
    Ldu(Type),
    /// `tex`. The modifiers before the types are left out.
    Tex(Type, Type),
    /// `slct`
    Slct {
        /// `.ftz`
        ftz: bool,
        /// The destination's type.
        dtype: Type,
        /// The type of what is compared.
        stype: Type,
    },
    /// `atom`. The modifiers before the type are left out.
    Atom(Type),
    /// `ldmatrix.sync.aligned`. Any `.trans` is left out.
    LdMatrix {
        /// The shape.
        shape: Shape2,
        /// The type.
        ty: Type,
        /// The 4 of `.x4`.
        xnum: u32,
        /// `.shared`
        shared: bool,
    },
    /// `mma.sync.aligned` with `.row.col`.
    Mma {
        /// The shape.
        shape: Shape3,
        /// The type of matrix A.
        atype: Type,
        /// The type of matrix B.
        btype: Type,
        /// The type of matrix C.
        ctype: Type,
        /// The destination's type.
        dtype: Type,
    },
    /// `st`. The modifiers before the type are left out.
    St(Type),
    /// `and`
    And(Type),
    /// `or`
    Or(Type),
    /// `xor`
    XOr(Type),
    /// `set`
    Set {
        /// The comparison.
        cmp_op: PredicateOp,
        /// `.ftz`
        ftz: bool,
        /// The destination's type.
        dtype: Type,
        /// The type of what is compared.
        stype: Type,
    },
    /// `setp`
    Setp(PredicateOp, Type),
    /// `selp`
    Selp(Type),
    /// `bfe`
    Bfe(Type),
    /// `bra`. Any `.uni` is left out.
    Bra,
    /// `membar`. The level is left out.
    Membar,
    /// `isspacep`
    IsSpaceP(StateSpace),
    /// *Added.* Any other opcode, or one above with modifiers that its variant cannot hold.
    Other {
        /// The first word, such as `tanh`.
        name: String,
        /// The words after it, with their dots.
        modifiers: Vec<String>,
    },
}
