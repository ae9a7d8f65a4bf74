//! The few calls of CUDA's driver API that a launch takes. The library is loaded at run time.
#![expect(unsafe_code, reason = "the driver has only a C interface")]

use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::path::Path;
use std::{fmt, ptr};

use anyhow::{Context, Result};
use libloading::Library;
use ptxfix_gpu::Launch;

const LIBRARY: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

/// The driver's numbers for the two parts of a compute capability.
const MAJOR: c_int = 75;
const MINOR: c_int = 76;

/// The driver's number for a limit, and its value in bytes. The default stack is too small for recursion.
const STACK_OF_A_THREAD: (c_int, usize) = (0, 8 << 10);
/// The buffer of `vprintf` is a ring, so a small one would lose the start of the output.
const PRINTF_BUFFER: (c_int, usize) = (1, 256 << 20);

type Handle = *mut c_void;

/// An address on the GPU.
#[derive(Clone, Copy)]
pub struct Address(u64);

pub struct Module(Handle);

/// A call that the driver has answered with an error.
#[derive(Debug)]
pub struct DriverError {
    function: &'static str,
    pub status: c_int,
    name: String,
}

impl fmt::Display for DriverError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} gives {} ({})", self.function, self.name, self.status)
    }
}

impl std::error::Error for DriverError {}

/// Calls a function of the driver, given each argument with its C type.
macro_rules! call {
    ($gpu:expr, $function:literal, $($argument:expr => $ty:ty),*) => {{
        // SAFETY: each use gives the types that the driver API documents, and pointers that outlive the call.
        let status = unsafe { $gpu.library.get::<unsafe extern "system" fn($($ty),*) -> c_int>($function)?($($argument),*) };
        $gpu.check($function, status)?
    }};
}

/// The first GPU. `CUDA_VISIBLE_DEVICES` says which that is. What it allocates lasts until the process ends.
pub struct Gpu {
    /// It is never unloaded, since the driver has threads of its own.
    library: &'static Library,
    device: c_int,
}

impl Gpu {
    pub fn open() -> Result<Self> {
        // SAFETY: the driver's initializers have no preconditions.
        let library = unsafe { Library::new(LIBRARY) }.with_context(|| format!("cannot load {LIBRARY}"))?;
        let mut gpu = Self { library: Box::leak(Box::new(library)), device: 0 };
        call!(gpu, "cuInit", 0 => c_uint);
        call!(gpu, "cuDeviceGet", &raw mut gpu.device => *mut c_int, 0 => c_int);
        Ok(gpu)
    }

    fn check(&self, function: &'static str, status: c_int) -> Result<()> {
        if status == 0 {
            return Ok(());
        }
        let mut name = ptr::null();
        // SAFETY: the driver stores the address of a static C string, or null for a status that it does not know.
        let name = unsafe {
            type GetName = unsafe extern "system" fn(c_int, *mut *const c_char) -> c_int;
            self.library.get::<GetName>("cuGetErrorName")?(status, &raw mut name);
            if name.is_null() { c"an unknown error" } else { CStr::from_ptr(name) }
        };
        Err(DriverError { function, status, name: name.to_string_lossy().into_owned() }.into())
    }

    pub fn name(&self) -> Result<String> {
        let mut name = [0_u8; 256];
        call!(self, "cuDeviceGetName", name.as_mut_ptr() => *mut u8, 255 => c_int, self.device => c_int);
        Ok(CStr::from_bytes_until_nul(&name)?.to_string_lossy().into_owned())
    }

    /// The 90 of `sm_90`.
    pub fn capability(&self) -> Result<u32> {
        let attribute = |number: c_int| -> Result<u32> {
            let mut value = 0;
            call!(self, "cuDeviceGetAttribute", &raw mut value => *mut c_int, number => c_int, self.device => c_int);
            Ok(value.try_into()?)
        };
        Ok(10 * attribute(MAJOR)? + attribute(MINOR)?)
    }

    /// Starts this thread's context, which the methods below need, and loads a cubin into it.
    pub fn load(&self, cubin: &Path) -> Result<Module> {
        let (mut context, mut module) = (ptr::null_mut(), ptr::null_mut());
        call!(self, "cuDevicePrimaryCtxRetain", &raw mut context => *mut Handle, self.device => c_int);
        call!(self, "cuCtxSetCurrent", context => Handle);
        for (limit, bytes) in [STACK_OF_A_THREAD, PRINTF_BUFFER] {
            call!(self, "cuCtxSetLimit", limit => c_int, bytes => usize);
        }
        let path = CString::new(cubin.as_os_str().as_encoded_bytes())?;
        call!(self, "cuModuleLoad", &raw mut module => *mut Handle, path.as_ptr() => *const c_char);
        Ok(Module(module))
    }

    pub fn upload(&self, bytes: &[u8]) -> Result<Address> {
        let mut address = 0;
        // The driver refuses to allocate nothing.
        if !bytes.is_empty() {
            call!(self, "cuMemAlloc_v2", &raw mut address => *mut u64, bytes.len() => usize);
            call!(self, "cuMemcpyHtoD_v2", address => u64, bytes.as_ptr() => *const u8, bytes.len() => usize);
        }
        Ok(Address(address))
    }

    pub fn download(&self, from: Address, to: &mut [u8]) -> Result<()> {
        if !to.is_empty() {
            call!(self, "cuMemcpyDtoH_v2", to.as_mut_ptr() => *mut u8, from.0 => u64, to.len() => usize);
        }
        Ok(())
    }

    /// Runs a kernel to its end. The driver then writes what it has printed to this process's standard output.
    pub fn launch(&self, module: &Module, launch: &Launch, arguments: [Address; 2]) -> Result<()> {
        let (name, mut kernel) = (CString::new(&launch.kernel[..])?, ptr::null_mut());
        call!(self, "cuModuleGetFunction", &raw mut kernel => *mut Handle, module.0 => Handle, name.as_ptr() => *const c_char);
        let pointers = arguments.each_ref().map(|address| &raw const address.0);
        let (shared_bytes, stream, extra) = (0, ptr::null_mut(), ptr::null_mut());
        call!(
            self, "cuLaunchKernel", kernel => Handle,
            launch.blocks => c_uint, 1 => c_uint, 1 => c_uint,
            launch.threads => c_uint, 1 => c_uint, 1 => c_uint,
            shared_bytes => c_uint, stream => Handle, pointers.as_ptr() => *const *const u64, extra => Handle
        );
        call!(self, "cuCtxSynchronize",);
        Ok(())
    }
}
