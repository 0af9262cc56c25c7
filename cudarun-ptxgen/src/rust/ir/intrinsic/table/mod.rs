//! The rows, in a file for each kind. [`Row`] says what each field means.

use cudarun_device::device::{F8E4M3, F8E5M2};
use cudarun_ptx::Target;

use super::Bounds::{Any, BelowBlock, BelowGrid, Block, Grid, SharedBytes, Width, Within};
use super::Cost::{Cheap, Slow};
use super::Form::{Immediate, Only, Signed, Unsigned};
use super::Memory::{Anything, Flag, Nothing, Operand, Texels};
use super::Ptx::{
    Acquiring, Atomic, GridBarrier, Image, Product, Replaced, Since, Stopping, TensorCopy, Text,
};
use super::Uniform::{AlongRow, ByOperands, ByRow, Never, Participants};
use super::Update::{AddHalf, Combine, CompareAndSwap, Keep, Swap};
use super::{Half, Row, Slot, Stop, fold};
use crate::rust::ir::eval::{real, rounded};
use crate::rust::ir::{Convergence, Type};

const fn sm(number: u32) -> Target {
    Target::numbered(number)
}

/// A row is `Variant = "name" [what T may be] (operands) -> (results) { the other fields }`.
macro_rules! table {
    (@slot T) => { Slot::T };
    (@slot Rest) => { Slot::Rest };
    (@slot $ty:ident) => { Slot::Is(Type::$ty) };
    ([] $(
        $(#[$doc:meta])*
        $variant:ident = $name:literal [$($ty:ident),*] ($($operand:ident),*) -> ($($result:ident),*)
        {
            form: $form:expr, reads: $reads:expr, writes: $writes:expr, convergence: $convergence:expr,
            uniformity: $uniformity:expr, bounds: $bounds:expr, cost: $cost:expr, sm: $sm:expr, isa: $isa:expr,
            fold: $fold:expr, ptx: $ptx:expr, spirv: $spirv:expr,
        }
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Intrinsic {
            $($(#[$doc])* $variant,)*
        }

        impl Intrinsic {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn row(self) -> &'static Row {
                static ROWS: &[Row] = &[$(Row {
                    name: $name,
                    types: &[$(Type::$ty),*],
                    operands: &[$(table!(@slot $operand)),*],
                    results: &[$(table!(@slot $result)),*],
                    form: $form, reads: $reads, writes: $writes, convergence: $convergence,
                    uniformity: $uniformity, bounds: $bounds, cost: $cost, sm: $sm, isa: $isa,
                    fold: $fold, ptx: $ptx,
                    #[cfg(feature = "spirv")]
                    spirv: {
                        #[allow(unused_imports, reason = "each row uses few of them")]
                        use super::spirv::names::*;
                        $spirv
                    },
                }),*];
                &ROWS[self as usize]
            }
        }
    };
}

/// Defines a macro that adds one file's rows to those that it is given, and hands them to the next macro in a list.
macro_rules! rows {
    ($name:ident: $($rows:tt)*) => { rows!(($) $name $($rows)*); };
    (($d:tt) $name:ident $($rows:tt)*) => {
        macro_rules! $name {
            ([$d next:ident $d($d later:ident)*] $d($d earlier:tt)*) => {
                $d next! { [$d($d later)*] $d($d earlier)* $($rows)* }
            };
        }
    };
}

#[macro_use]
mod approximations;
#[macro_use]
mod atomics;
#[macro_use]
mod byte_floats;
#[macro_use]
mod carries;
#[macro_use]
mod collectives;
#[macro_use]
mod floats;
#[macro_use]
mod images;
#[macro_use]
mod integers;
#[macro_use]
mod markers;
#[macro_use]
mod narrow_floats;
#[macro_use]
mod paired_floats;
#[macro_use]
mod pointers;
#[macro_use]
mod position;
#[macro_use]
mod tiles;

integers!([carries floats narrow_floats paired_floats byte_floats approximations position pointers markers collectives atomics tiles images table]);
