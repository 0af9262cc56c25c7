//! A driver's compiler works out from the constants that it sees what a value may be, and simplifies the next step by that.
//! So each of some odd constants goes through each of several first steps, and then through each of several second ones.

macro_rules! steps {
    ($name:ident, $ty:ident, [$($constant:expr),*], |$a:ident, $b:ident, $k:ident| [$($first:expr),*], |$v:ident| [$($second:expr),*]) => {
        pub mod $name {
            pub use code::*;

            pub fn names() -> Vec<String> {
                let mut names = Vec::new();
                for constant in [$(stringify!($constant)),*] {
                    for first in [$(stringify!($first)),*] {
                        let name = |second| format!("{second} with v = {first} and k = {constant}");
                        names.extend([$(stringify!($second)),*].map(name));
                    }
                }
                names
            }

            #[cudarun::kernels]
            #[allow(clippy::unnecessary_cast)]
            mod code {
                use cudarun::prelude::*;

                fn seconds($v: $ty, give: &mut impl FnMut($ty)) {
                    $(give($second);)*
                }

                fn firsts($a: $ty, $b: $ty, $k: $ty, give: &mut impl FnMut($ty)) {
                    $(seconds($first, give);)*
                }

                pub fn each(a: $ty, b: $ty, mut give: impl FnMut($ty)) {
                    $(firsts(a, b, $constant, &mut give);)*
                }

                #[kernel]
                pub fn apply(cases: &[[$ty; 2]], count: usize, results: &mut [$ty]) {
                    let i = thread::index();
                    if let Some(&[a, b]) = cases.get(i) {
                        let mut at = i * count;
                        each(a, b, |value| {
                            results[at] = value;
                            at += 1;
                        });
                    }
                }
            }
        }
    };
}

macro_rules! steps_of {
    ($name:ident, $ty:ident) => {
        steps! { $name, $ty,
            [$ty::INFINITY, $ty::NEG_INFINITY, $ty::NAN, 0.0, -0.0, -0.5],
            |a, b, k| [a * k, k - a.abs(), a / k, a.mul_add(b, k), if a < b { k } else { a as u32 as $ty }],
            |v| [
                (-v).abs().trunc(),
                (-v.abs()).trunc(),
                $ty::from_bits(v.to_bits() & !(-0.0 as $ty).to_bits()).trunc(),
                (-v).is_nan() as u8 as $ty,
                v as f32 as f64 as $ty,
                v as i32 as $ty,
                v as i16 as $ty
            ]
        }
    };
}

steps_of!(single_steps, f32);
steps_of!(double_steps, f64);
