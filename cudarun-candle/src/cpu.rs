//! Tensors on the CPU, which are copied to the emulator and back.

#![allow(unsafe_code)]

use candle_core::{CpuStorage, Storage};
use cudarun::__private::adapter::shared_emulator;
use cudarun::Result;

use crate::element::with_elements;
use crate::locks::{Locked, StorageMut};
use crate::operand::Operand;
use crate::operations::Work;

pub(crate) fn run(locked: Locked<'_>, work: Work<'_>) -> Result<()> {
    let gpu = shared_emulator()?;
    let outputs = locked.outputs.into_iter().map(|(operand, storage)| match storage {
        StorageMut::Cpu(storage) => bytes_mut(operand, storage),
        StorageMut::Cuda(_) => Err(operand.has_moved()),
    });
    let outputs = outputs.collect::<Result<Vec<_>>>()?;
    let inputs = locked.inputs.into_iter().map(|(operand, storage)| match storage {
        Storage::Cpu(storage) => gpu.upload(bytes(operand, storage)?),
        _ => Err(operand.has_moved()),
    });
    let read = inputs.collect::<Result<Vec<_>>>()?;
    let mut written =
        outputs.iter().map(|host| gpu.upload::<u8>(host)).collect::<Result<Vec<_>>>()?;

    let slices = written.iter_mut().map(|it| &mut **it).collect();
    work(&gpu, slices, read.iter().map(|it| &**it).collect())?;
    gpu.sync()?;
    written.iter().zip(outputs).try_for_each(|(buffer, host)| buffer.read(host))
}

fn bytes<'a>(operand: Operand<'_>, storage: &'a CpuStorage) -> Result<&'a [u8]> {
    let bytes = with_elements!(storage, CpuStorage(all) => {
        let elements = &all[operand.span(all.len())?];
        // SAFETY: each of these types is a number with no padding.
        unsafe { std::slice::from_raw_parts(elements.as_ptr().cast(), size_of_val(elements)) }
    });
    bytes.ok_or_else(|| operand.has_no_element())
}

fn bytes_mut<'a>(operand: Operand<'_>, storage: &'a mut CpuStorage) -> Result<&'a mut [u8]> {
    let bytes = with_elements!(storage, CpuStorage(all) => {
        let span = operand.span(all.len())?;
        let (size, elements) = (size_of_val(&all[span.clone()]), &mut all[span]);
        // SAFETY: each of these types is a number with no padding, and any bits are one.
        unsafe { std::slice::from_raw_parts_mut(elements.as_mut_ptr().cast(), size) }
    });
    bytes.ok_or_else(|| operand.has_no_element())
}
