//! Compiled kernels.

use std::ffi::c_void;
use std::fmt;
use std::ptr::NonNull;

use crate::ffi::{self, owned_handle};
use crate::{KernelArgs, LaunchConfig, Result, Signature, sys};

/// A kernel from [`Module::kernel`](crate::Module::kernel), ready to launch.
#[doc(alias = "ptxjit_kernel")]
pub struct Kernel {
    pub(crate) raw: NonNull<sys::ptxjit_kernel>,
}

owned_handle!(Kernel, ptxjit_kernel_free);

impl Kernel {
    /// The kernel's name.
    #[doc(alias = "ptxjit_kernel_name")]
    pub fn name(&self) -> &str {
        // SAFETY: the handle is live, and the string belongs to it.
        unsafe { ffi::name(sys::ptxjit_kernel_name(self.raw.as_ptr())) }
    }

    /// The `CUfunction`, which is valid while this handle lives.
    #[doc(alias = "ptxjit_kernel_raw")]
    pub fn as_raw(&self) -> *mut c_void {
        // SAFETY: the handle is live.
        unsafe { sys::ptxjit_kernel_raw(self.raw.as_ptr()) }
    }

    /// The kernel's parameters, unless its module has no outline.
    #[doc(alias = "ptxjit_kernel_signature")]
    pub fn signature(&self) -> Option<Signature<'_>> {
        // SAFETY: the handle is live, and the signature lives as long as it does.
        unsafe {
            let raw = sys::ptxjit_kernel_signature(self.raw.as_ptr());
            (!raw.is_null()).then(|| Signature::from_raw(raw))
        }
    }

    /// Queues a launch, after checking the number and sizes of the arguments against the kernel's
    /// parameters. `args` is a tuple or a slice of [`KernelArg`](crate::KernelArg)s.
    ///
    /// # Safety
    ///
    /// A kernel can write anywhere. With these arguments and this shape it must touch only memory
    /// that is valid until it ends, and race with no other work. If the kernel has no
    /// [`signature`](Self::signature), the arguments must also match its parameters.
    #[doc(alias = "ptxjit_kernel_launch")]
    pub unsafe fn launch(&self, config: LaunchConfig<'_>, args: impl KernelArgs) -> Result<()> {
        let config = config.to_raw();
        // SAFETY: the arguments are borrowed for the call, which copies them. The caller vouches
        // for what the kernel does.
        args.with_raw(|args| unsafe {
            ffi::call(|error| {
                sys::ptxjit_kernel_launch(
                    self.raw.as_ptr(),
                    &config,
                    args.as_ptr(),
                    args.len(),
                    error,
                )
            })
        })
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Kernel")
            .field("name", &self.name())
            .finish_non_exhaustive()
    }
}
