//! `__device__` and `__constant__` variables.

#![allow(unsafe_code)]

use std::fmt;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::slice;
use std::sync::Arc;

use super::{LoadedModule, Modules, Source};
use crate::backend::{Address, Backend, StreamId};
use crate::data::{DeviceCopy, HostSink, HostSource};
use crate::error::{Error, ErrorKind, Result};
use crate::memory::Context;
use crate::ordering::Transfer;

/// A variable of an embedded file: what a `static` in a `#[kernels]` block becomes.
pub struct Symbol<T> {
    name: &'static str,
    symbol: &'static str,
    source: &'static Source<'static>,
    value: PhantomData<fn(T) -> T>,
}

/// # Safety
///
/// The variable has `T`'s size.
pub const unsafe fn symbol<T>(
    name: &'static str,
    symbol: &'static str,
    source: &'static Source<'static>,
) -> Symbol<T> {
    Symbol { name, symbol, source, value: PhantomData }
}

impl<T: DeviceCopy> Symbol<T> {
    pub(crate) fn find(&self, context: &Arc<Context>, modules: &Modules) -> Result<Variable<T>> {
        let found = modules.module(self.source).and_then(|module| {
            let variable =
                module.map(|module| Variable::find(context, &module, self.symbol)).transpose()?;
            variable.flatten().ok_or_else(|| {
                Error::new(ErrorKind::Unsupported, self.source.why_absent(&context.device))
            })
        });
        found.map_err(|error| {
            error.context(format!("cannot load `{}` from {}", self.name, self.source.path))
        })
    }
}

impl<T> fmt::Debug for Symbol<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` in {}", self.symbol, self.source.path)
    }
}

/// A `__device__` or `__constant__` variable on a device.
///
/// Reading or writing it waits for every earlier launch of its module's kernels, on any stream.
pub struct Variable<T> {
    context: Arc<Context>,
    module: Arc<LoadedModule>,
    address: Address,
    value: PhantomData<fn(T) -> T>,
}

impl<T: DeviceCopy> Variable<T> {
    /// The caller has checked that it has `T`'s size.
    pub(crate) fn find(
        context: &Arc<Context>,
        module: &Arc<LoadedModule>,
        symbol: &str,
    ) -> Result<Option<Self>> {
        let address = context
            .device
            .call(|backend| backend.cuda("a module's variable")?.variable(module.id, symbol))?;
        Ok(address.map(|address| Self {
            context: context.clone(),
            module: module.clone(),
            address,
            value: PhantomData,
        }))
    }

    /// Returns the value.
    pub fn get(&self) -> Result<T> {
        let mut value = MaybeUninit::uninit();
        self.download(HostSink::uninit(slice::from_mut(&mut value)))?;
        // SAFETY: the download stored every byte, and any bytes make a valid `T`.
        Ok(unsafe { value.assume_init() })
    }

    /// Copies the value into `host`, for one too large to return.
    #[doc(alias = "cudaMemcpyFromSymbol")]
    pub fn read(&self, host: &mut T) -> Result<()> {
        self.download(HostSink::new(slice::from_mut(host)))
    }

    /// Sets the value, for the launches that come after.
    #[doc(alias = "cudaMemcpyToSymbol")]
    pub fn write(&self, host: &T) -> Result<()> {
        self.transfer(|backend, stream| {
            backend.upload(stream, HostSource::new(slice::from_ref(host)), self.address)
        })
    }

    fn download(&self, to: HostSink<'_>) -> Result<()> {
        self.transfer(|backend, stream| backend.download(stream, self.address, to))
    }

    // Any launch may write the variable, so a read waits for as much as a write does.
    fn transfer(&self, copy: impl FnOnce(&dyn Backend, StreamId) -> Result<()>) -> Result<()> {
        if size_of::<T>() == 0 {
            Ok(())
        } else {
            self.module
                .tracker
                .transfer(&self.context.idle_queues, Transfer::Write, |queue| queue.call(copy))
        }
    }
}

impl<T> fmt::Debug for Variable<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} at {:#x} on {}",
            std::any::type_name::<T>(),
            self.address,
            self.context.device
        )
    }
}
