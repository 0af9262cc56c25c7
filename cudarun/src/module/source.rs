//! The code that a program embeds, and which of it suits a device.

use cudarun_ptx::Target;

use crate::ordering::Device;

/// One file's builds.
pub struct Source<'a> {
    /// As the declaration gives it.
    pub path: &'a str,
    pub images: &'a [Image<'a>],
    /// The most bytes of parameters that any of its kernels takes.
    pub max_param_bytes: usize,
    pub has_variables: bool,
}

/// Code for one architecture. A fatbin is listed once for each of its parts.
pub struct Image<'a> {
    /// Such as `sm_70`.
    pub target: &'a str,
    pub format: Format,
    pub bytes: &'a [u8],
}

/// The best comes last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Format {
    /// PTX inside a fatbin, which only the driver can unpack.
    PackedPtx,
    Ptx,
    Native,
}

/// An embedded file, behind a mark that `cargo cudarun ptx` can find in a program.
#[repr(C)]
pub struct Marked<const LABEL: usize, const BODY: usize> {
    mark: [u8; 16],
    lengths: [[u8; 8]; 2],
    label: [u8; LABEL],
    body: [u8; BODY],
}

impl Marked<0, 0> {
    pub const MARK: [u8; 16] = *b"\0cudarun embeds\0";
}

impl<const LABEL: usize, const BODY: usize> Marked<LABEL, BODY> {
    pub const fn new(label: &[u8; LABEL], body: &[u8; BODY]) -> Self {
        let lengths = [(LABEL as u64).to_le_bytes(), (BODY as u64).to_le_bytes()];
        Self { mark: Marked::MARK, lengths, label: *label, body: *body }
    }

    /// Writes each word as 16 hexadecimal digits, from its place in the body on.
    pub const fn with_words(mut self, mut words: &[(usize, u64)]) -> Self {
        while let [(start, word), rest @ ..] = words {
            let mut digit = 0;
            while digit < 16 {
                self.body[*start + digit] =
                    b"0123456789abcdef"[(*word >> (60 - 4 * digit)) as usize % 16];
                digit += 1;
            }
            words = rest;
        }
        self
    }

    pub const fn body(&self) -> &[u8] {
        &self.body
    }
}

impl Source<'_> {
    /// The images that `device` can run, best first: the newest architecture, and machine code before PTX.
    pub(crate) fn candidates(&self, device: &Device) -> Vec<&Image<'_>> {
        if device.is_vulkan() {
            return Vec::new();
        }
        let is_emulated = device.is_emulated();
        let rank = |image: &Image<'_>| {
            let target = Target::parse(image.target)?;
            let runs = match image.format {
                Format::Native => target.runs_natively_on(device.capability),
                _ => target.runs_on(device.capability),
            };
            // The emulator goes by the instructions alone, so any PTX is worth its trying.
            let is_usable = if is_emulated { image.format == Format::Ptx } else { runs };
            is_usable.then_some((runs, target, image.format))
        };
        let mut usable = Vec::new();
        for image in self.images.iter().filter(|image| rank(image).is_some()) {
            usable.insert(usable.partition_point(|&it| rank(it) >= rank(image)), image);
        }
        usable
    }

    pub(crate) fn is_same_code(&self, other: &Self) -> bool {
        let is_same =
            |(a, b): (&Image<'_>, &Image<'_>)| std::ptr::eq(a.bytes, b.bytes) || a.bytes == b.bytes;
        self.images.len() == other.images.len() && self.images.iter().zip(other.images).all(is_same)
    }

    /// Why something of this source is not to be had on `device`.
    pub(crate) fn why_absent(&self, device: &Device) -> String {
        let (major, minor) = device.capability;
        let mut built = String::new();
        for image in self.images {
            let and = if built.is_empty() { "" } else { " and " };
            let form = if image.format == Format::Native { " as a cubin" } else { "" };
            built = format!("{built}{and}{}{form}", image.target);
        }
        match self.candidates(device).first() {
            Some(best) => format!(
                "it is not in the build for {}, which is the one that suits {device}",
                best.target
            ),
            None if device.is_vulkan() => format!(
                "it is PTX or CUDA C++, and {device} runs only kernels written in Rust; write it with \
                 `#[kernel]`, or open an NVIDIA GPU with `Gpu::open`"
            ),
            None if device.is_emulated() => "it is machine code, and the emulator needs PTX".into(),
            None => format!(
                "it was built for {built}, and {device} is sm_{major}{minor}; build it for that architecture, \
                 or as PTX for an older one"
            ),
        }
    }
}
