//! The windows of one step of a pipeline, which lie one after another in a *stage*.

use super::copy::Copier;
use super::element::{Element, bytes_of};
use super::layout::Layout;
use super::{Shared, Window};

/// Only this crate can name it.
pub trait Stage: Copy {
    /// The bytes that are copied, and those that a stage takes.
    #[doc(hidden)]
    fn bytes() -> (u32, u32);
    #[doc(hidden)]
    fn copy_to(self, start: u32, copier: Copier);
}

/// What a [`pipeline`](super::pipeline) loads in one step: a [`Window`], or a tuple of up to four.
pub trait Windows: Stage {
    /// What the pipeline's body gets: a `&Shared` for each window.
    type Loaded<'a>;

    #[doc(hidden)]
    fn lend(start: u32, reserved: u32, body: impl FnOnce(Self::Loaded<'_>));
}

/// Each tile starts at a multiple of this, after which its swizzle repeats.
const ALIGNMENT: u32 = 1024;

impl<T: Element, const R: usize, const C: usize> Stage for Window<'_, T, R, C> {
    fn bytes() -> (u32, u32) {
        let bytes = (R * C) as u32 * bytes_of::<T>();
        (bytes, bytes.div_ceil(ALIGNMENT) * ALIGNMENT)
    }

    fn copy_to(self, start: u32, copier: Copier) {
        self.copy(Layout::of::<T, R, C>(start), copier);
    }
}

impl<T: Element, const R: usize, const C: usize> Windows for Window<'_, T, R, C> {
    type Loaded<'a> = &'a Shared<T, R, C>;

    fn lend(start: u32, reserved: u32, body: impl FnOnce(Self::Loaded<'_>)) {
        body(&Shared::at(start, reserved));
    }
}

macro_rules! tuple {
    ($($window:ident $T:ident $R:ident $C:ident)*) => {
        impl<$($T: Element, const $R: usize, const $C: usize),*> Stage for ($(Window<'_, $T, $R, $C>,)*) {
            fn bytes() -> (u32, u32) {
                (0 $(+ Window::<$T, $R, $C>::bytes().0)*, 0 $(+ Window::<$T, $R, $C>::bytes().1)*)
            }

            #[allow(unused_variables)]
            fn copy_to(self, start: u32, copier: Copier) {
                let ($($window,)*) = self;
                $($window.copy_to(start, copier); let start = start + Window::<$T, $R, $C>::bytes().1;)*
            }
        }

        impl<$($T: Element, const $R: usize, const $C: usize),*> Windows for ($(Window<'_, $T, $R, $C>,)*) {
            type Loaded<'a> = ($(&'a Shared<$T, $R, $C>,)*);

            #[allow(unused_variables)]
            fn lend(start: u32, reserved: u32, body: impl FnOnce(Self::Loaded<'_>)) {
                $(let $window = Shared::at(start, reserved); let start = start + Window::<$T, $R, $C>::bytes().1;)*
                body(($(&$window,)*));
            }
        }
    };
}

tuple!(a T0 R0 C0);
tuple!(a T0 R0 C0 b T1 R1 C1);
tuple!(a T0 R0 C0 b T1 R1 C1 c T2 R2 C2);
tuple!(a T0 R0 C0 b T1 R1 C1 c T2 R2 C2 d T3 R3 C3);
