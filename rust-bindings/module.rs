//! Loading PTX onto a GPU.

use std::fmt;
use std::mem::ManuallyDrop;
use std::path::Path;
use std::ptr::NonNull;

use bytemuck::Pod;

use crate::enums::c_enum;
use crate::ffi::{self, ErrorSlot, owned_handle};
use crate::{Buffer, Context, JitOptions, Kernel, Report, Result, Source, sys};

c_enum! {
    /// When a module's kernels are compiled.
    #[doc(alias = "ptxjit_load_mode")]
    pub enum LoadMode {
        /// A unit is compiled when one of its kernels is first asked for. The default.
        Lazy = PTXJIT_LOAD_MODE_LAZY,
        /// Every unit is compiled and put on the GPU during the load, on all cores.
        Eager = PTXJIT_LOAD_MODE_EAGER,
        /// The driver gets the text in one piece during the load.
        Whole = PTXJIT_LOAD_MODE_WHOLE,
    }
    values: ptxjit_load_mode_values,
    name: ptxjit_load_mode_name,
    from_name: ptxjit_load_mode_from_name,
    display: ptxjit_load_mode_name
}

/// PTX that [`Context::load`] put into a context, compiled unit by unit.
///
/// Dropping it stops prefetching. The code stays on the GPU while its kernels or variables live.
#[doc(alias = "ptxjit_module")]
pub struct Module {
    raw: NonNull<sys::ptxjit_module>,
    // The C module owns the source.
    source: ManuallyDrop<Source>,
}

owned_handle!(Module, ptxjit_module_free);

impl Context {
    /// Copies and loads PTX. By default nothing is compiled until a kernel is asked for.
    #[doc(alias = "ptxjit_module_load")]
    pub fn load(&self, ptx: &str, options: &JitOptions) -> Result<Module> {
        let (context, text) = (self.raw.as_ptr(), ptx.as_ptr().cast());
        // SAFETY: the handle is live, and the text is copied.
        unsafe {
            Module::load(options, |options, out, error| {
                sys::ptxjit_module_load(context, text, ptx.len(), options, out, error)
            })
        }
    }

    /// Like [`load`](Self::load), without the copy. It suits `include_str!`.
    #[doc(alias = "ptxjit_module_load_borrowed")]
    pub fn load_static(&self, ptx: &'static str, options: &JitOptions) -> Result<Module> {
        let (context, text) = (self.raw.as_ptr(), ptx.as_ptr().cast());
        // SAFETY: the handle is live, and the text lives for ever.
        unsafe {
            Module::load(options, |options, out, error| {
                sys::ptxjit_module_load_borrowed(context, text, ptx.len(), options, out, error)
            })
        }
    }

    /// Like [`load`](Self::load), for the PTX in a file.
    #[doc(alias = "ptxjit_module_load_file")]
    pub fn load_file(&self, path: impl AsRef<Path>, options: &JitOptions) -> Result<Module> {
        let path = ffi::c_path(path.as_ref())?;
        // SAFETY: the handle is live, and the path outlives the call.
        unsafe {
            Module::load(options, |options, out, error| {
                sys::ptxjit_module_load_file(self.raw.as_ptr(), path.as_ptr(), options, out, error)
            })
        }
    }
}

impl Module {
    /// # Safety
    ///
    /// `load` must hand its arguments to one of the C API's load functions.
    unsafe fn load(
        options: &JitOptions,
        load: impl FnOnce(*const sys::ptxjit_options, *mut *mut sys::ptxjit_module, ErrorSlot) -> u32,
    ) -> Result<Self> {
        let options = options.to_raw()?;
        // SAFETY: the options outlive the call, and every module has a source.
        unsafe {
            let raw = ffi::handle(|out, error| load(options.as_ptr(), out, error))?;
            let source = NonNull::new_unchecked(sys::ptxjit_module_source(raw.as_ptr()).cast_mut());
            Ok(Self {
                raw,
                source: ManuallyDrop::new(Source { raw: source }),
            })
        }
    }

    /// The module's PTX, which lists its kernels and variables.
    #[doc(alias = "ptxjit_module_source")]
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// Gets a kernel, compiling its unit if no one has yet.
    ///
    /// Putting new code on the GPU waits for running kernels, so use [`LoadMode::Eager`] beside one
    /// that never ends.
    #[doc(alias = "ptxjit_module_get_kernel")]
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let name = ffi::c_string(name, "kernel name")?;
        // SAFETY: the handle is live, and the name outlives the call.
        let raw = unsafe {
            ffi::handle(|out, error| {
                sys::ptxjit_module_get_kernel(self.raw.as_ptr(), name.as_ptr(), out, error)
            })
        }?;
        Ok(Kernel { raw })
    }

    /// Starts compiling kernels in the background, and returns at once.
    ///
    /// An unknown name fails the call and starts nothing. A compile error is reported when its
    /// kernel is asked for.
    #[doc(alias = "ptxjit_module_prefetch")]
    pub fn prefetch(&self, kernels: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
        let names = kernels
            .into_iter()
            .map(|name| ffi::c_string(name.as_ref(), "kernel name"))
            .collect::<Result<Vec<_>>>()?;
        let pointers: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        // SAFETY: the handle is live, and the names outlive the call.
        unsafe {
            ffi::call(|error| {
                sys::ptxjit_module_prefetch(
                    self.raw.as_ptr(),
                    pointers.as_ptr(),
                    pointers.len(),
                    error,
                )
            })
        }
    }

    /// The memory of a `.global` or `.const` variable, compiling its unit if need be.
    ///
    /// The variable must hold a whole number of `T`. Dropping the buffer leaves it as it is.
    #[doc(alias = "ptxjit_module_get_variable")]
    pub fn variable<T: Pod>(&self, name: &str) -> Result<Buffer<T>> {
        let name = ffi::c_string(name, "variable name")?;
        // SAFETY: the handle is live, the name outlives the call, and the new buffer is ours.
        unsafe {
            Buffer::from_raw(ffi::handle(|out, error| {
                sys::ptxjit_module_get_variable(self.raw.as_ptr(), name.as_ptr(), out, error)
            })?)
        }
    }

    /// Reports on the units whose compiles have ended so far.
    #[doc(alias = "ptxjit_module_report")]
    pub fn report(&self) -> Result<Report> {
        // SAFETY: the handle is live.
        let raw = unsafe {
            ffi::handle(|out, error| sys::ptxjit_module_report(self.raw.as_ptr(), out, error))
        }?;
        Ok(Report { raw })
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module")
            .field("source", self.source())
            .finish_non_exhaustive()
    }
}
