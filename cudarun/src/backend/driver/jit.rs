//! The driver's compiler and linker, and their log.

use std::ffi::{CStr, CString, c_int, c_uint, c_void};
use std::ptr;

use super::PrimaryContext;
use super::api::*;
use super::status::Status;
use crate::backend::ModuleId;
use crate::error::{Error, ErrorKind, Result};

const LOG_BYTES: usize = 64 << 10;

pub(super) fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::new(ErrorKind::InvalidModule, "the text has a NUL byte"))
}

pub(super) fn text_before_nul(bytes: &[u8]) -> String {
    CStr::from_bytes_until_nul(bytes).unwrap_or_default().to_string_lossy().trim().to_owned()
}

/// The options that ask for an error log, and perhaps for few registers. A link writes to all three until it is destroyed.
struct Log {
    text: Vec<u8>,
    options: Vec<c_int>,
    values: Vec<*mut c_void>,
}

impl Log {
    fn new(max_registers: Option<u32>) -> Self {
        let mut text = vec![0u8; LOG_BYTES + 1];
        // A number travels as a pointer's value.
        let mut values = vec![text.as_mut_ptr().cast(), ptr::without_provenance_mut(LOG_BYTES)];
        let mut options = vec![CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
        if let Some(registers) = max_registers {
            options.push(CU_JIT_MAX_REGISTERS);
            values.push(ptr::without_provenance_mut(registers as usize));
        }
        Self { text, options, values }
    }

    fn check(&self, context: &PrimaryContext, symbol: &'static str, status: Status) -> Result<()> {
        if status == Status::SUCCESS {
            return Ok(());
        }
        let log = Some(text_before_nul(&self.text)).filter(|log| !log.is_empty());
        Err(context.functions.failure(symbol, status, log))
    }
}

impl PrimaryContext {
    /// Like `load_ptx`. A kernel that states no limit of its own gets at most `max_registers` for each thread.
    pub fn load_texts(&self, texts: &[&str], max_registers: Option<u32>) -> Result<ModuleId> {
        match texts {
            // SAFETY: it is text that ends in a NUL.
            [only] => unsafe { self.load_image(c_string(only)?.as_ptr().cast(), max_registers) },
            _ if cfg!(feature = "jit") => self.link(texts, max_registers),
            _ => unreachable!("only `jit` links"),
        }
    }

    /// # Safety
    ///
    /// `image` is PTX that ends in a NUL, or a whole cubin or fatbin. The driver is told no length.
    pub(super) unsafe fn load_image(
        &self,
        image: *const c_void,
        max_registers: Option<u32>,
    ) -> Result<ModuleId> {
        let (mut log, mut module) = (Log::new(max_registers), Module::default());
        let count = log.options.len() as c_uint;
        let (options, values) = (log.options.as_mut_ptr(), log.values.as_mut_ptr());
        let status = enter!(
            self,
            try_call!(cuModuleLoadDataEx(&mut module, image, count, options, values))
        )?;
        log.check(self, "cuModuleLoadDataEx", status).map(|()| ModuleId(module.0))
    }

    fn link(&self, texts: &[&str], max_registers: Option<u32>) -> Result<ModuleId> {
        let (mut log, mut link) = (Log::new(max_registers), LinkState::default());
        let count = log.options.len() as c_uint;
        enter!(
            self,
            cuLinkCreate_v2(count, log.options.as_mut_ptr(), log.values.as_mut_ptr(), &mut link)
        )?;
        let module = self.complete(link, &log, texts);
        // The cubin was the link's, and the module has its own copy by now.
        let _ = enter!(self, cuLinkDestroy(link));
        module
    }

    fn complete(&self, link: LinkState, log: &Log, texts: &[&str]) -> Result<ModuleId> {
        for (text, number) in texts.iter().zip(1..) {
            let (mut text, name) =
                (c_string(text)?.into_bytes_with_nul(), c_string(&format!("part {number}"))?);
            let (data, bytes) = (text.as_mut_ptr().cast(), text.len());
            let status = enter!(
                self,
                try_call!(cuLinkAddData_v2(
                    link,
                    CU_JIT_INPUT_PTX,
                    data,
                    bytes,
                    name.as_ptr(),
                    0,
                    ptr::null_mut(),
                    ptr::null_mut()
                ))
            )?;
            log.check(self, "cuLinkAddData", status)?;
        }
        let (mut cubin, mut bytes) = (ptr::null_mut(), 0);
        let status = enter!(self, try_call!(cuLinkComplete(link, &mut cubin, &mut bytes)))?;
        // The driver has no status of its own for a symbol that is missing or defined twice.
        log.check(self, "cuLinkComplete", status).map_err(|error| match error.kind() {
            ErrorKind::Driver => {
                error.context_as(ErrorKind::InvalidModule, "the parts do not link")
            }
            _ => error,
        })?;
        // SAFETY: the link has made it, and keeps it until it is destroyed.
        unsafe { self.load_image(cubin, None) }
    }
}
