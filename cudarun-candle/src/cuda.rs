//! Tensors on a GPU, whose storage is a slice of cudarc's.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use candle_core::cuda::CudaStorageSlice;
use candle_core::cuda::cudarc::driver::{CudaSlice, CudaStream, CudaView, CudaViewMut};
use candle_core::{CudaDevice, Storage};
use cudarun::Result;
use cudarun_cudarc::Bridge;

use crate::element::with_elements;
use crate::locks::{Locked, StorageMut};
use crate::operand::Operand;
use crate::operations::Work;

thread_local! {
    /// A bridge goes when the last thread that used it ends, and so prints a panic that nobody has asked for.
    static BRIDGES: RefCell<Vec<Arc<Bridge>>> = const { RefCell::new(Vec::new()) };
}

/// The bridges of the devices whose one stream all threads share.
static SHARED: Mutex<Vec<Weak<Bridge>>> = Mutex::new(Vec::new());

pub(crate) fn run(device: &CudaDevice, locked: Locked<'_>, work: Work<'_>) -> Result<()> {
    let outputs = locked.outputs.into_iter().map(|(operand, storage)| {
        let StorageMut::Cuda(storage) = storage else { return Err(operand.has_moved()) };
        with_elements!(&mut storage.slice, CudaStorageSlice(all) => bytes_mut(operand, all)?)
            .ok_or_else(|| operand.has_no_element())
    });
    let inputs = locked.inputs.into_iter().map(|(operand, storage)| {
        let Storage::Cuda(storage) = storage else { return Err(operand.has_moved()) };
        with_elements!(&storage.slice, CudaStorageSlice(all) => bytes(operand, all)?)
            .ok_or_else(|| operand.has_no_element())
    });
    let mut wholes = outputs.collect::<Result<Vec<_>>>()?;
    let mut outputs =
        Vec::from_iter(wholes.iter_mut().map(|(all, span)| all.slice_mut(span.clone())));
    let inputs = inputs.collect::<Result<Vec<_>>>()?;
    let slices = (Vec::from_iter(&mut outputs), Vec::from_iter(&inputs));
    bridge(device)?.borrow(slices, |gpu, (outputs, inputs)| work(gpu, outputs, inputs))
}

pub(crate) fn sync(device: &CudaDevice) -> Result<()> {
    bridge(device)?.sync()
}

fn bytes<'a, T>(operand: Operand<'_>, all: &'a CudaSlice<T>) -> Result<CudaView<'a, u8>> {
    let elements = all.slice(operand.span(all.len())?);
    // SAFETY: each of candle's types is a number with no padding.
    Ok(unsafe { elements.transmute(elements.len() * size_of::<T>()) }.expect("they are as long"))
}

/// The whole storage, and the tensor's range of it. A cut of a `CudaViewMut` cannot outlive it.
fn bytes_mut<'a, T>(
    operand: Operand<'_>,
    all: &'a mut CudaSlice<T>,
) -> Result<(CudaViewMut<'a, u8>, Range<usize>)> {
    let (span, size) = (operand.span(all.len())?, size_of::<T>());
    // SAFETY: each of candle's types is a number with no padding, and any bits are one.
    let all = unsafe { all.transmute_mut(all.num_bytes()) }.expect("they are as long");
    Ok((all, span.start * size..span.end * size))
}

/// There is one for each of candle's streams, so threads that have their own do not get each other's errors.
fn bridge(device: &CudaDevice) -> Result<Arc<Bridge>> {
    let stream = device.cuda_stream();
    let known =
        BRIDGES.try_with(|all| all.borrow().iter().find(|it| *it.stream() == stream).cloned());
    if let Ok(Some(known)) = known {
        return Ok(known);
    }
    let bridge =
        if is_per_thread(&stream) { Arc::new(Bridge::new(&stream)?) } else { shared(&stream)? };
    // In another thread-local's destructor the list may be gone.
    _ = BRIDGES.try_with(|all| {
        let mut all = all.borrow_mut();
        // The rest are of devices that have been dropped.
        all.retain(|it| is_per_thread(it.stream()) || Arc::strong_count(it.stream()) > 1);
        all.push(bridge.clone());
    });
    Ok(bridge)
}

fn shared(stream: &Arc<CudaStream>) -> Result<Arc<Bridge>> {
    let mut all = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
    all.retain(|bridge| bridge.strong_count() > 0);
    if let Some(known) = all.iter().filter_map(Weak::upgrade).find(|it| it.stream() == stream) {
        return Ok(known);
    }
    let bridge = Arc::new(Bridge::new(stream)?);
    all.push(Arc::downgrade(&bridge));
    Ok(bridge)
}

fn is_per_thread(stream: &CudaStream) -> bool {
    const CU_STREAM_PER_THREAD: usize = 2;
    stream.cu_stream().addr() == CU_STREAM_PER_THREAD
}
