//! The names of a device that do not depend on its number.

use std::fmt;
use std::str::FromStr;

use super::Gpu;
use crate::backend::driver::Driver;
use crate::error::{Error, ErrorKind, Result};

/// A device's UUID, from [`Gpu::uuid`]. It is the same in every process, and after a reboot.
///
/// It prints as `nvidia-smi -L` does. It parses from that, in either case, and with `MIG-` or nothing for `GPU-`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[doc(alias = "CUuuid")]
pub struct Uuid(pub [u8; 16]);

/// A device's place on the PCI bus, from [`Gpu::pci_address`].
///
/// It prints as Linux names it, such as `0000:3b:00.0`. It parses from that, from `nvidia-smi`'s longer form, and
/// from `lspci`'s with no domain.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PciAddress {
    /// The segment, which most machines have only one of.
    pub domain: u32,
    /// The bus in the domain.
    pub bus: u8,
    /// The slot on the bus.
    pub device: u8,
    /// The function of the card, which for a GPU is usually 0.
    pub function: u8,
}

/// A number of at most `most` hexadecimal digits, with no sign.
fn hex(digits: &str, most: usize) -> Option<u64> {
    let push = |number: u64, digit: char| Some(number << 4 | u64::from(digit.to_digit(16)?));
    digits.chars().try_fold(0, push).filter(|_| (1..=most).contains(&digits.len()))
}

impl Uuid {
    /// The bytes of each group between dashes.
    const GROUPS: [std::ops::Range<usize>; 5] = [0..4, 4..6, 6..8, 8..10, 10..16];

    fn parse(text: &str) -> Option<Self> {
        let is_label = |it: &str| it.eq_ignore_ascii_case("GPU") || it.eq_ignore_ascii_case("MIG");
        let (mut groups, mut bytes) = (text.split('-').peekable(), [0; 16]);
        groups.next_if(|first| is_label(first));
        for range in Self::GROUPS {
            let digits = groups.next().filter(|digits| digits.len() == 2 * range.len())?;
            let number = hex(digits, 12)?.to_be_bytes();
            bytes[range.clone()].copy_from_slice(&number[8 - range.len()..]);
        }
        groups.next().is_none().then_some(Self(bytes))
    }
}

impl PciAddress {
    fn parse(text: &str) -> Option<Self> {
        let (rest, function) = text.split_once('.').unwrap_or((text, "0"));
        let mut fields = rest.rsplit(':');
        let (device, bus) = (hex(fields.next()?, 2)? as u8, hex(fields.next()?, 2)? as u8);
        let domain = hex(fields.next().unwrap_or("0"), 8)? as u32;
        let function = hex(function, 1)? as u8;
        fields.next().is_none().then_some(Self { domain, bus, device, function })
    }
}

impl FromStr for Uuid {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text.trim()).ok_or_else(|| {
            Error::invalid(format!("{text:?} is not a UUID; `nvidia-smi -L` shows each GPU's"))
        })
    }
}

impl FromStr for PciAddress {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text.trim()).ok_or_else(|| {
            Error::invalid(format!("{text:?} is not a PCI address; write it as 0000:3b:00.0"))
        })
    }
}

impl fmt::Display for Uuid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("GPU")?;
        Self::GROUPS.into_iter().try_for_each(|range| {
            f.write_str("-")?;
            self.0[range].iter().try_for_each(|byte| write!(f, "{byte:02x}"))
        })
    }
}

impl fmt::Display for PciAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { domain, bus, device, function } = self;
        write!(f, "{domain:04x}:{bus:02x}:{device:02x}.{function:x}")
    }
}

impl fmt::Debug for Uuid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Debug for PciAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

fn uuid_of(ordinal: usize) -> Result<Uuid> {
    Driver::get()?.uuid(ordinal).map(Uuid)
}

fn pci_address_of(ordinal: usize) -> Result<PciAddress> {
    Driver::get()?.pci_address(ordinal)?.parse()
}

/// Opens the first device that `name_of` gives the name `wanted`.
fn open_named(wanted: &str, name_of: fn(usize) -> Result<String>) -> Result<Gpu> {
    let mut others = String::new();
    for ordinal in 0..Gpu::count()? {
        match name_of(ordinal)? {
            name if name == wanted => return Gpu::open(ordinal),
            name => others += &format!("{}{name}", if ordinal == 0 { "" } else { ", " }),
        }
    }
    let message = format!(
        "there is no GPU {wanted}: the driver shows [{others}]; check `nvidia-smi` and \
         CUDA_VISIBLE_DEVICES"
    );
    Err(Error::new(ErrorKind::NoDevice, message))
}

impl Gpu {
    /// The device's UUID, or that of its MIG instance. The emulator has none, and is [`ErrorKind::Unsupported`].
    #[doc(alias = "cuDeviceGetUuid")]
    pub fn uuid(&self) -> Result<Uuid> {
        #[cfg(feature = "vulkan")]
        if let Some(device) = self.vulkan_device() {
            return Ok(device.uuid);
        }
        let device = &self.context().device;
        device.call_primary("a UUID", |_| uuid_of(device.place.1))
    }

    /// Where the device is on the bus. On the emulator and through Vulkan it is [`ErrorKind::Unsupported`].
    #[doc(alias = "cuDeviceGetPCIBusId")]
    pub fn pci_address(&self) -> Result<PciAddress> {
        let device = &self.context().device;
        device.call_primary("a PCI address", |_| pci_address_of(device.place.1))
    }

    /// Like [`Gpu::open`], for the device with this UUID. No other device is opened.
    ///
    /// ```no_run
    /// let gpu = cudarun::Gpu::open_by_uuid("GPU-8f6d2c1e-5b7a-4c39-9e02-d41a7b3c6f58".parse()?)?;
    /// # cudarun::Result::<()>::Ok(())
    /// ```
    pub fn open_by_uuid(uuid: Uuid) -> Result<Self> {
        open_named(&uuid.to_string(), |ordinal| Ok(uuid_of(ordinal)?.to_string()))
    }

    /// Like [`Gpu::open`], for the device at this address. No other device is opened.
    #[doc(alias = "cuDeviceGetByPCIBusId")]
    pub fn open_by_pci_address(address: PciAddress) -> Result<Self> {
        open_named(&address.to_string(), |ordinal| Ok(pci_address_of(ordinal)?.to_string()))
    }

    /// `None` if `name` is no number, UUID, PCI address or `vulkan:` with a number.
    pub(super) fn open_by_any_name(name: &str) -> Option<Result<Self>> {
        (name.parse().ok().map(Self::open))
            .or_else(|| name.strip_prefix("vulkan:")?.parse().ok().map(Self::vulkan))
            .or_else(|| Uuid::parse(name).map(Self::open_by_uuid))
            .or_else(|| PciAddress::parse(name).map(Self::open_by_pci_address))
    }
}
