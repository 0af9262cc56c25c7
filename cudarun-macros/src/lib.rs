//! The macros of [cudarun](https://docs.rs/cudarun). Use them through that crate.

#![forbid(unsafe_code)]

mod derive;
mod foreign;
mod in_place;
mod launcher;
#[cfg(feature = "compiler")]
mod native;
mod requires;
mod slice;
mod suggest;
mod tuning;

use cudarun_ptxgen::syntax::spell;
use proc_macro::TokenStream;

/// Checks kernel declarations against their source, embeds its code, and turns each into a launcher.
///
/// On a module, it compiles the [`#[kernel]`](macro@kernel) functions there, and `uses(path, ..)` names
/// other such modules whose items they may use.
///
/// The crate's front page has an example. A declaration `fn name(args..)` becomes
/// `fn name(launch: Launch<'_>, args..) -> Result<()>`, in which `&[T]` is `&Slice<T>`. It is an
/// `unsafe fn` unless it is declared `safe`: the author's promise that when its `requires` hold, the
/// kernel stays inside its buffers whatever they and its file's variables contain. A `static NAME: T`
/// becomes a `Symbol<T>`, for a `__device__` or `__constant__` variable. A `CUtensorMap` is declared as
/// `&TensorMap<T, D>` or `&mut TensorMapMut<T, D>`.
///
/// | Attribute | On | Meaning |
/// |---|---|---|
/// | `#[kernels(ptx = "path")]`, or `cu`, `cubin`, `fatbin` | the block | The file, relative to the crate's root. `concat!` and `env!` work. |
/// | `#[link_name = "ns::scale<float, 4>"]` | a kernel | Its symbol or C++ name, if not the function's. With `cu`, the name may use the file's enumerators, typedefs and constants. |
/// | `#[requires(a.len() >= m * k, ..)]` | a kernel | Conditions that are checked before each launch. |
/// | `#[instances(T = [f32, u8 = "byte"])]` | a generic kernel | What `{T}` in the link name stands for. `(R, C) = [(64, 64), (128, 32)]` gives only those pairs. |
/// | `#[tune(R, C)]` | a generic kernel | These const parameters only affect speed, as for [`#[kernel]`](macro@kernel). |
/// | `#[in_place(x = y)]` | a kernel | It copes with the input `x` being the output `y`. This adds a launcher `name_in_place`, which has no `x`. |
/// | `#[large_grid]` | a safe kernel | It copes with more than `i32::MAX` threads. |
/// | `#[len(x, y)]` | an integer | It is left out of the launcher, which passes the slices' common length. |
/// | `#[read_only]` | `&[T]`, `DevicePtr<T>` | The kernel does not write through it, though C++ lacks the `const`. |
/// | `#[link_name = "b"]` | a parameter | Its name in C++, where the two look swapped on purpose. |
/// | `#[reinterpret]` | a parameter or a `static` | Its type differs on purpose, so only size and alignment are checked. |
#[proc_macro_attribute]
pub fn kernels(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let is_mod =
        |token| matches!(token, proc_macro::TokenTree::Ident(it) if it.to_string() == "mod");
    if item.clone().into_iter().any(is_mod) {
        return kernel(arguments, item);
    }
    foreign::expand(arguments.into(), item.into()).into()
}

/// Compiles a function to PTX, and turns it into its launcher.
///
/// The module `cudarun::device` has an example. `fn name(args..)` becomes
/// `fn name(launch: Launch<'_>, args..) -> Result<()>`, in which `&[T]` is `&Slice<T>` and `Shaped<T, D>` is
/// `ShapedView<T, D>`. The launcher is safe, as every index is checked. An `unsafe fn` checks none, and its launcher is unsafe.
///
/// Parameters may be grouped in tuples, structs and enums. For a struct `Name` that holds slices, the launcher takes a
/// `NameArgs`, which has the same fields with buffers in them. `#[requires(x.len() >= n)]`, below `#[kernel]`, lists
/// conditions that are checked before each launch.
///
/// A lone kernel sees only the standard items. In a [`#[kernels]`](macro@kernels) module it also sees
/// that module's functions, types, traits and constants.
///
/// | Argument | Meaning |
/// |---|---|
/// | `block = 256`, `block = (32, 8)` | Every launch has blocks of this size. |
/// | `T = [f32, f64]`, `N = [4, 8]` | One instance for each combination of generic arguments. |
/// | `(R, C) = [(64, 64), (128, 32)]` | These parameters are tied: they take only the values that are listed together. |
/// | `tune(R, C)` | These const parameters only affect speed. See below. |
/// | `in_place(x = y)` | Adds a launcher `name_in_place`, which has no `x` and reads `y` in its place. A thread may then use only its own element of each. |
/// | `min_blocks = 2` | So many blocks must fit on a multiprocessor, which limits a thread's registers. It needs `block`. |
/// | `max_registers = 64` | A thread has at most so many registers. |
/// | `fast_math` | Floats may be fused, and division and the common functions of `f32` are approximate. |
/// | `arch = "sm_80"` | The oldest GPU that its `ptx!` suits. |
/// | `uses(crate::physics)` | For a lone kernel, the `#[kernels]` modules that it sees. |
///
/// A loop, in a kernel or in a helper, takes `#[unroll]` to write out all its rounds, `#[unroll(4)]` for four at a
/// time, or `#[unroll(1)]` for none. The count is any constant. The manual's page on tuning has an example.
///
/// With `tune(R, C)`, the kernel's name is also that of a struct with the fields `R` and `C`. `name::CANDIDATES` has
/// each value of it that the lists give, for `Stream::tune`. Its method `launch` is the launcher, less those parameters.
#[doc(alias("__global__", "__launch_bounds__", "__maxnreg__", "unroll"))]
#[proc_macro_attribute]
pub fn kernel(arguments: TokenStream, item: TokenStream) -> TokenStream {
    #[cfg(feature = "compiler")]
    return native::start(arguments.into(), item.into()).into();
    #[cfg(not(feature = "compiler"))]
    {
        let _ = (arguments, item);
        let message =
            "kernels in Rust need cudarun's `compiler` feature\nhelp: turn it on in Cargo.toml";
        syn::Error::new(proc_macro2::Span::call_site(), message).into_compile_error().into()
    }
}

#[cfg(feature = "compiler")]
#[doc(hidden)]
#[proc_macro_attribute]
pub fn configured(arguments: TokenStream, item: TokenStream) -> TokenStream {
    native::configured(arguments.into(), item.into()).into()
}

#[cfg(feature = "compiler")]
#[doc(hidden)]
#[proc_macro]
pub fn resume(tokens: TokenStream) -> TokenStream {
    native::resume(tokens.into()).into()
}

/// Implements `DeviceCopy` for a `#[repr(C)]` or `#[repr(transparent)]` struct whose fields have it.
#[proc_macro_derive(DeviceCopy)]
pub fn derive_device_copy(item: TokenStream) -> TokenStream {
    derive::expand(&syn::parse_macro_input!(item)).into()
}

/// The path of the module that holds everything which generated code names.
fn private() -> proc_macro2::TokenStream {
    quote::quote!(::cudarun::__private)
}
