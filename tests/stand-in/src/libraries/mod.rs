//! Poses as cuBLAS and the other libraries too, with plain loops over the stand-in's memory.
//!
//! Each function is as strict as its manual allows, about strides, alignment and lifetimes.

mod blas;
mod driver;
mod fft;
mod nccl;
mod rand;
mod sparse;

use std::ffi::{CStr, c_char};

use half::{bf16, f16};

use crate::exports;
use crate::state::{INVALID_HANDLE, State, require};

const F32: i32 = 0;
const F64: i32 = 1;
const F16: i32 = 2;

/// A handle, plan, descriptor, generator or communicator.
#[derive(Clone, Default)]
pub struct Object {
    stream: usize,
    workspace: u64,
    /// Whatever else it was given, in an order of its library's choosing.
    facts: Vec<u64>,
}

/// Numbers of a `cudaDataType` in device memory.
#[derive(Clone, Copy)]
struct Array(u64, i32);

impl Array {
    fn bytes(self, state: &mut State, index: i64) -> Result<&mut [u8], u32> {
        let size = [4, 8].get(self.1 as usize).copied().unwrap_or(2);
        state.bytes(self.0 + index as u64 * size as u64, size)
    }

    fn get(self, state: &mut State, index: i64) -> Result<f64, u32> {
        let bytes = &*self.bytes(state, index)?;
        Ok(match self.1 {
            F32 => f32::from_ne_bytes(bytes.try_into().unwrap()).into(),
            F64 => f64::from_ne_bytes(bytes.try_into().unwrap()),
            F16 => f16::from_ne_bytes(bytes.try_into().unwrap()).into(),
            _ => bf16::from_ne_bytes(bytes.try_into().unwrap()).into(),
        })
    }

    fn set(self, state: &mut State, index: i64, value: f64) -> Result<(), u32> {
        let bytes = self.bytes(state, index)?;
        match self.1 {
            F32 => bytes.copy_from_slice(&(value as f32).to_ne_bytes()),
            F64 => bytes.copy_from_slice(&value.to_ne_bytes()),
            F16 => bytes.copy_from_slice(&f16::from_f64(value).to_ne_bytes()),
            _ => bytes.copy_from_slice(&bf16::from_f64(value).to_ne_bytes()),
        }
        Ok(())
    }

    /// Sets an element to `product + beta * itself`, which it does not read if `beta` is zero.
    fn update(self, state: &mut State, index: i64, product: f64, beta: f64) -> Result<(), u32> {
        let kept = if beta == 0.0 { 0.0 } else { beta * self.get(state, index)? };
        self.set(state, index, product + kept)
    }
}

/// A scalar on the host. It is an `f32` for every type but `f64`.
unsafe fn scalar(pointer: *const u8, ty: i32) -> f64 {
    // SAFETY: the caller passes a scalar of that type.
    unsafe { if ty == F64 { *pointer.cast::<f64>() } else { (*pointer.cast::<f32>()).into() } }
}

impl State {
    fn create(&mut self, facts: &[u64]) -> usize {
        self.objects.push(Some(Object { facts: facts.into(), ..Object::default() }));
        self.objects.len()
    }

    fn object(&mut self, handle: usize) -> Result<&mut Object, u32> {
        self.objects.get_mut(handle.wrapping_sub(1)).and_then(Option::as_mut).ok_or(INVALID_HANDLE)
    }

    fn destroy(&mut self, handle: usize) -> Result<(), u32> {
        self.object(handle)?;
        self.objects[handle - 1] = None;
        Ok(())
    }

    /// Queues work on the object's stream, which is never the default one. It returns the object if the
    /// work is to be done now.
    fn start(&mut self, handle: usize) -> Result<Option<Object>, u32> {
        let object = self.object(handle)?.clone();
        require(object.stream != 0)?;
        Ok(self.queue_or_capture(object.stream)?.then_some(object))
    }
}

exports! {
    anywhere fn nvtxRangePushA(state, name: *const c_char) { state.note(CStr::from_ptr(name).to_string_lossy()); }
    anywhere fn nvtxMarkA(state, name: *const c_char) { state.note(CStr::from_ptr(name).to_string_lossy()); }
    anywhere fn nvtxRangePop(state) {}
}
