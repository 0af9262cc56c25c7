//! Modules that pass on what other modules have.

use cudarun::prelude::*;

#[kernels]
pub mod base {
    pub const fn one() -> u32 {
        1
    }

    pub mod nested {
        pub const TWO: u32 = crate::exports::base::one() + super::super::base::ONE;

        pub enum Side {
            Left = 3,
        }
    }

    const ONE: u32 = 1;

    pub trait Twice {
        fn twice(self) -> Self;
    }

    impl Twice for u32 {
        fn twice(self) -> u32 {
            2 * self
        }
    }
}

#[kernels(uses(base, cudarun_tests::exported))]
mod facade {
    extern crate core as standard;

    pub use cudarun_tests::exported::*;

    pub use super::base::nested::Side::*;
    pub use super::base::{self as renamed, one as unit, *};

    pub fn largest() -> u32 {
        standard::cmp::max(one(), 4)
    }
}

#[kernels(uses(facade))]
mod second_facade {
    pub use crate::exports::facade::*;
}

#[kernels(uses(second_facade))]
mod user {
    use super::second_facade::*;

    #[kernel]
    pub fn all(out: &mut [u32]) {
        let found = [one(), nested::TWO, Left as u32, largest(), unit().twice(), renamed::one()];
        out[..6].copy_from_slice(&found);
        out[6] = answer(&[0.0; 2]) as u32;
    }
}

#[kernel(uses(facade))]
fn alone(out: &mut [u32]) {
    use facade::*;
    out[0] = facade::nested::TWO.twice() + one();
}

#[test]
fn globs_pass_items_on_through_modules_and_crates() {
    let gpu = Gpu::auto().unwrap();
    let mut out = gpu.zeros(7).unwrap();
    user::all(gpu.grid(1, 1), &mut out).unwrap();
    alone(gpu.grid(1, 1), &mut out).unwrap();
    assert_eq!(out.to_vec().unwrap(), [5, 2, 3, 4, 2, 1, 42]);
}
