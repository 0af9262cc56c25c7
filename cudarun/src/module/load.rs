//! Gets code past the driver, or says why it cannot go.

use cudarun_ptx::{self as ptx, Version};

use super::{Format, Image, Source, registers};
use crate::backend::{ModuleId, driver};
use crate::error::{Error, ErrorKind, Result};
use crate::ordering::Device;

/// Loads the best image that the device takes. `None` if none was built for it.
pub(crate) fn best(device: &Device, source: &Source<'_>) -> Result<Option<ModuleId>> {
    let load = |image: &Image<'_>| {
        check_params(device, source.max_param_bytes)?;
        match image.format {
            Format::Ptx => {
                let text = String::from_utf8_lossy(image.bytes);
                registers::trim(device, &text, texts(device, &[&text], None)?)
            }
            Format::Native | Format::PackedPtx => {
                device.call(|backend| backend.cuda("machine code")?.load_binary(image.bytes))
            }
        }
    };
    let mut refusal = None;
    for image in source.candidates(device) {
        match load(image) {
            // A cubin from a newer toolkit, say, where its PTX would still do.
            Err(error) if is_about_the_code(&error) => refusal = Some(error),
            outcome => return outcome.map(Some),
        }
    }
    refusal.map_or(Ok(None), Err)
}

fn is_about_the_code(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::InvalidModule | ErrorKind::Unsupported)
}

/// The driver refuses a whole module for one kernel's parameters.
pub(crate) fn check_params(device: &Device, bytes: usize) -> Result<()> {
    let limit = device.limits.param_bytes;
    if bytes <= limit {
        return Ok(());
    }
    let message = format!(
        "a kernel in it takes {bytes} bytes of parameters, and the limit is {limit} with this driver \
         and GPU; pass large values in a buffer"
    );
    Err(Error::new(ErrorKind::Unsupported, message))
}

pub(crate) fn unreadable(error: ptx::Error) -> Error {
    Error::new(ErrorKind::InvalidModule, format!("the PTX is not readable at {error}"))
}

/// Loads PTX files as one module. Only a real device has registers to limit.
pub(crate) fn texts(
    device: &Device,
    files: &[&str],
    max_registers: Option<u32>,
) -> Result<ModuleId> {
    let mut texts = Vec::new();
    for text in files {
        texts.push(ptx::without_address_ranges(ptx::to_ascii(text).map_err(unreadable)?));
    }
    let texts: Vec<&str> = texts.iter().map(AsRef::as_ref).collect();
    let load = |texts: &[&str]| {
        device.call(|backend| match backend.primary() {
            Some(driver) => driver.load_texts(texts, max_registers),
            None => backend.cuda("PTX")?.load_ptx(texts),
        })
    };
    match load(&texts) {
        Err(error) if driver::is_version_refusal(&error) => as_older_version(device, &texts, load),
        outcome => outcome,
    }
}

/// Compilers stamp PTX with their own version whether or not it uses anything new. Under the
/// driver's version it either means the same, or is refused with the instruction at fault.
fn as_older_version(
    device: &Device,
    texts: &[&str],
    load: impl Fn(&[&str]) -> Result<ModuleId>,
) -> Result<ModuleId> {
    let newest = newest_ptx(device.driver_version);
    let (mut older, mut needed) = (Vec::new(), newest);
    for text in texts {
        let (version, text) = newest.limit(text).ok_or_else(|| {
            Error::new(ErrorKind::InvalidModule, "the PTX does not start with its `.version`")
        })?;
        older.push(text);
        needed = needed.max(version);
    }
    let older: Vec<&str> = older.iter().map(String::as_str).collect();
    load(&older).map_err(|error| {
        if !is_about_the_code(&error) {
            return error;
        }
        let (major, minor) = device.driver_version;
        let context = format!(
            "it needs PTX {needed}, and this driver (CUDA {major}.{minor}) reads up to PTX {newest}; \
             update the driver, or build it with an older toolkit"
        );
        error.context_as(ErrorKind::Unsupported, context)
    })
}

/// The newest PTX that a driver for this CUDA version reads.
fn newest_ptx((major, minor): (u32, u32)) -> Version {
    // CUDA 12.6 brought no new PTX version, so the rest of that series is one behind.
    let minor = if major == 12 && minor >= 6 { minor - 1 } else { minor };
    Version { major: major.saturating_sub(4), minor }
}

#[test]
fn driver_versions_map_to_ptx_versions() {
    let ptx = [(11, 4), (12, 5), (12, 6), (12, 8), (12, 9), (13, 0)]
        .map(|cuda| newest_ptx(cuda).to_string());
    assert_eq!(ptx, ["7.4", "8.5", "8.5", "8.7", "8.8", "9.0"]);
}
