//! The values of literals and constant expressions.

use super::Node;
use crate::ffi::{self, ErrorSlot};
use crate::{Result, sys};

/// The value of a constant expression, with the type that ptxas gives it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "ptxjit_constant_type")]
pub enum Constant {
    /// An `.s64`.
    Signed(i64),
    /// A `.u64`.
    Unsigned(u64),
    /// A `0f` literal, perhaps with a sign.
    Single(f32),
    /// Any other floating-point value.
    Double(f64),
}

impl Node<'_> {
    /// Works out a literal or a constant expression as ptxas does. Anything else fails with
    /// [`Status::InvalidArgument`](crate::Status::InvalidArgument): a name other than `WARP_SZ`, a
    /// division by zero, or a literal that is out of range. Making that error counts the lines up to
    /// the node, so use [`Node::constant`] to try many.
    #[doc(alias = "ptxjit_tree_evaluate")]
    pub fn evaluate(self) -> Result<Constant> {
        let mut value = Constant::Signed(0);
        // SAFETY: the slot is left as the C call leaves it.
        unsafe { ffi::call(|error| self.evaluate_into(&mut value, error)) }?;
        Ok(value)
    }

    /// Like [`evaluate`](Self::evaluate), without the cost of saying why there is no value.
    pub fn constant(self) -> Option<Constant> {
        let mut value = Constant::Signed(0);
        // SAFETY: the slot may be null.
        let status = unsafe { self.evaluate_into(&mut value, std::ptr::null_mut()) };
        (status == sys::PTXJIT_STATUS_OK).then_some(value)
    }

    /// # Safety
    ///
    /// `error` must be null or writable.
    unsafe fn evaluate_into(self, value: &mut Constant, error: ErrorSlot) -> sys::ptxjit_status {
        let (tree, raw) = (self.tree.raw.as_ptr(), self.raw.as_ptr());
        let (mut kind, mut bits) = (0, 0);
        // SAFETY: the node belongs to the tree, and the caller vouches for the slot.
        let status = unsafe { sys::ptxjit_tree_evaluate(tree, raw, &mut kind, &mut bits, error) };
        *value = match kind {
            sys::PTXJIT_CONSTANT_TYPE_SIGNED => Constant::Signed(bits as i64),
            sys::PTXJIT_CONSTANT_TYPE_SINGLE => Constant::Single(f32::from_bits(bits as u32)),
            sys::PTXJIT_CONSTANT_TYPE_DOUBLE => Constant::Double(f64::from_bits(bits)),
            _ => Constant::Unsigned(bits),
        };
        status
    }
}
