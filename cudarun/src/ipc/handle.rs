//! A handle, and its bytes.

use std::fmt;

use crate::backend::driver::IpcName;
use crate::error::{Error, ErrorKind, Result};
use crate::module::Fingerprint;

const MAGIC: &[u8; 8] = b"cudarun\0";
const VERSION: u64 = 1;

/// What a handle stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shared {
    Memory { element_size: usize, len: usize },
    Event,
}

/// What another process needs to open an [`IpcBuffer`](super::IpcBuffer) or an [`IpcEvent`](super::IpcEvent).
///
/// Any process of the machine that has its bytes may be able to read and write the memory, so keep them as you would
/// the data. A handle does not keep anything alive.
#[derive(Clone, PartialEq, Eq)]
#[doc(alias = "CUipcMemHandle", alias = "CUipcEventHandle")]
pub struct IpcHandle {
    pub(super) shared: Shared,
    /// Its place in the exporter's directory.
    pub(super) slot: usize,
    /// It tells apart two handles that the driver gave the same name.
    pub(super) nonce: u64,
    pub(super) name: IpcName,
    pub(super) directory: IpcName,
}

fn damaged(problem: &str) -> Error {
    Error::invalid(format!(
        "these bytes are not an `IpcHandle`: {problem}; send just what `to_bytes` gives"
    ))
}

impl IpcHandle {
    /// The size of its bytes.
    pub const BYTES: usize = 192;

    /// The bytes to send.
    ///
    /// They are `cudarun\0`; six little-endian `u64`s, which are the format's version (1), the kind (1 for memory and 2
    /// for an event), an element's size, the length, a slot and a nonce; two of the driver's handles; and a checksum.
    pub fn to_bytes(&self) -> [u8; Self::BYTES] {
        let (kind, element_size, len) = match self.shared {
            Shared::Memory { element_size, len } => (1, element_size as u64, len as u64),
            Shared::Event => (2, 0, 0),
        };
        let words = [VERSION, kind, element_size, len, self.slot as u64, self.nonce];
        let words = words.map(u64::to_le_bytes);
        let body = [MAGIC, words.as_flattened(), &self.name, &self.directory].concat();
        let mut bytes = [0; Self::BYTES];
        bytes.copy_from_slice(&[&body[..], &checksum(&body)].concat());
        bytes
    }

    /// Reads what [`IpcHandle::to_bytes`] gave. It needs no device.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidArgument`] for any other bytes, or [`ErrorKind::Unsupported`] if they are in another version
    /// of the format.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (words, _) = bytes.as_chunks::<8>();
        let word = |index: usize| u64::from_le_bytes(words[index]);
        if words.len() < 2 || words[0] != *MAGIC {
            return Err(damaged("they do not start as one does"));
        }
        if word(1) != VERSION {
            let message = format!(
                "the handle is in format {}, and this cudarun reads format {VERSION}; build both \
                 programs with the same version",
                word(1)
            );
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        if bytes.len() != Self::BYTES {
            return Err(damaged(&format!("there are {}, not {}", bytes.len(), Self::BYTES)));
        }
        let (body, sum) = bytes.split_at(Self::BYTES - 8);
        if sum != checksum(body) {
            return Err(damaged("their checksum is wrong"));
        }
        let shared = match word(2) {
            1 => Shared::Memory { element_size: word(3) as usize, len: word(4) as usize },
            2 => Shared::Event,
            kind => return Err(damaged(&format!("there is no kind {kind}"))),
        };
        let (names, _) = body[7 * 8..].as_chunks();
        let (slot, nonce) = (word(5) as usize, word(6));
        Ok(Self { shared, slot, nonce, name: names[0], directory: names[1] })
    }

    /// How many elements the buffer has, or `None` if the handle is an event's.
    pub fn buffer_len(&self) -> Option<usize> {
        let Shared::Memory { len, .. } = self.shared else { return None };
        Some(len)
    }

    /// What the exporter's directory holds while the handle is good. It is never zero.
    pub(super) fn seal(&self) -> u64 {
        Fingerprint::default().and(&self.to_bytes()).0 | 1
    }
}

fn checksum(body: &[u8]) -> [u8; 8] {
    Fingerprint::default().and(body).0.to_le_bytes()
}

/// It leaves out what would let a reader of logs open it.
impl fmt::Debug for IpcHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.shared {
            Shared::Memory { element_size, len } => {
                write!(f, "IpcHandle of {len} elements of {element_size} bytes")
            }
            Shared::Event => f.write_str("IpcHandle of an event"),
        }
    }
}
