//! Which macro a name or a path means, and macros that define kernels.

use cudarun::prelude::*;

crate::fragments::twins! {
    order {
        macro_rules! which { () => { 1 }; }
        const FIRST: u32 = which!();
        macro_rules! which { () => { 2 }; }

        mod hidden {
            macro_rules! which { () => { 3 }; }
            pub const OWN: u32 = which!();
        }
        #[macro_use]
        mod leaking {
            macro_rules! leaked { () => { which!() * 10 }; }
        }
        mod early {
            use super::late::*;
            pub const SUM: u32 = renamed!() + super::late::original!();
        }
        mod late {
            macro_rules! original { () => { 4 }; }
            pub(super) use {original, original as renamed};
        }
        #[cfg(not(test))]
        macro_rules! which { () => { 5 }; }
    }

    fn the_last_definition_in_scope_counts(n, log) {
        log.see([FIRST, which!(), hidden::OWN, leaked!(), early::SUM, n]);
        {
            macro_rules! which { () => { 6 }; }
            macro_rules! matches { ($e:expr, $any:pat) => { $e }; }
            log.see([which!(), leaked!(), matches!(n, 0)]);
        }
        log.see((which!(), matches!(n, 0)));
    }
}

#[kernels]
#[macro_use]
mod tools {
    pub fn mix(a: u32) -> u32 {
        a.rotate_left(7) ^ 1
    }

    macro_rules! mixed {
        ($e:expr) => {{
            let a = $e;
            $crate::macro_scopes::tools::mix(a) + $e
        }};
    }

    macro_rules! elementwise {
        ($($name:ident |$x:ident| $value:expr;)*) => {$(
            #[kernel(block = 32)]
            pub fn $name(values: &mut [u32]) {
                for (_, value) in grid::each(values) {
                    let $x = *value;
                    *value = $value;
                }
            }
        )*};
    }
    pub(crate) use elementwise as kernels_for;

    elementwise! {
        stir |value| mixed!(value);
    }

    macro_rules! countdown {
        () => { 0 };
        ($first:tt $($rest:tt)*) => { 1 + countdown!($($rest)*) };
    }

    /// What it gives is for the host alone.
    pub fn described() -> String {
        macro_rules! show {
            ($e:expr) => {
                format!(concat!(stringify!($e), " = {}"), $e)
            };
        }
        show!(2 * 3) + &countdown!(a b).to_string()
    }
}

#[kernels(uses(tools, cudarun_tests::exported))]
mod users {
    use cudarun_tests::answer_to;

    tools::kernels_for! {
        stir_twice |a| mixed!(mixed!(a));
        answer |a| answer_to!(a) + cudarun_tests::answer_to!(0);
    }
}

#[kernel(uses(tools))]
#[requires(values.len() >= 2)]
fn alone(values: &mut [u32]) {
    macro_rules! at {
        ($index:expr) => {
            values[$index]
        };
    }
    at!(0) = mixed!(at!(1));
}

#[test]
fn macros_define_kernels_and_cross_modules_and_crates() {
    let gpu = Gpu::auto().unwrap();
    let mut values = gpu.upload(&[3, 4]).unwrap();
    tools::stir(gpu.fitted(), &mut values).unwrap();
    users::stir_twice(gpu.fitted(), &mut values).unwrap();
    let [_, second] = [3, 4].map(|a| mixed!(mixed!(mixed!(a))));
    alone(gpu.grid(1, 1), &mut values).unwrap();
    users::answer(gpu.fitted(), &mut values).unwrap();
    assert_eq!(values.to_vec().unwrap(), [mixed!(second) + 84, second + 84]);
    assert_eq!(tools::described(), "2 * 3 = 62");
}
