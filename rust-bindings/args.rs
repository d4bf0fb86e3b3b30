//! What can be passed to a kernel.

use bytemuck::{Pod, bytes_of};
use half::{bf16, f16};

use crate::{Buffer, sys};

// Sealed, so that the description of an argument can grow.
mod sealed {
    use crate::sys;

    pub trait Arg {
        fn arg_bytes(&self) -> &[u8];
    }

    pub trait Args {
        fn with_raw<R>(&self, f: impl FnOnce(&[sys::ptxjit_arg]) -> R) -> R;
    }
}
use sealed::{Arg, Args};

/// One argument of a launch.
///
/// | Rust | the kernel gets |
/// |---|---|
/// | an integer, `bool`, `f32`, `f64`, [`f16`](struct@f16) or [`bf16`] | the value |
/// | `&Buffer<T>` or `&mut Buffer<T>` | the device address |
/// | an `Option` of either | the same, or a null pointer |
/// | [`ByValue`] | the bytes of a struct or array |
///
/// A reference or a `Box` passes what it points to.
pub trait KernelArg: Arg {}

impl<A: Arg + ?Sized> KernelArg for A {}

/// All the arguments of a launch: a tuple of up to 32 [`KernelArg`]s, which allocates nothing, or a
/// slice, array or `Vec` of them for a list that is built at run time.
///
/// ```no_run
/// # use ptxjit::{Buffer, Kernel, KernelArg, LaunchConfig};
/// # fn f(kernel: &Kernel, inputs: &[Buffer<f32>], n: u32) -> ptxjit::Result<()> {
/// let mut args: Vec<&dyn KernelArg> = vec![&n];
/// for input in inputs {
///     args.push(input);
/// }
/// unsafe { kernel.launch(LaunchConfig::for_elements(n), &args) }
/// # }
/// ```
pub trait KernelArgs: Args {}

impl<A: Args + ?Sized> KernelArgs for A {}

/// Passes a struct or an array by value. Its layout must be the one the kernel expects.
#[derive(Clone, Copy, Debug)]
pub struct ByValue<T>(pub T);

impl<T: Pod> Arg for ByValue<T> {
    fn arg_bytes(&self) -> &[u8] {
        bytes_of(&self.0)
    }
}

macro_rules! scalars {
    ($($type:ty)*) => {$(
        impl Arg for $type {
            fn arg_bytes(&self) -> &[u8] {
                bytes_of(self)
            }
        }
    )*};
}
scalars!(bool u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f16 bf16 f32 f64);

impl<T> Arg for Buffer<T> {
    fn arg_bytes(&self) -> &[u8] {
        bytes_of(&self.address)
    }
}

const NULL: &[u8] = &[0; size_of::<u64>()];

impl<T> Arg for Option<&Buffer<T>> {
    fn arg_bytes(&self) -> &[u8] {
        self.as_ref().map_or(NULL, Arg::arg_bytes)
    }
}

impl<T> Arg for Option<&mut Buffer<T>> {
    fn arg_bytes(&self) -> &[u8] {
        self.as_ref().map_or(NULL, Arg::arg_bytes)
    }
}

macro_rules! pointers {
    ($($pointer:ty),*) => {$(
        impl<A: Arg + ?Sized> Arg for $pointer {
            fn arg_bytes(&self) -> &[u8] {
                (**self).arg_bytes()
            }
        }
    )*};
}
pointers!(&A, &mut A, Box<A>);

fn raw(arg: &impl Arg) -> sys::ptxjit_arg {
    let bytes = arg.arg_bytes();
    sys::ptxjit_arg {
        value: bytes.as_ptr().cast(),
        size: bytes.len(),
    }
}

impl<A: KernelArg> Args for [A] {
    fn with_raw<R>(&self, f: impl FnOnce(&[sys::ptxjit_arg]) -> R) -> R {
        f(&self.iter().map(raw).collect::<Vec<_>>())
    }
}

impl<A: KernelArg> Args for Vec<A> {
    fn with_raw<R>(&self, f: impl FnOnce(&[sys::ptxjit_arg]) -> R) -> R {
        self.as_slice().with_raw(f)
    }
}

impl<A: KernelArg, const N: usize> Args for [A; N] {
    fn with_raw<R>(&self, f: impl FnOnce(&[sys::ptxjit_arg]) -> R) -> R {
        f(&self.each_ref().map(raw))
    }
}

impl<L: Args + ?Sized> Args for &L {
    fn with_raw<R>(&self, f: impl FnOnce(&[sys::ptxjit_arg]) -> R) -> R {
        (**self).with_raw(f)
    }
}

/// Implements `Args` for the tuple of these types, and for each shorter one.
macro_rules! tuples {
    (@one $($name:ident)*) => {
        impl<$($name: KernelArg),*> Args for ($($name,)*) {
            #[allow(non_snake_case)]
            fn with_raw<R>(&self, f: impl FnOnce(&[sys::ptxjit_arg]) -> R) -> R {
                let ($($name,)*) = self;
                f(&[$(raw($name)),*])
            }
        }
    };
    () => {
        tuples!(@one);
    };
    ($first:ident $($rest:ident)*) => {
        tuples!(@one $first $($rest)*);
        tuples!($($rest)*);
    };
}
tuples!(
    A1 A2 A3 A4 A5 A6 A7 A8 A9 A10 A11 A12 A13 A14 A15 A16
    A17 A18 A19 A20 A21 A22 A23 A24 A25 A26 A27 A28 A29 A30 A31 A32
);
