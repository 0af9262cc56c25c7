//! The macro that compiles an operation's kernels.

/// Defines an [`Operation`](crate::algorithms::Operation), and compiles its kernels.
///
/// `join` must be associative, and need not be commutative: its first argument is the earlier one. Joining a value with
/// `identity`, on either side, must give that value. Both are code of a kernel. They see the standard library, `glam`
/// and the like, and the `#[kernels]` modules in `uses(..)`, which may be left out. Call the macro outside any function.
///
/// ```
/// use cudarun::algorithms;
/// use cudarun::prelude::*;
///
/// #[kernels]
/// mod lines {
///     /// The function `scale * x + shift`.
///     #[derive(Clone, Copy, cudarun::DeviceCopy)]
///     #[repr(C)]
///     pub struct Line {
///         pub scale: i32,
///         pub shift: i32,
///     }
/// }
///
/// algorithms::operation! {
///     const COMPOSE: Operation<lines::Line> = {
///         uses(lines),
///         identity: lines::Line { scale: 1, shift: 0 },
///         join: |a, b| lines::Line { scale: a.scale * b.scale, shift: a.shift * b.scale + b.shift },
///     };
/// }
///
/// fn main() -> cudarun::Result<()> {
///     let gpu = Gpu::auto()?;
///     let steps = gpu.filled(10, lines::Line { scale: 2, shift: 1 })?;
///     assert_eq!(COMPOSE.reduce(&gpu, &steps)?.shift, 1023);
///     Ok(())
/// }
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! __operation {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis const $name:ident: Operation<$item:ty> = {
            $(uses($($uses:tt)*),)?
            identity: $identity:expr,
            join: $join:expr $(,)?
        };
    )*) => {$(
        $crate::__operation! {
            @widening $(#[$attribute])* $visibility const $name: $item, $item;
            [$($($uses)*)?] $identity, $join, |item| item, |value| value
        }
    )*};
    (
        @widening $(#[$attribute:meta])* $visibility:vis const $name:ident: $item:ty, $value:ty;
        [$($uses:tt)*] $identity:expr, $join:expr,
        |$narrow:ident| $widened:expr, |$wide:ident| $narrowed:expr
    ) => {
        $(#[$attribute])*
        $visibility const $name: $crate::algorithms::Operation<$item, $value> =
            $crate::algorithms::__parts::Kernels {
                identity: $name::__identity,
                reduce: ($name::reduce_with::<$name::$name>, $name::__TILE),
                scan: ($name::scan_with::<$name::$name>, $name::__TILE),
                reduce_segments: ($name::reduce_segments_with::<$name::$name>, $name::__SEGMENT_TILE),
            }
            .into_operation();

        const _: () = ::core::assert!(
            ::core::mem::size_of::<$value>() <= 160,
            "an operation's type has at most 160 bytes; join its parts with an operation for each"
        );

        // The caller's code is in this module, so the names here must hide none of theirs.
        #[allow(non_snake_case, non_camel_case_types, clippy::upper_case_acronyms)]
        #[::cudarun::kernels(uses(::cudarun::algorithms::__parts::operation_parts, $($uses)*))]
        mod $name {
            #[allow(unused_imports, clippy::wildcard_imports)]
            use super::*;

            type __Item = $item;
            type __Value = $value;

            const __V: usize = operation_parts::shape(size_of::<__Item>()).0;
            const __R: usize = operation_parts::shape(size_of::<__Item>()).1;
            const __SHARE: usize = operation_parts::segment_share(size_of::<__Value>());
            pub(super) const __TILE: usize = operation_parts::THREADS * __V * __R;
            pub(super) const __SEGMENT_TILE: usize = operation_parts::THREADS * __SHARE;

            // The kernels are generic so that a profile or a panic shows this name.
            pub(super) struct $name;

            impl operation_parts::Monoid for $name {
                type Value = __Value;

                fn identity() -> __Value {
                    $identity
                }

                fn join(earlier: __Value, later: __Value) -> __Value {
                    operation_parts::apply(earlier, later, $join)
                }
            }

            impl operation_parts::Operator for $name {
                type Item = __Item;

                fn widen($narrow: __Item) -> __Value {
                    $widened
                }

                fn narrow($wide: __Value) -> __Item {
                    $narrowed
                }
            }

            pub(super) fn __identity() -> __Item {
                operation_parts::padding::<$name>()
            }

            #[kernel(block = operation_parts::THREADS, O = [$name])]
            pub(super) fn reduce_with<O: operation_parts::Operator<Item = __Item, Value = __Value>>(
                x: &[__Item],
                tiles: u32,
                earlier: Option<&[__Value]>,
                totals: Option<&mut [__Value]>,
                out: &mut [__Item],
            ) {
                operation_parts::reduce::<O, __V, __R>(x, tiles, earlier, totals, out);
            }

            #[kernel(block = operation_parts::THREADS, O = [$name])]
            pub(super) fn scan_with<O: operation_parts::Operator<Item = __Item, Value = __Value>>(
                x: &[__Item],
                out: &mut [__Item],
                start: __Item,
                is_inclusive: bool,
                board: (&mut [u64], u32),
            ) {
                operation_parts::scan::<O, __V, __R>(x, out, start, is_inclusive, board);
            }

            #[kernel(block = operation_parts::THREADS, O = [$name])]
            pub(super) fn reduce_segments_with<O: operation_parts::Operator<Item = __Item, Value = __Value>>(
                x: &[__Item],
                offsets: &[u32],
                is_wide: bool,
                splits: &[u64],
                out: &mut [__Item],
                board: (&mut [u64], u32),
            ) {
                let offsets = (offsets, is_wide);
                operation_parts::reduce_segments::<O, __SHARE, __SEGMENT_TILE>(x, offsets, splits, out, board);
            }
        }
    };
}
