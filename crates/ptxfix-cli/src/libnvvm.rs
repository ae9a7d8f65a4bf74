//! Compiles IR with NVIDIA's libNVVM. It can crash, so `verify` and `build` run this in a process of its own.

use std::ffi::{CString, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::ptr;

use anyhow::{Context, Result, ensure};
use libloading::Library;

use crate::arguments::Libnvvm;
use crate::{Status, files};

type Program = *mut c_void;
type Add = unsafe extern "C" fn(Program, *const u8, usize, *const c_char) -> c_int;
type Run = unsafe extern "C" fn(Program, c_int, *const *const c_char) -> c_int;

/// The library of the toolkit that a libdevice belongs to.
pub fn beside(libdevice: &Path) -> Option<PathBuf> {
    let folder = libdevice.parent()?.parent()?;
    let names = ["lib64/libnvvm.so", "lib64/libnvvm.so.4", "bin/nvvm64_40_0.dll", "bin/x64/nvvm64_40_0.dll"];
    names.into_iter().map(|name| folder.join(name)).find(|path| path.is_file())
}

pub fn run(arguments: &Libnvvm) -> Result<Status> {
    let path = arguments
        .libnvvm
        .clone()
        .or_else(|| beside(&arguments.libdevice_path))
        .context("cannot find libNVVM beside libdevice")?;
    let (module, libdevice) =
        (files::read(&arguments.file)?.bytes, files::read(&arguments.libdevice_path)?.bytes);
    let arch = format!("-arch={}", arguments.arch.to_string().replace("sm", "compute"));
    let options: Vec<CString> =
        arguments.option.iter().cloned().chain([arch]).map(CString::new).collect::<Result<_, _>>()?;
    match compile(&path, &module, &libdevice, &options)
        .with_context(|| format!("cannot use {}", path.display()))?
    {
        Ok(ptx) => files::write(&arguments.output, |to| to.write_all(&ptx)).map(|()| Status::Clean),
        Err(log) => files::print(log).map(|()| Status::Faults),
    }
}

/// The PTX, or else the library's complaint.
#[expect(unsafe_code, reason = "libNVVM has only a C interface")]
fn compile(
    path: &Path,
    module: &[u8],
    libdevice: &[u8],
    options: &[CString],
) -> Result<Result<Vec<u8>, Vec<u8>>> {
    let options = Vec::from_iter(options.iter().map(|option| option.as_ptr()));
    // SAFETY: each function has the type that `nvvm.h` gives it, and each buffer outlives the calls that use it.
    unsafe {
        let library = Library::new(path)?;
        let mut program: Program = ptr::null_mut();
        let create = library.get::<unsafe extern "C" fn(*mut Program) -> c_int>("nvvmCreateProgram")?;
        ensure!(create(&raw mut program) == 0, "it creates no program");

        let add = |name: &str, text: &[u8], file: &std::ffi::CStr| -> Result<bool> {
            Ok(library.get::<Add>(name)?(program, text.as_ptr(), text.len(), file.as_ptr()) == 0)
        };
        let run = |name: &str| -> Result<bool> {
            Ok(library.get::<Run>(name)?(program, options.len() as c_int, options.as_ptr()) == 0)
        };
        // The verifier runs before libdevice is added, since it refuses intrinsics there that the compiler takes.
        let is_compiled = add("nvvmAddModuleToProgram", module, c"input.ll")?
            && run("nvvmVerifyProgram")?
            && add("nvvmLazyAddModuleToProgram", libdevice, c"libdevice")?
            && run("nvvmCompileProgram")?;

        let (part, mut size) = (if is_compiled { "nvvmGetCompiledResult" } else { "nvvmGetProgramLog" }, 0);
        library.get::<unsafe extern "C" fn(Program, *mut usize) -> c_int>(format!("{part}Size"))?(
            program,
            &raw mut size,
        );
        let mut text = vec![0; size];
        library.get::<unsafe extern "C" fn(Program, *mut u8) -> c_int>(part)?(program, text.as_mut_ptr());
        // The size counts a closing zero.
        text.pop();
        Ok(if is_compiled { Ok(text) } else { Err(text) })
    }
}
