//! Typed handles to the kernels of a run-time module.

#![allow(unsafe_code)]

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use cudarun_device::data::{ByValue, KnownArgument, ParameterType};
use cudarun_ptx::abi;

use crate::backend::{Address, EncodedMap, FunctionAttribute, Resources};
use crate::data::{DeviceCopy, Form, Layout, Param};
use crate::error::{Error, ErrorKind, Result};
use crate::launch::{Launch, Occupancy, Plan, SliceArg, value};
use crate::memory::{Slice, TensorMap, TensorMapMut};
use crate::module::{BlockRule, LoadedKernel, LoadedModule, Spec};
use crate::ordering::Claim;

/// A kernel whose parameters have been checked against `P`, from
/// [`Module::function`](super::Module::function).
///
/// Its `launch` takes a [`Launch`] and then one argument for each of `P`'s types. It is `unsafe`,
/// since nobody has promised that the kernel stays inside its buffers.
pub struct Function<P> {
    loaded: LoadedKernel,
    name: String,
    params: Vec<Param>,
    block: BlockRule,
    types: PhantomData<fn(P)>,
}

/// A type in a [`Function`]'s tuple: a [`DeviceCopy`] type, `bool`, `&[T]`, `&mut [T]`, an `Option`
/// of a slice, [`&TensorMap`](TensorMap), [`&mut TensorMapMut`](TensorMapMut),
/// [`&TextureView`](crate::texture::TextureView) or [`&mut SurfaceView`](crate::texture::SurfaceView). An enum goes as its integer.
#[diagnostic::on_unimplemented(message = "`{Self}` cannot be a kernel's parameter")]
pub trait Parameter: Sealed {}

/// A tuple of up to 24 [`Parameter`]s. One alone is written `(T,)`.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a tuple of a kernel's parameters")]
pub trait Parameters: SealedList {}

pub trait Sealed {
    /// What `launch` takes for it.
    type Argument<'a>;
    type Kind: for<'a> Passing<Argument<'a> = Self::Argument<'a>>;
}

impl<P: ParameterType<Kind: Passing>> Sealed for P {
    type Argument<'a> = <P::Kind as Passing>::Argument<'a>;
    type Kind = P::Kind;
}

/// How a parameter of one kind is passed.
pub trait Passing {
    type Argument<'a>;
    /// What the kernel gets.
    type Raw;
    const LAYOUT: &'static Layout;
    const IS_SLICE: bool = false;
    const IS_SHARED_SLICE: bool = false;
    const IS_MAP: bool = false;

    fn raw(argument: &Self::Argument<'_>) -> Self::Raw;

    fn claim<'a>(_argument: &'a Self::Argument<'_>, name: &'static str) -> Claim<'a> {
        Claim::nothing(name)
    }
}

pub trait SealedList {
    fn describe() -> Vec<ParameterInfo>;
}

pub struct ParameterInfo {
    pub(super) name: &'static str,
    pub(super) declared: &'static str,
    pub(super) layout: &'static Layout,
    pub(super) is_slice: bool,
    pub(super) is_shared_slice: bool,
    pub(super) is_map: bool,
}

impl<P: Sealed> Parameter for P {}

impl<T: KnownArgument + Copy> Passing for ByValue<T> {
    type Argument<'a> = T;
    type Raw = T;
    const LAYOUT: &'static Layout = T::ARGUMENT_LAYOUT;

    fn raw(argument: &T) -> T {
        *argument
    }
}

macro_rules! slices {
    ($($ty:ty => $argument:ty, $is_shared:literal;)*) => {$(
        impl<T: DeviceCopy> Passing for $ty {
            type Argument<'a> = $argument;
            type Raw = Address;
            const LAYOUT: &'static Layout = &Layout::of::<Address>("slice", Form::Pointer(T::LAYOUT));
            const IS_SLICE: bool = true;
            const IS_SHARED_SLICE: bool = $is_shared;

            fn raw(argument: &Self::Argument<'_>) -> Address {
                SliceArg::address(argument)
            }

            fn claim<'a>(argument: &'a Self::Argument<'_>, name: &'static str) -> Claim<'a> {
                SliceArg::claim(argument, name)
            }
        }
    )*};
}

slices! {
    &[T] => &'a Slice<T>, true;
    &mut [T] => &'a mut Slice<T>, false;
    Option<&[T]> => Option<&'a Slice<T>>, true;
    Option<&mut [T]> => Option<&'a mut Slice<T>>, false;
}

/// A [`TensorMapMut`] of any lifetime. If the argument named one, a launch would borrow the map for all of it.
pub trait AnyMapMut<T, const D: usize> {
    fn encoded(&self) -> &EncodedMap;
    fn claim(&self, name: &'static str) -> Claim<'_>;
}

impl<T, const D: usize> AnyMapMut<T, D> for TensorMapMut<'_, T, D> {
    fn encoded(&self) -> &EncodedMap {
        self.encoded()
    }

    fn claim(&self, name: &'static str) -> Claim<'_> {
        self.claim(name)
    }
}

macro_rules! maps {
    ($($ty:ty => $argument:ty;)*) => {$(
        impl<T: DeviceCopy, const D: usize> ParameterType for $ty {
            type Kind = Self;
        }

        impl<T: DeviceCopy, const D: usize> Passing for $ty {
            type Argument<'a> = $argument;
            type Raw = EncodedMap;
            const LAYOUT: &'static Layout = EncodedMap::LAYOUT;
            const IS_MAP: bool = true;

            fn raw(argument: &Self::Argument<'_>) -> EncodedMap {
                *argument.encoded()
            }

            fn claim<'a>(argument: &'a Self::Argument<'_>, name: &'static str) -> Claim<'a> {
                argument.claim(name)
            }
        }
    )*};
}

maps! {
    &TensorMap<'_, T, D> => &'a TensorMap<'a, T, D>;
    &mut TensorMapMut<'_, T, D> => &'a mut (dyn AnyMapMut<T, D> + 'a);
}

impl<P> Function<P> {
    pub(super) fn new(
        module: &Arc<LoadedModule>,
        kernel: &abi::Kernel,
        params: Vec<Param>,
    ) -> Result<Self> {
        let block = BlockRule {
            exact: kernel.exact_block,
            max_threads: kernel.max_block_threads,
            required: [0; 3],
            cluster: kernel.cluster,
        };
        let name = kernel.name().to_owned();
        let loaded = module.function(&kernel.symbol, &block)?.ok_or_else(|| {
            Error::new(
                ErrorKind::Unsupported,
                format!("`{name}` was not built for {}", module.tracker.device),
            )
        })?;
        Ok(Self { loaded, name, params, block, types: PhantomData })
    }

    /// Its registers and memory.
    pub fn resources(&self) -> Resources {
        self.loaded.resources
    }

    /// Like [`Kernel::attribute`](crate::Kernel::attribute).
    pub fn attribute(&self, attribute: FunctionAttribute) -> Result<i32> {
        self.loaded.attribute(attribute)
    }

    /// Like [`Kernel::set_attribute`](crate::Kernel::set_attribute).
    pub fn set_attribute(&self, attribute: FunctionAttribute, value: i32) -> Result<()> {
        self.loaded.set_attribute(attribute, value)
    }

    /// How well `launch`'s blocks would fill the device. Nothing runs.
    pub fn occupancy(&self, launch: Launch<'_>) -> Result<Occupancy> {
        Plan::occupancy(self.plan(&self.spec(), &launch)?)
    }

    fn spec(&self) -> Spec<'_> {
        Spec::new(&self.name, &self.params, self.block, true)
    }

    fn plan<'a>(&'a self, spec: &'a Spec<'a>, launch: &Launch<'a>) -> Result<Option<Plan<'a>>> {
        let (home, device) =
            (&self.loaded.module.tracker.device, &launch.stream().context().device);
        if !Arc::ptr_eq(home, device) {
            return Err(spec.refuse(format!(
                "its module is on {home}, but the stream is on another device, {device}; \
                 load it there too"
            )));
        }
        Plan::with(spec, launch, || Ok(&self.loaded))
    }
}

impl<P> fmt::Debug for Function<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.name, type_name::<P>())
    }
}

/// Implements the tuple of the names in brackets, and then each longer one.
macro_rules! tuples {
    ([$($ty:ident $argument:ident)*] $($next_ty:ident $next:ident $($rest:ident)*)?) => {
        impl<$($ty: Parameter),*> Parameters for ($($ty,)*) {}

        impl<$($ty: Parameter),*> SealedList for ($($ty,)*) {
            fn describe() -> Vec<ParameterInfo> {
                vec![$(ParameterInfo {
                    name: stringify!($argument),
                    declared: type_name::<$ty>(),
                    layout: $ty::Kind::LAYOUT,
                    is_slice: $ty::Kind::IS_SLICE,
                    is_shared_slice: $ty::Kind::IS_SHARED_SLICE,
                    is_map: $ty::Kind::IS_MAP,
                }),*]
            }
        }

        impl<$($ty: Parameter),*> Function<($($ty,)*)> {
            /// Queues the kernel.
            ///
            /// # Safety
            ///
            /// With these arguments and this shape, the kernel must stay inside its buffers, and write
            /// none that it is given as `&`. Each `DevicePtr` that it follows must lead into live memory.
            #[allow(clippy::too_many_arguments)]
            pub unsafe fn launch(&self, launch: Launch<'_>, $($argument: $ty::Argument<'_>),*) -> Result<()> {
                let spec = self.spec();
                let Some(plan) = self.plan(&spec, &launch)? else { return Ok(()) };
                let claims = &mut [$($ty::Kind::claim(&$argument, stringify!($argument)),)* plan.module_claim()];
                // SAFETY: the types were checked when the handle was made, and the caller promises the
                // rest. The raw values are temporaries that outlive the call.
                unsafe { plan.launch(&[$(value(&$ty::Kind::raw(&$argument))),*], claims) }
            }
        }

        tuples!(@next [$($ty $argument)*] $($next_ty $next $($rest)*)?);
    };
    (@next [$($done:ident)*] $ty:ident $argument:ident $($rest:ident)*) => {
        tuples!([$($done)* $ty $argument] $($rest)*);
    };
    (@next [$($done:ident)*]) => {};
}

tuples!([] A arg1 B arg2 C arg3 D arg4 E arg5 F arg6 G arg7 H arg8 I arg9 J arg10 K arg11 L arg12
    M arg13 N arg14 O arg15 P arg16 Q arg17 R arg18 S arg19 T arg20 U arg21 V arg22 W arg23 X arg24);
