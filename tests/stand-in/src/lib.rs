//! Poses as the CUDA driver. It logs each call, keeps real memory and runs no kernel.
//!
//! It is as unhelpful as a driver may be: work stays pending, and freed memory stays taken, until a
//! sync. `STAND_IN` holds its settings, such as `version=11040,devices=2`, which `state.rs` lists.
//!
//! Each function is unsafe as its namesake in `cuda.h` is.

#![allow(non_snake_case, clippy::missing_safety_doc)]

mod control;
mod cudarc;
mod device;
mod graph;
mod host;
mod images;
mod ipc;
mod libraries;
mod memory;
mod module;
mod queries;
mod state;
mod stream;
mod virtual_memory;
mod vulkan;

/// Defines driver functions whose bodies get the state, and end in success unless they return.
macro_rules! exports {
    ($($needs:ident fn $name:ident($state:ident $(, $arg:tt: $ty:ty)*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        #[allow(unused_variables, unused_unsafe)]
        pub unsafe extern "C" fn $name($($arg: $ty),*) -> u32 {
            $crate::state::call(stringify!($name), stringify!($needs) == "in_context", |$state| {
                // SAFETY: the caller passes what `cuda.h` asks for.
                unsafe { $body };
                Ok(())
            })
        }
    )*};
}

pub(crate) use exports;
