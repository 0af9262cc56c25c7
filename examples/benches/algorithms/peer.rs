//! CUB's side: a shared library that nvcc builds.
//!
//! Each of its functions has one signature, and follows CUB in giving the size of its scratch if that is null.
//!
//! ```cpp
//! extern "C" int name(void* scratch, size_t& bytes, void** buffers, size_t len, cudaStream_t stream)
//! ```

use std::ffi::{c_int, c_void};
use std::path::Path;
use std::{env, fs, ptr};

use cudarun::raw::Use;
use cudarun::{Buffer, Error, Result, Stream};
use cudarun_examples::Outcome;
use cudarun_tests::toolkit::tool;
use libloading::{Library, Symbol};

type Entry = unsafe extern "C" fn(u64, &mut usize, *const u64, usize, *mut c_void) -> c_int;

pub struct Peer(Library);

/// One of a peer's functions for one length, with its scratch made beforehand.
pub struct Call<'a> {
    entry: Symbol<'a, Entry>,
    len: usize,
    scratch: Buffer<u8>,
}

impl Peer {
    /// Uses what an earlier run built in `folder`, if that was from the same source.
    pub fn build(folder: &Path, name: &str, source: &str) -> Outcome<Self> {
        let code = folder.join(format!("{name}.cu"));
        let library = code.with_extension(env::consts::DLL_EXTENSION);
        if !library.exists() || fs::read_to_string(&code).ok().as_deref() != Some(source) {
            fs::create_dir_all(folder)?;
            fs::write(&code, source)?;
            let mut nvcc = tool("nvcc");
            nvcc.args(["-O3", "-arch=sm_90", "-shared", "-Xcompiler=-fPIC"]);
            // NVIDIA's wheels keep the runtime where nvcc does not look.
            nvcc.arg("-L").arg(Path::new(&env::var("CUDA_PATH")?).join("lib"));
            if !nvcc.arg(&code).arg("-o").arg(&library).status()?.success() {
                fs::remove_file(&code)?;
                return Err(format!("nvcc could not build {name}.cu").into());
            }
        }
        // SAFETY: it is built from this benchmark's own source.
        Ok(Self(unsafe { Library::new(library.canonicalize()?) }?))
    }

    pub fn call(&self, stream: &Stream, name: &str, len: usize) -> Outcome<Call<'_>> {
        // SAFETY: all of a peer's functions have this signature.
        let entry = unsafe { self.0.get::<Entry>(name) }?;
        let mut bytes = 0;
        // SAFETY: with no scratch it touches no buffer, and no function takes more than these.
        check(unsafe { entry(0, &mut bytes, [0; 8].as_ptr(), len, ptr::null_mut()) })?;
        Ok(Call { entry, len, scratch: stream.zeros(bytes.max(1))? })
    }
}

impl Call<'_> {
    /// # Safety
    ///
    /// The buffers have the types and lengths that the function expects.
    pub unsafe fn queue<const N: usize>(&self, stream: &Stream, buffers: [Use; N]) -> Result<()> {
        let (scratch, mut bytes) = (self.scratch.as_ptr().address(), self.scratch.len());
        stream.with_raw(buffers, |stream, buffers| {
            // SAFETY: the caller's promise. Only this stream uses the scratch.
            check(unsafe { (self.entry)(scratch, &mut bytes, buffers.as_ptr(), self.len, stream) })
        })
    }
}

fn check(status: c_int) -> Result<()> {
    if status == 0 { Ok(()) } else { Err(Error::other(format!("CUB gave the error {status}"))) }
}
