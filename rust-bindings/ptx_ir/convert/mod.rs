//! From the C tree to the owned types.
//!
//! Recursion follows only blocks and brackets, which the parser limits to 128 levels. Operators can
//! nest ten times as deep, so an expression becomes a constant or text, never a tree.

mod declaration;
mod header;
mod instruction;
mod opcode;
mod operand;
mod refusal;
mod statement;
mod word;

pub(super) use header::module;
pub(super) use refusal::Refusal;

type Result<T> = std::result::Result<T, Refusal>;
