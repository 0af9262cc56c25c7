//! Number constants from outside a module, as values.

use cudarun::prelude::*;

type Real = f64;

const GRAVITY: f32 = 9.8;
const TINY: Real = 1e-300;
const SHIFT: u8 = 3;
const BELOW_ZERO: i8 = -5;
const IS_ON: bool = true;
const LETTER: char = 'é';
const HUGE: u128 = u128::MAX / 7;
static SEED: u64 = 0xfedc_ba98_7654_3210;
const GREETING: &str = "hello";

mod config {
    pub const STEPS: usize = super::triple(LIMIT);
    pub const LIMIT: usize = 2;
}

const fn triple(n: usize) -> usize {
    3 * n
}

/// No text declares these, and one has a namesake of another type.
macro_rules! undeclared {
    ($($name:ident as $ty:ty = $value:expr;)*) => { $(const $name: $ty = $value;)* };
}

undeclared! {
    DAMPING as f32 = 0.75;
    LIMIT as u16 = 40;
}

cases! {
    values {
        use crate::constants::{BELOW_ZERO, TINY, GRAVITY, HUGE, IS_ON, LETTER, SEED, SHIFT};

        const STEPS: usize = crate::constants::config::STEPS;
        const COMPUTED: usize = crate::constants::triple(STEPS) + 1;
        const DERIVED: (usize, [f32; 2]) = (STEPS * COMPUTED, [GRAVITY / 2.0, 1.0]);

        struct Scaled<const N: usize>;

        impl<const N: usize> Scaled<N> {
            const TOTAL: usize = N * STEPS;
        }
    }

    fn each_type_keeps_its_bits(n, log) {
        log.see((GRAVITY.sqrt() * n as f32, TINY));
        log.see((n << SHIFT, BELOW_ZERO));
        log.see((BELOW_ZERO as i64, IS_ON));
        log.see(LETTER as u32);
        log.see((HUGE / (n as u128 + 1), SEED));
        for step in 0..crate::constants::config::STEPS {
            log.see(step);
        }
    }

    fn constants_inside_are_made_of_them(n, log) {
        const NEAR: u8 = SHIFT + 1;
        log.see([STEPS, COMPUTED, DERIVED.0, Scaled::<3>::TOTAL]);
        log.see(DERIVED.1[n as usize % 2]);
        log.see(match n as u8 { NEAR => 1, crate::constants::SHIFT => 2, _ => 3 });
        log.see(matches!(Some(n as u8), Some(SHIFT)));
    }

    fn a_type_can_follow_from_the_use(n, log) {
        use crate::constants::{DAMPING, LIMIT};
        log.see(DAMPING * n as f32);
        log.see((n as u16).min(LIMIT));
    }
}

#[kernels]
mod physics {
    use super::*;

    const SCALE: f32 = DAMPING * 2.0;

    pub fn fall(seconds: f32) -> f32 {
        super::GRAVITY * seconds * SCALE
    }

    /// It is no number, which does not matter to the host.
    pub fn is_greeting(text: &str) -> bool {
        GREETING == text
    }
}

#[kernel(uses(physics))]
fn alone(x: &mut [f32]) {
    x[0] = physics::fall(x[0]);
    x[1] *= DAMPING;
    x[2] = match x.len() as u8 {
        SHIFT => config::STEPS as f32,
        _ => 0.0,
    };
}

#[test]
fn a_lone_kernel_and_a_used_module_see_the_constants_around_them() {
    let gpu = Gpu::auto().unwrap();
    let mut x = gpu.upload(&[2.0, 4.0, 0.0]).unwrap();
    alone(gpu.grid(1, 1), &mut x).unwrap();
    assert_eq!(x.to_vec().unwrap(), [physics::fall(2.0), 3.0, 6.0]);
    assert!(physics::is_greeting("hello"));
}
