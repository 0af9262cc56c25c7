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
                identity: $name::identity_item,
                reduce: ($name::reduce_with::<$name::$name>, $name::REDUCE_TILE),
                scan: ($name::scan_with::<$name::$name>, $name::SCAN_TILE),
                reduce_segments: ($name::reduce_segments_with::<$name::$name>, $name::SEGMENT_TILE),
            }
            .into_operation();

        #[allow(non_snake_case, non_camel_case_types, clippy::upper_case_acronyms, clippy::module_inception)]
        #[::cudarun::kernels(uses(::cudarun::algorithms::__parts::operation_parts, $($uses)*))]
        mod $name {
            use operation_parts::{Monoid, Operator, THREADS};

            type Item = $item;
            type Value = $value;

            const REDUCE: (usize, usize) = operation_parts::reduce_shape(size_of::<Item>());
            const SCAN: (usize, usize) = operation_parts::scan_shape(size_of::<Item>());
            const SHARE: usize = operation_parts::segment_share(size_of::<Value>());
            pub(super) const REDUCE_TILE: usize = THREADS * REDUCE.0 * REDUCE.1;
            pub(super) const SCAN_TILE: usize = THREADS * SCAN.0 * SCAN.1;
            pub(super) const SEGMENT_TILE: usize = THREADS * SHARE;

            // The kernels are generic so that a profile or a panic shows this name.
            pub(super) struct $name;

            impl Monoid for $name {
                type Value = Value;

                fn identity() -> Value {
                    $identity
                }

                fn join(earlier: Value, later: Value) -> Value {
                    operation_parts::apply(earlier, later, $join)
                }
            }

            impl Operator for $name {
                type Item = Item;

                fn widen($narrow: Item) -> Value {
                    $widened
                }

                fn narrow($wide: Value) -> Item {
                    $narrowed
                }
            }

            pub(super) fn identity_item() -> Item {
                <$name as Operator>::narrow(<$name as Monoid>::identity())
            }

            #[kernel(block = THREADS, O = [$name])]
            pub(super) fn reduce_with<O: Operator<Item = Item, Value = Value>>(
                x: &[Item],
                tiles: u32,
                earlier: Option<&[Value]>,
                totals: Option<&mut [Value]>,
                out: &mut [Item],
            ) {
                operation_parts::reduce::<O, { REDUCE.0 }, { REDUCE.1 }>(x, tiles, earlier, totals, out);
            }

            #[kernel(block = THREADS, O = [$name])]
            pub(super) fn scan_with<O: Operator<Item = Item, Value = Value>>(
                x: &[Item],
                out: &mut [Item],
                start: Item,
                is_inclusive: bool,
                board: &mut [u64],
            ) {
                operation_parts::scan::<O, { SCAN.0 }, { SCAN.1 }>(x, out, start, is_inclusive, board);
            }

            #[kernel(block = THREADS, O = [$name])]
            pub(super) fn reduce_segments_with<O: Operator<Item = Item, Value = Value>>(
                x: &[Item],
                offsets: &[u32],
                is_wide: bool,
                splits: &[u64],
                out: &mut [Item],
                board: &mut [u64],
            ) {
                let offsets = (offsets, is_wide);
                operation_parts::reduce_segments::<O, SHARE, SEGMENT_TILE>(x, offsets, splits, out, board);
            }
        }
    };
}
