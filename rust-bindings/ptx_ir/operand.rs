//! Operands.

use super::Span;

/// An argument of an instruction or a directive, or an initial value.
#[derive(Debug)]
#[non_exhaustive]
pub enum Operand {
    /// Any name: a register, a variable, a function or a branch target.
    Register(Register),
    /// A name plus or minus a constant.
    RegisterOffset(Register, i64),
    /// A literal, or the value of a constant expression.
    Constant(Constant),
    /// `[...]`, or an element of an array.
    Address(AddressOperand),
    /// `{a, b}`
    Vector(VectorOperand),
    /// Parsing never gives this, as in the original: a target is a [`Register::Identifier`].
    Label(String),
    /// `_`
    PlaceHolder,
    /// *Added.* `!p`
    Not(Register),
    /// *Added.* The two destinations of `d|p`.
    Pair(Box<[Operand; 2]>),
    /// *Added.* `v.x` or `%clusterid.x`. The member keeps its dot.
    Member(Box<Register>, String),
    /// *Added.* `generic(table)+4`, with 0 if there is no offset.
    Generic(String, i64),
    /// *Added.* `(a, b)`, in a call that [`CallInst`](super::CallInst) cannot hold.
    List(Vec<Operand>),
    /// *Added.* `filter_mode = linear`, in the initial value of a sampler.
    Field(String, Box<Operand>),
    /// *Added.* A string with its quotes.
    String(String),
    /// *Added.* Anything else, such as `0xFF(table)`, as text in the standard layout.
    Expression(String),
}

/// A name, and where it is.
#[derive(Debug)]
pub enum Register {
    /// One of the registers in [`SpecialReg`].
    Special(SpecialReg, Span),
    /// Any other name, `%laneid` and `%clock64` among them.
    Identifier(String, Span),
}

/// The predefined registers that have a variant.
#[derive(Debug)]
pub enum SpecialReg {
    /// Parsing never gives this, as in the original: `%SP` is an ordinary name.
    StackPtr,
    /// `%clock`
    Clock,
    /// `%tid`
    ThreadId,
    /// `%tid.x`
    ThreadIdX,
    /// `%tid.y`
    ThreadIdY,
    /// `%tid.z`
    ThreadIdZ,
    /// `%ntid`
    BlockDim,
    /// `%ntid.x`
    BlockDimX,
    /// `%ntid.y`
    BlockDimY,
    /// `%ntid.z`
    BlockDimZ,
    /// `%ctaid`
    BlockIdx,
    /// `%ctaid.x`
    BlockIdxX,
    /// `%ctaid.y`
    BlockIdxY,
    /// `%ctaid.z`
    BlockIdxZ,
    /// `%nctaid`
    GridDim,
    /// `%nctaid.x`
    GridDimX,
    /// `%nctaid.y`
    GridDimY,
    /// `%nctaid.z`
    GridDimZ,
}

/// A number.
#[derive(Debug)]
pub enum Constant {
    /// An integer. One past `i64::MAX` keeps its 64 bits, and so is negative.
    Integer(i64),
    /// A floating-point number. A `0f` literal is widened.
    Float(f64),
}

/// A place in memory.
#[derive(Debug)]
#[non_exhaustive]
pub enum AddressOperand {
    /// `[a]`
    Address(String),
    /// `[a+4]`, `[a+-4]` or `[a-4]`
    AddressOffset(String, i64),
    /// `[256]`
    Immediate(u32),
    /// `a[3]`
    ArrayIndex(String, usize),
    /// `[texture, {x, y}]`
    List(String, Vec<Operand>),
    /// *Added.* Anything else in brackets.
    Other(Vec<Operand>),
}

/// Operands in braces.
#[derive(Debug)]
pub struct VectorOperand {
    /// The operands, in order.
    pub elements: Vec<Operand>,
}
