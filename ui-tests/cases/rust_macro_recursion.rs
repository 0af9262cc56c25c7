#![recursion_limit = "512"]

use cudarun::prelude::*;

#[kernel]
pub fn k(x: &mut [u32]) {
    macro_rules! count {
        () => { 0 };
        ($first:tt $($rest:tt)*) => { 1 + count!($($rest)*) };
    }
    macro_rules! fourfold {
        ([] $($all:tt)*) => { count!($($all)*) };
        ([$round:tt $($rounds:tt)*] $($all:tt)*) => { fourfold!([$($rounds)*] $($all)* $($all)* $($all)* $($all)*) };
    }
    x[0] = fourfold!([1 2 3 4] a);
}

fn main() {}
