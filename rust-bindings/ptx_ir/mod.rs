//! The owned types of the crate ptx-ir 0.1.1, filled from the C parser's tree.
//!
//! ```
//! use ptxjit::ptx_ir::{Directive, Module, StateSpace};
//!
//! let ptx = ".version 8.0 .target sm_80 .address_size 64 .visible .global .u32 table[4];";
//! let module = Module::from_ptx(ptx, 0).unwrap();
//! let Directive::Variable(table) = &module.directives[0] else { panic!() };
//! assert!(matches!(table.state_space, Some(StateSpace::Global)));
//! assert_eq!((table.name.as_str(), table.array), ("table", Some(4)));
//! ```
//!
//! Code written for that crate needs a new `use` line, and a `_` arm where it matches all of
//! [`Directive`], [`Type`], [`Opcode`], [`Operand`] or [`AddressOperand`]. Those have gained
//! variants for the PTX that the original refuses, each marked *Added*.
//!
//! These types leave out what the original leaves out, such as the `.global` of `ld.global.u32`.
//! [`ptx`](crate::ptx) has everything, and is faster.

mod convert;
mod declaration;
mod instruction;
mod modifier;
mod module;
mod operand;

pub use {codespan_reporting, either};

pub use declaration::{
    Details, Function, LinkingDirective, Parameter, StateSpace, Type, VariableDecl,
};
pub use instruction::{CallInst, Instruction, Opcode, Predicate};
pub use modifier::{
    FloatRoundingMode, IntegerRoundingMode, MulMode, PredicateOp, Shape2, Shape3, ShfDirection,
    ShfMode,
};
pub use module::{AddressSize, Directive, Module, Statement, Target, Version};
pub use operand::{AddressOperand, Constant, Operand, Register, SpecialReg, VectorOperand};

/// A range of bytes in the source.
pub type Span = std::ops::Range<usize>;
