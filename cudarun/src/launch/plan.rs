//! The steps that a generated launcher takes.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use cudarun_ptx::precondition::{self, Field};

use super::{Launch, Request, fitted, mode, shape};
use crate::backend::{Attribute, Mode, Shape};
use crate::data::Arguments;
use crate::error::{Error, ErrorKind, Result};
use crate::memory::Allocation;
use crate::module::{Kernel, LoadedKernel, Spec};
use crate::ordering::faults::{self, Channel};
use crate::ordering::{Access, Claim, Command, Device, Launched, Report};
use crate::stream::Stream;

/// `block` and `grid`, as a `requires` sees them.
#[derive(Clone, Copy)]
pub struct Dim3 {
    pub x: u32,
    pub y: u32,
    pub z: u32,
}

/// How much of a multiprocessor a launch's blocks fill, from [`Kernel::occupancy`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Occupancy {
    /// How many blocks one multiprocessor holds at once.
    pub blocks_per_multiprocessor: u32,
    /// Their warps, as a share of the most that it can hold.
    pub fraction: f32,
    /// How many clusters the device holds at once, if the launch has them.
    #[doc(alias = "cuOccupancyMaxActiveClusters")]
    pub clusters: Option<u32>,
}

/// A launch whose kernel is loaded and whose shape is known to be allowed.
pub struct Plan<'a> {
    spec: &'a Spec<'a>,
    loaded: &'a LoadedKernel,
    stream: &'a Stream,
    shape: Shape,
    /// If `shape` is still to be fitted to the arguments, the most blocks that it may get.
    fitted: Option<u32>,
}

impl Spec<'_> {
    #[cold]
    pub(crate) fn refuse(&self, reason: String) -> Error {
        Error::new(ErrorKind::InvalidLaunch, format!("cannot launch `{}`: {reason}", self.name))
    }
}

impl Launched for Plan<'_> {
    fn code(&self) -> u64 {
        self.loaded.module.fingerprint().0
    }

    fn module_path(&self) -> &'static str {
        self.spec.module_path
    }

    // A cooperative launch needs the whole device, and an overlapping one is tied to the launch before it.
    fn is_confined(&self) -> bool {
        let Mode { is_cooperative, overlaps, .. } = self.shape.mode;
        self.spec.is_confined && !self.spec.prints && !is_cooperative && !overlaps
    }
}

impl<'a> Plan<'a> {
    /// `None` means that there is nothing to do.
    #[inline]
    pub fn new(kernel: &'a Kernel, launch: &Launch<'a>) -> Result<Option<Self>> {
        Self::with(&kernel.spec, launch, || kernel.loaded(launch.stream.modules()))
    }

    /// `load` gives the kernel on the launch's device. It is not called if there is nothing to do.
    #[inline]
    pub(crate) fn with(
        spec: &'a Spec<'a>,
        launch: &Launch<'a>,
        load: impl FnOnce() -> Result<&'a LoadedKernel>,
    ) -> Result<Option<Self>> {
        let (stream, device) = (launch.stream, &launch.stream.context().device);
        let is_plain = launch.shared_bytes == 0 && launch.mode == Mode::PLAIN && !spec.syncs_grid;
        let row = launch.request.as_row().filter(|_| is_plain);
        if row.is_none()
            && !shape::has_threads(&launch.request).map_err(|reason| spec.refuse(reason))?
        {
            return device.ready().map(|()| None);
        }
        let loaded = load()?;
        let shape = match row.and_then(|row| shape::plain_row(row, loaded)) {
            Some(shape) => shape,
            None => shape::resolve(launch, spec, loaded, &device.limits)
                .map_err(|reason| spec.refuse(reason))?,
        };
        let fitted = matches!(launch.request, Request::Fitted).then_some(launch.most_blocks);
        Ok(Some(Self { spec, loaded, stream, shape, fitted }))
    }

    /// A launch reads its module, where that has variables to write or may be unloaded.
    #[inline]
    pub fn module_claim(&self) -> Claim<'a> {
        let module = &self.loaded.module;
        Claim::new("the module", module.is_tracked.then_some(module), Access::Read)
    }

    /// `plan` is `None` for a launch of no threads.
    pub(crate) fn occupancy(plan: Option<Self>) -> Result<Occupancy> {
        let Some(plan) = plan else {
            return Ok(Occupancy { blocks_per_multiprocessor: 0, fraction: 0.0, clusters: None });
        };
        plan.allow_shared()?;
        let threads: u32 = plan.shape.block.iter().product();
        let device = &plan.stream.context().device;
        // Vulkan does not tell a shader's registers, so only one block is sure to fit.
        let most = if device.is_vulkan() && plan.shape.mode.is_cooperative { 1 } else { u32::MAX };
        device.call(|backend| {
            let blocks = backend
                .resident_blocks(plan.loaded.id, threads, plan.shape.shared_bytes)?
                .min(most);
            let room = backend.attribute(Attribute::MAX_THREADS_PER_MULTIPROCESSOR)?;
            let fraction = (blocks * threads.next_multiple_of(32)) as f32 / room as f32;
            let cluster = plan.shape.mode.cluster.or(plan.spec.block.cluster);
            let clusters = cluster.map(|size| {
                backend.cuda("a cluster")?.resident_clusters(plan.loaded.id, &plan.shape, size)
            });
            Ok(Occupancy {
                blocks_per_multiprocessor: blocks,
                fraction,
                clusters: clusters.transpose()?,
            })
        })
    }

    #[inline]
    pub fn grid(&self) -> Dim3 {
        let [x, y, z] = self.shape.grid;
        Dim3 { x, y, z }
    }

    #[inline]
    pub fn block(&self) -> Dim3 {
        let [x, y, z] = self.shape.block;
        Dim3 { x, y, z }
    }

    #[inline]
    pub fn shared_bytes(&self) -> usize {
        self.shape.shared_bytes as usize
    }

    /// The plan with its final shape, which for a fitted launch depends on the arguments.
    ///
    /// # Safety
    ///
    /// The plan is `kernel`'s, and `values` are as for [`Plan::launch`] wherever it has a buffer's sizes.
    #[inline]
    pub unsafe fn fitted_to(&self, kernel: &'a Kernel, values: &[*const c_void]) -> Result<Self> {
        let Some(most) = self.fitted else { return Ok(Self { ..*self }) };
        let limits =
            (&self.stream.context().device.limits, self.most_blocks(kernel)?.min(most.into()));
        // SAFETY: the compiler names only sizes, which are `u64`s.
        let size = |index: u16| unsafe { values[usize::from(index)].cast::<u64>().read() };
        Ok(Self { shape: fitted::fit(self.spec, self.shape, limits, size), fitted: None, ..*self })
    }

    /// Queues the kernel.
    ///
    /// # Safety
    ///
    /// `values` are [`value`](super::value)s of the kernel's parameters, in order, and `claims` has
    /// every slice among them and the module. Running the kernel on them in this shape must be sound.
    #[inline]
    pub unsafe fn launch(&self, values: &[*const c_void], claims: &mut [Claim<'_>]) -> Result<()> {
        // SAFETY: the caller's promise.
        let arguments = unsafe { Arguments::new(values, self.spec.params) };
        self.queue(arguments, None, claims)
    }

    /// Queues a Rust kernel. Whether it can panic or print may differ between its instances.
    ///
    /// # Safety
    ///
    /// As for [`Plan::launch_reporting`], and the plan is `kernel`'s.
    #[inline]
    pub unsafe fn launch_compiled(
        &self,
        kernel: &'a Kernel,
        values: &mut [*const c_void],
        claims: &mut [Claim<'_>],
    ) -> Result<()> {
        let read = |(index, offset, bytes): Field| {
            // SAFETY: the compiler names only whole, aligned integers among the kernel's parameters.
            unsafe {
                let at = values[usize::from(index)].byte_add(offset.into());
                match bytes {
                    1 => at.cast::<u8>().read().into(),
                    2 => at.cast::<u16>().read().into(),
                    4 => at.cast::<u32>().read().into(),
                    _ => at.cast::<u64>().read(),
                }
            }
        };
        let (fitted, other);
        let mut plan = self;
        if self.fitted.is_some() {
            // SAFETY: the caller's promise.
            fitted = unsafe { self.fitted_to(kernel, values) }?;
            plan = &fitted;
        }
        let Shape { grid, block, shared_bytes, .. } = plan.shape;
        let plan = match kernel.fallback {
            Some((steps, general))
                if !precondition::holds(steps, (grid, block, shared_bytes), read) =>
            {
                kernel.fallbacks.fetch_add(1, Ordering::Relaxed);
                other = plan.for_kernel(general)?;
                &other
            }
            _ => plan,
        };
        // SAFETY: the caller's promise, and the precondition of the plan's code holds.
        unsafe {
            match (plan.spec.sites, plan.loaded.shader_sites()) {
                ([], None) => plan.launch(&values[..values.len() - 1], claims),
                _ => plan.launch_reporting(values, claims),
            }
        }
    }

    /// The most that a fitted grid may have, whichever form of `kernel` runs.
    #[inline]
    fn most_blocks(&self, kernel: &'a Kernel) -> Result<u64> {
        if !self.shape.mode.is_cooperative {
            return Ok(u64::MAX);
        }
        let resident = |plan: &Self| {
            plan.allow_shared()?;
            mode::resident(&self.stream.context().device, plan.loaded, &plan.shape)
        };
        let general = kernel.fallback.map_or(kernel, |fallback| fallback.1);
        Ok(resident(self)?.min(resident(&self.for_kernel(general)?)?).max(1))
    }

    /// The same launch of other code, which may need more registers or shared memory.
    #[cold]
    pub(crate) fn for_kernel(&self, kernel: &'a Kernel) -> Result<Self> {
        let (spec, loaded) = (&kernel.spec, kernel.loaded(self.stream.modules())?);
        let limits = &self.stream.context().device.limits;
        shape::check_shared(self.shared_bytes(), &loaded.resources, limits)
            .and_then(|_| shape::check_against_kernel(&self.shape, spec, &loaded.resources))
            .map_err(|reason| spec.refuse(reason))?;
        Ok(Self { spec, loaded, ..*self })
    }

    /// Queues a kernel that can panic or print.
    ///
    /// # Safety
    ///
    /// As for [`Plan::launch`], but `values` has one more slot, for the kernel's extra parameter.
    #[inline]
    pub unsafe fn launch_reporting(
        &self,
        values: &mut [*const c_void],
        claims: &mut [Claim<'_>],
    ) -> Result<()> {
        let channel = match self.stream.queue().channel() {
            Some(channel) if !self.spec.prints || channel.has_log() => channel,
            _ => self.open_channel().map_err(|error| self.cannot_launch(error))?,
        };
        let sites = || self.loaded.shader_sites().unwrap_or(self.spec.sites);
        let number = || faults::register(self.spec.name, sites());
        let extra = channel.param(*self.loaded.reporter.get_or_init(number)).map(Cell::new);
        values[self.spec.params.len()] = extra.as_ptr().cast();
        // SAFETY: the caller's promise, and a cell is laid out as its value.
        let arguments = unsafe { Arguments::new(values, self.spec.params) };
        self.queue(arguments, Some(&extra), claims)
    }

    #[cold]
    fn open_channel(&self) -> Result<&'a Channel> {
        if !faults::IS_ENABLED {
            unreachable!("only kernels in Rust report");
        }
        let (context, queue) = (self.stream.context(), self.stream.queue());
        context.device.ready()?;
        let channel = context.heap.with_room(|| queue.open_channel())?;
        if self.spec.prints {
            channel.add_log(queue)?;
        }
        Ok(channel)
    }

    #[inline]
    fn queue(
        &self,
        arguments: Arguments<'_>,
        report: Option<&Report>,
        claims: &mut [Claim<'_>],
    ) -> Result<()> {
        if self.shape.shared_bytes > 0 {
            self.allow_shared()?;
        }
        if self.shape.mode != Mode::PLAIN {
            mode::check(&self.stream.context().device, self.spec, self.loaded, &self.shape)?;
        }
        if self.spec.is_plain {
            self.submit(arguments, report, claims)
        } else {
            arguments.without_padding(|it| self.inspect_and_submit(it, report, claims))
        }
    }

    fn submit(
        &self,
        arguments: Arguments<'_>,
        report: Option<&Report>,
        claims: &mut [Claim<'_>],
    ) -> Result<()> {
        let command =
            Command::Kernel { name: self.spec.name, shape: &self.shape, report, about: self };
        let queued = self.stream.submit(command, claims, |backend, stream| {
            backend.launch(stream, self.loaded.id, &self.shape, arguments)
        });
        queued.map_err(|error| self.cannot_launch(error))
    }

    #[cold]
    fn cannot_launch(&self, error: Error) -> Error {
        error.context(format!("cannot launch `{}`", self.spec.name))
    }

    /// Checks alignments, and claims the buffers that raw pointers lead into.
    fn inspect_and_submit(
        &self,
        arguments: Arguments<'_>,
        report: Option<&Report>,
        claims: &mut [Claim<'_>],
    ) -> Result<()> {
        let mut reached: Vec<(&str, Arc<Allocation>, Access)> = Vec::new();
        let context = self.stream.context();
        // A kernel cannot follow a pointer to any other device, though it may be given one.
        let is_in_reach = |home: &Arc<Device>| {
            Arc::ptr_eq(home, &context.device) || context.device.has_peer(home)
        };
        for (param, value) in self.spec.params.iter().zip(arguments.iter()) {
            let (name, align) = (param.name, param.address_align);
            if align > 1
                && let Ok(address) = (*value.bytes()).try_into().map(u64::from_ne_bytes)
                && !address.is_multiple_of(align)
            {
                return Err(self.spec.refuse(format!(
                    "`{name}` is at {address:#x}, and the kernel needs it aligned to {align} bytes; \
                     start the view at a multiple of that"
                )));
            }
            let access = if param.is_read_only { Access::Read } else { Access::Write };
            value.each_address(&mut |address| {
                let found =
                    context.pointer_map.find(address).filter(|it| is_in_reach(&it.tracker.device));
                reached.extend(found.map(|found| (name, found, access)));
            });
        }
        if reached.is_empty() {
            return self.submit(arguments, report, claims);
        }
        let raw = reached
            .iter()
            .map(|(name, allocation, access)| Claim::new(name, Some(allocation), *access));
        self.submit(arguments, report, &mut claims.iter().copied().chain(raw).collect::<Vec<_>>())
    }

    /// Opts into more shared memory than a kernel usually gets. It asks for all there is, so that
    /// one thread cannot lower the limit under another.
    fn allow_shared(&self) -> Result<()> {
        let (device, fixed) =
            (&self.stream.context().device, self.loaded.resources.static_shared_bytes);
        let is_usual = self.shape.shared_bytes + fixed <= device.limits.usual_shared_bytes;
        if !is_usual && !device.is_vulkan() && !self.loaded.has_all_shared.load(Ordering::Acquire) {
            let most = device.limits.max_shared_bytes - fixed;
            device.call(|backend| {
                backend.cuda("more shared memory")?.allow_shared_bytes(self.loaded.id, most)
            })?;
            self.loaded.has_all_shared.store(true, Ordering::Release);
        }
        Ok(())
    }
}
