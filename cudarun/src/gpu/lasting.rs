//! The parts of an open device.
//!
//! A real device stays open until the process ends. So without the emulator they are never dropped, and
//! saying so keeps all the code for that out of the program.

#[cfg(feature = "emulator")]
pub(crate) type Lasting<T> = T;
#[cfg(not(feature = "emulator"))]
pub(crate) type Lasting<T> = std::mem::ManuallyDrop<T>;

pub(crate) fn lasting<T>(part: T) -> Lasting<T> {
    #[cfg(not(feature = "emulator"))]
    let part = std::mem::ManuallyDrop::new(part);
    part
}
