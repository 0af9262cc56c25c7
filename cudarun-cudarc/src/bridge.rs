#![allow(unsafe_code)]

use std::ffi::c_void;
use std::sync::Arc;

use cudarc::driver::{CudaSlice, CudaStream, DevicePtrMut as _};
use cudarun::__private::adapter::{Link, error};
use cudarun::{Buffer, DeviceCopy, DevicePtr, Error, ErrorKind, Gpu, Result};
use smallvec::SmallVec;

use crate::{Borrowable, Lendable};

/// A stream of cudarun's that takes turns with one of cudarc's. Make one and keep it.
///
/// # A kernel's panic
///
/// cudarc's reads cannot know that a kernel panicked, and give whatever it left. The error comes, once, from
/// [`Bridge::sync`], or from the first [`borrow`](Bridge::borrow) or [`lend`](Bridge::lend) that starts after the panic.
/// If the bridge is dropped before either, it prints the error on stderr.
#[derive(Debug)]
pub struct Bridge {
    link: Link,
    theirs: Arc<CudaStream>,
}

impl Bridge {
    /// A bridge to `stream`, which may be the default or the per-thread stream.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](ErrorKind::InvalidArgument) unless its context is a primary one, as from `CudaContext::new`.
    pub fn new(stream: &Arc<CudaStream>) -> Result<Self> {
        // SAFETY: the stream keeps its context alive.
        let gpu = unsafe { Gpu::from_raw_context(stream.context().cu_ctx().cast()) }?;
        Ok(Self { link: Link::new(gpu)?, theirs: stream.clone() })
    }

    /// The device, with the stream that [`Bridge::borrow`] gives its closure.
    pub fn gpu(&self) -> &Gpu {
        self.link.gpu()
    }

    /// cudarc's stream.
    pub fn stream(&self) -> &Arc<CudaStream> {
        &self.theirs
    }

    /// Shows `work` cudarc's slices as cudarun's. What it queues on them, on any stream, comes after cudarc's work
    /// so far and before cudarc's next. So the slices may be read, written or dropped as soon as this returns, even if
    /// `work` fails or panics.
    ///
    /// A graph that captures one of the slices can be launched only inside `work`. A slice of the per-thread stream may
    /// go to any thread next, so its work is ordered with every thread's.
    ///
    /// # Errors
    ///
    /// Whatever `work` returns. Before it runs:
    ///
    /// - [`KernelPanic`](ErrorKind::KernelPanic) for [an earlier call's kernel](Bridge#a-kernels-panic).
    /// - [`InvalidArgument`](ErrorKind::InvalidArgument) if a slice is of another device or context, or while either
    ///   library captures a graph.
    pub fn borrow<B: Borrowable, R>(
        &self,
        slices: B,
        work: impl FnOnce(&Gpu, B::Slices<'_>) -> Result<R>,
    ) -> Result<R> {
        let mut streams = SmallVec::<[_; 2]>::from_elem(covering(&self.theirs), 1);
        let (mut memory, mut checked) = (SmallVec::<[_; 4]>::new(), Ok(()));
        let mut slices = Accessed(slices);
        slices.0.visit(&mut |access| {
            // The use has only begun.
            std::mem::forget(access.end);
            // cudarc does not always order a slice's own stream with others, and frees it there.
            let home = covering(access.home);
            if !streams.contains(&home) {
                streams.push(home);
            }
            match self.check_home(access.home).and(access.memory) {
                Ok(slice) => memory.push(slice),
                Err(refusal) => checked = Err(refusal),
            }
        });
        checked?;
        // SAFETY: the slices keep their streams alive, which are of our context. Each has waited for its slice's
        // earlier uses, and will tell the later ones and free it. Only a `&mut` gives a slice for writing.
        unsafe {
            self.link.borrow(&streams, &memory, |loans| {
                work(self.gpu(), slices.0.slices(&mut loans.iter_mut()))
            })
        }
    }

    /// Shows `work` cudarun's slices in a form that cudarc's calls take, and returns what it returns. What it queues
    /// on [cudarc's stream](Bridge::stream) is ordered like a launch that takes those slices.
    ///
    /// # Errors
    ///
    /// Those that [`Bridge::borrow`] has before its closure runs. It also fails if `work` leaves cudarc's stream
    /// capturing. Nothing can wait for that stream then, so the slices' buffers refuse all work and are never freed.
    pub fn lend<L: Lendable, R>(
        &self,
        mut slices: L,
        work: impl FnOnce(L::Slices<'_>) -> R,
    ) -> Result<R> {
        let mut uses = Vec::new();
        let lent = slices.slices(&self.theirs, &mut uses);
        // SAFETY: the stream is of our context, and we keep it alive.
        unsafe { self.link.lend(self.theirs.cu_stream().cast(), &uses, || work(lent)) }
    }

    /// Takes `slice` over for good, as a buffer that a graph may keep. Its first use comes after cudarc's work so far.
    /// cudarun drops `slice` some time after its last.
    ///
    /// # Errors
    ///
    /// Those that [`Bridge::borrow`] has before its closure runs.
    pub fn adopt<T: DeviceCopy>(&self, mut slice: CudaSlice<T>) -> Result<Buffer<T>> {
        self.borrow(&mut slice, |_, _| Ok(()))?;
        let (home, len) = (slice.stream().clone(), slice.len());
        let address = DevicePtr::from_address(slice.device_ptr_mut(&home).0);
        // SAFETY: `slice` owns the memory and nothing else can use it. Our stream has waited for its earlier uses.
        unsafe { self.gpu().adopt_memory(address, len, slice) }
    }

    /// Waits for the work on both streams.
    ///
    /// # Errors
    ///
    /// [`KernelPanic`](ErrorKind::KernelPanic), once, if [a kernel has panicked](Bridge#a-kernels-panic).
    pub fn sync(&self) -> Result<()> {
        let theirs = self.theirs.synchronize().map_err(Error::other);
        self.link.sync().and(theirs)
    }

    fn check_home(&self, home: &CudaStream) -> Result<()> {
        let (found, own) = (home.context(), self.theirs.context());
        if found.cu_ctx() == own.cu_ctx() {
            // That is where cudarc leaves the failure of a wait.
            return found.check_err().map_err(Error::other);
        }
        let message = format!(
            "a slice is in another context, on GPU {}, than the bridge's on GPU {}; copy it over with \
             `clone_dtod`, or make a bridge to its own stream",
            found.ordinal(),
            own.ordinal()
        );
        Err(error(ErrorKind::InvalidArgument, message))
    }
}

/// A stream that is in order with `stream`, whichever thread its slices are sent to.
///
/// The per-thread handle names another stream on each thread, and cudarc does not order those. CUDA orders them all
/// with the default stream.
fn covering(stream: &CudaStream) -> *mut c_void {
    const CU_STREAM_PER_THREAD: usize = 2;
    match stream.cu_stream() {
        handle if handle.addr() == CU_STREAM_PER_THREAD => std::ptr::null_mut(),
        handle => handle.cast(),
    }
}

/// Tells cudarc of the slices' use when it has ended, even by unwinding.
struct Accessed<B: Borrowable>(B);

impl<B: Borrowable> Drop for Accessed<B> {
    fn drop(&mut self) {
        self.0.visit(&mut |access| drop(access.end));
    }
}
