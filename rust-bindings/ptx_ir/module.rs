//! A module and its statements.

use std::path::Path;

use codespan_reporting::diagnostic::Diagnostic;

use super::convert::{self, Refusal};
use super::{Details, Function, Instruction, Operand, VariableDecl};
use crate::ptx::Tree;

/// A whole PTX file.
#[derive(Debug)]
pub struct Module {
    /// Its `.version`.
    pub version: Version,
    /// Its `.target`.
    pub target: Target,
    /// Its `.address_size`, which is 32 bits if it has none.
    pub address_size: AddressSize,
    /// All else, in the order of the text.
    pub directives: Vec<Directive>,
}

impl Module {
    /// Parses `source`. The label of a diagnostic refers to it as `file_id`.
    pub fn from_ptx(source: &str, file_id: usize) -> Result<Self, Diagnostic<usize>> {
        Tree::parse(source, "ptx")
            .map_err(Refusal::from)
            .and_then(|tree| convert::module(&tree))
            .map_err(|refusal| refusal.into_diagnostic(source, file_id))
    }

    /// Reads and parses a file. An error is plain text to show a person, with the line at fault.
    pub fn from_ptx_path(path: &Path) -> Result<Self, String> {
        let tree = Tree::read_file(path).map_err(|error| error.to_string())?;
        convert::module(&tree).map_err(|refusal| refusal.render(path, tree.input()))
    }
}

/// A version of the PTX language.
#[derive(Debug)]
pub struct Version {
    /// The 8 of `8.7`.
    pub major: u32,
    /// The 7 of `8.7`.
    pub minor: u32,
}

/// The first word of `.target`, such as `sm_90a`.
#[derive(Debug)]
pub struct Target(pub String);

/// The width of an address.
#[derive(Debug)]
pub enum AddressSize {
    /// `.address_size 32`
    Bits32,
    /// `.address_size 64`
    Bits64,
}

/// A part of a function's body.
#[derive(Debug)]
pub enum Statement {
    /// An instruction, or a `.callprototype`.
    Instruction(Instruction),
    /// `{...}`
    Block(Vec<Statement>),
    /// Anything else that starts with a dot.
    Directive(Directive),
    /// A label's definition, without its colon.
    Label(String),
}

/// A declaration, or another statement that starts with a dot.
#[derive(Debug)]
#[non_exhaustive]
pub enum Directive {
    /// A kernel or function with a body.
    Function(Function),
    /// One without.
    FunctionDecl(Function),
    /// One declared name. `.reg .u32 a, b;` gives two.
    Variable(VariableDecl),
    /// A `.loc` with its three numbers only.
    Loc,
    /// A `.section` of debug data.
    Section,
    /// One string of a `.pragma`, with its quotes.
    Pragma(String),
    /// A `.file` with a number and a name only. The name keeps its quotes.
    File(usize, String),
    /// *Added.* What a declaration says beyond the fields of its struct.
    Details(Details),
    /// *Added.* A preprocessor's `#line 40 "file"`.
    LineMarker(String),
    /// *Added.* Any other directive, such as `.alias`, `.maxnreg` or a `.loc` with `inlined_at`.
    Other {
        /// The first word, with its dot.
        name: String,
        /// All that follows it.
        operands: Vec<Operand>,
    },
}
