//! Variables, functions and their types.

use std::sync::Arc;

use super::{Operand, Span, Statement};

/// One declared variable.
#[derive(Debug)]
pub struct VariableDecl {
    /// The name. For a range like `%r<5>` it is the stem.
    pub name: String,
    /// Where it lives.
    pub state_space: Option<StateSpace>,
    /// Who else sees it.
    pub linkage: Option<LinkingDirective>,
    /// The type of one element.
    pub ty: Type,
    /// Its `.align`.
    pub alignment: Option<u32>,
    /// The 5 of `%r<5>`. Without a range it is the 4 of `.v4`, and [`Details`] follow.
    pub vector: Option<u32>,
    /// The length of an array, or 0 if it is left empty. For several dimensions it is their
    /// product, and [`Details`] follow.
    pub array: Option<u32>,
    /// The initial value. Braces give an [`Operand::Vector`].
    pub init: Option<Operand>,
    /// Where the name is.
    pub span: Span,
}

/// A kernel or a device function.
#[derive(Debug)]
pub struct Function {
    /// Who else sees it. It is `Some(Extern)` if the text does not say.
    pub link_directive: Option<LinkingDirective>,
    /// Whether it is a kernel.
    pub entry: bool,
    /// Its name.
    pub name: String,
    /// Its parameters.
    pub parameters: Vec<Parameter>,
    /// Its results.
    pub return_params: Vec<Parameter>,
    /// Its statements. Before them come directives for what the other fields cannot say: any
    /// [`Details`] of the function and its parameters, then the likes of `.noreturn`.
    pub body: Vec<Statement>,
}

/// A parameter or a result.
#[derive(Debug)]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// The type of one element.
    pub ty: Type,
    /// As [`VariableDecl::array`].
    pub array: Option<u32>,
    /// Whether it has `.ptr`.
    pub ptr: bool,
    /// The space that it points into. Its own `.param` or `.reg` is left out.
    pub state_space: Option<StateSpace>,
    /// The last `.align`, which after `.ptr` is that of the memory pointed to.
    pub alignment: Option<u32>,
}

/// *Added.* The full form of a declaration that its struct cannot hold, such as one with `.v4`,
/// `.attribute(.managed)` or several dimensions.
///
/// It comes right after a variable, and at the start of the body for a function or a parameter.
#[derive(Debug)]
#[non_exhaustive]
pub struct Details {
    /// The variable, parameter or function that is meant.
    pub name: String,
    /// All its qualifiers as text: `.global`, `.align 16`, `.v4`, `.f32`.
    /// The names of one statement share the list.
    pub qualifiers: Arc<[String]>,
    /// The 5 of `%r<5>`.
    pub range: Option<u64>,
    /// Each dimension, with 0 for one left empty.
    pub dimensions: Vec<u64>,
    /// A parameter's initial value. A variable's is in [`VariableDecl::init`].
    pub init: Option<Operand>,
}

/// A kind of storage.
#[derive(Debug)]
pub enum StateSpace {
    /// `.reg`
    Reg,
    /// `.sreg`
    SReg,
    /// `.const`
    Const,
    /// `.global`
    Global,
    /// `.local`
    Local,
    /// `.param`
    Param,
    /// `.shared`
    Shared,
    /// `.tex`
    Tex,
}

/// How a name is seen from other modules.
#[derive(Debug)]
pub enum LinkingDirective {
    /// `.extern`
    Extern,
    /// `.visible`
    Visible,
    /// `.weak`
    Weak,
    /// `.common`
    Common,
}

/// The type of a variable, or of an instruction's operands.
#[derive(Debug)]
#[non_exhaustive]
pub enum Type {
    /// `.b8`
    B8,
    /// `.b16`
    B16,
    /// `.b32`
    B32,
    /// `.b64`
    B64,
    /// `.s8`
    S8,
    /// `.s16`
    S16,
    /// `.s32`
    S32,
    /// `.s64`
    S64,
    /// `.u8`
    U8,
    /// `.u16`
    U16,
    /// `.u32`. Also `.texref`, `.samplerref` and `.surfref`, as in the original.
    U32,
    /// `.u64`
    U64,
    /// `.f16`
    F16,
    /// `.f16x2`
    F16x2,
    /// `.f32`
    F32,
    /// `.f64`
    F64,
    /// `.tf32`
    Tf32,
    /// `.bf16`
    Bf16,
    /// `.pred`
    Pred,
    /// `.b128`
    B128,
    /// *Added.* `.bf16x2`
    Bf16x2,
    /// *Added.* `.f32x2`
    F32x2,
    /// *Added.* `.s16x2`
    S16x2,
    /// *Added.* `.u16x2`
    U16x2,
    /// *Added.* Any other type in a declaration, whose [`Details`] name it.
    Other,
}
