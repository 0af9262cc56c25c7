//! `uses`, `cfg`, and kernels that a `macro_rules!` writes.

use cudarun::prelude::*;

#[kernels]
mod physics {
    pub const GRAVITY: f32 = 9.5;

    #[derive(Clone, Copy, cudarun::DeviceCopy)]
    #[repr(C)]
    pub struct Body {
        pub mass: f32,
    }

    impl Body {
        pub fn weight(self) -> f32 {
            self.mass * scale()
        }
    }

    fn scale() -> f32 {
        if cfg!(test) { GRAVITY } else { 0.0 }
    }

    // No kernel reaches this, so it may do anything.
    impl std::fmt::Display for Body {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            write!(f, "{}", vec![self.mass.to_string()].concat())
        }
    }
}

use physics as mechanics;

#[kernels(uses(mechanics))]
mod lifting {
    pub use super::mechanics::Body;

    pub fn work(body: Body, height: f32) -> f32 {
        body.weight() * height
    }
}

// Both lead to one `Body`.
#[kernels(uses(self::lifting, crate::modules::physics, cudarun_tests::exported))]
mod crane {
    use crate::modules::physics::*;

    fn scale() -> f32 {
        2.0
    }

    #[kernel]
    pub fn lift(bodies: &[Body], out: &mut [f32]) {
        out[0] = lifting::work(bodies[0], scale()) + super::physics::GRAVITY;
        out[1] = cudarun_tests::exported::answer(out) as f32;
    }
}

#[kernel(uses(physics))]
fn weigh(body: physics::Body, out: &mut [f32]) {
    out[0] = body.weight();
}

#[test]
fn modules_are_shared_within_a_crate_and_across_crates() {
    let (gpu, body) = (Gpu::auto().unwrap(), physics::Body { mass: 2.0 });
    let mut out = gpu.zeros(2).unwrap();
    crane::lift(gpu.grid(1, 1), &gpu.upload(&[body]).unwrap(), &mut out).unwrap();
    // That crate is not built with `cfg(test)`, though this one is.
    assert_eq!(out.to_vec().unwrap(), [47.5, 42.0]);
    weigh(gpu.grid(1, 1), body, &mut out).unwrap();
    assert_eq!(out.to_vec().unwrap()[0], 19.0);
    assert_eq!((lifting::work(body, 1.0), body.to_string()), (19.0, "2".into()));
}

#[test]
fn a_panic_in_a_used_module_has_that_module_s_place() {
    let gpu = Gpu::auto().unwrap();
    let bodies = gpu.upload(&[physics::Body { mass: 2.0 }]).unwrap();
    crane::lift(gpu.grid(1, 1), &bodies, &mut gpu.zeros(1).unwrap()).unwrap();
    let place = format!("exported.rs:{}:", cudarun_tests::exported::LINE_OF_ASSERT);
    cudarun_tests::assert_fails(
        gpu.sync(),
        cudarun::ErrorKind::KernelPanic,
        &[&place, "too short"],
    );
}

cases! {
    configured {
        #[cfg(test)]
        fn which() -> u8 { 1 }
        #[cfg(not(test))]
        fn which() -> u8 { Vec::new().len() }

        #[cfg_attr(all(test, target_pointer_width = "64"), derive(Clone, Copy, PartialEq))]
        struct Pair(#[cfg(any())] f64, u8, u16);

        #[allow(dead_code)]
        enum Kind { #[cfg(any())] Gone, First, #[cfg(test)] Second }

        fn sum(a: u32, #[cfg(any())] b: u32) -> u32 { a }
    }

    fn cfg_works_everywhere(n, log) {
        #[cfg(any())]
        let n = 0;
        #[cfg(test)]
        { log.see(which()); }
        log.see([Kind::Second as u32, sum(n), #[cfg(any())] 5, Pair(1, 2).1 as u32]);
        log.see(match n { #[cfg(any())] 0 => false, _ => Pair(1, 2) == Pair(1, n as u16) });
        log.see([cfg!(test), cfg!(windows), cfg!(target_os = "linux")]);
    }
}

macro_rules! doubling {
    ($e:expr) => {
        #[kernels]
        mod doubled {
            pub fn value() -> i32 {
                $e * 2
            }

            #[kernel]
            pub fn store(out: &mut [i32]) {
                out[0] = value();
            }
        }
    };
}

doubling!(1 + 2);

macro_rules! unary {
    ($name:ident, |$x:ident| $value:expr) => {
        #[kernel]
        fn $name(data: &mut [i32]) {
            let $x = data[0];
            data[0] = -$value;
        }
    };
}

unary!(negated, |it| it - 1);

#[test]
fn a_macro_s_argument_keeps_its_grouping() {
    let gpu = Gpu::auto().unwrap();
    let mut out = gpu.zeros(1).unwrap();
    doubled::store(gpu.grid(1, 1), &mut out).unwrap();
    assert_eq!((out.to_vec().unwrap()[0], doubled::value()), (6, 6));
    negated(gpu.grid(1, 1), &mut out).unwrap();
    assert_eq!(out.to_vec().unwrap(), [-5]);
}

cases! {
    privacy {
        trait Scaled {
            const FACTOR: u32 = 2;
            fn scaled(&self) -> u32 { 3 }
        }

        impl Scaled for inner::Size {}

        mod inner {
            pub struct Size;

            impl Size {
                const FACTOR: u32 = 5;
                fn scaled(&self) -> u32 { 7 }
            }

            pub fn both() -> [u32; 2] { [Size::FACTOR, Size.scaled()] }
        }
    }

    fn a_private_member_yields_to_a_trait(_n, log) {
        log.see([[inner::Size::FACTOR, inner::Size.scaled()], inner::both()]);
    }
}
