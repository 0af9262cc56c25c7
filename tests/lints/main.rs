//! A user's crate with strict lints. CI runs clippy with warnings denied, so it fails if what the macros
//! write sets off any of them.

#![warn(missing_docs, unused_qualifications, unreachable_pub, trivial_casts, rust_2018_idioms)]
#![warn(clippy::pedantic, clippy::nursery)]

use cudarun::prelude::*;

/// What another module uses.
#[kernels]
pub mod base {
    use cudarun::prelude::*;

    mod inner {
        /// Reached through a glob.
        pub const OFFSET: u32 = 3;
    }
    pub use inner::*;

    /// A parameter with derives.
    #[derive(Clone, Copy, Debug, Default, PartialEq, DeviceCopy)]
    #[repr(C)]
    pub struct Body {
        /// In kilograms.
        pub mass: f32,
    }

    impl Body {
        /// A `const` method.
        #[must_use]
        pub const fn weight(self) -> f32 {
            self.mass * 2.0
        }
    }

    /// A parameter with a computed discriminant.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Mode {
        /// Does nothing.
        Idle,
        /// Adds up.
        Busy = 1 + 2,
    }

    /// A group, which gets a twin.
    #[derive(Clone, Copy, Debug)]
    pub enum Masses<'a, T> {
        /// One for each body.
        Each {
            /// In kilograms.
            values: &'a [T],
        },
        /// The same for all.
        All(Option<T>),
    }

    /// Takes each kind of grouped parameter.
    ///
    /// # Errors
    ///
    /// As any launcher.
    #[kernel]
    #[requires(lists.len() > 1, block.x == 32)]
    pub fn weigh(masses: Masses<'_, f32>, lists: &mut [&mut [f32]], scale: &f32) {
        if let Masses::Each { values } = masses {
            lists[0][0] = values[0] * scale;
        }
    }

    /// An array with a computed length.
    pub const TABLE: [u32; 2 * 2] = [1, 2, 3, 4];

    /// A body with an item and a closure.
    #[must_use]
    pub fn total(x: &[u32]) -> u32 {
        const BIAS: u32 = 1;
        x.iter().map(|v| v + BIAS).sum()
    }

    /// An opaque result.
    pub fn doubled(x: &[u32]) -> impl Iterator<Item = u32> {
        x.iter().map(|v| v * 2)
    }

    /// Only the host calls this. Its path starts at `crate`, which an exported macro must not repeat.
    #[must_use]
    pub const fn for_the_host() -> u32 {
        crate::HOST_ONLY
    }
}

const HOST_ONLY: u32 = 1;

/// Kernels of each form.
#[kernels(uses(base))]
pub mod scene {
    use cudarun::prelude::*;

    const TILE: u32 = 1;

    /// Takes each kind of parameter.
    #[kernel(block = (TILE, 1))]
    pub fn run(
        x: &[u32],
        body: base::Body,
        mode: base::Mode,
        on: bool,
        extra: Option<&[u32]>,
        out: &mut [u32],
    ) {
        let i = thread::index();
        assert!(i < out.len(), "too far: {i}");
        if !on {
            println!("{} {:?} {}", x[0], extra.map(<[u32]>::len), body.mass);
        }
        out[i] = match mode {
            base::Mode::Busy if body.weight() > 1.0 => {
                base::total(x) + base::OFFSET + base::TABLE[i] + base::doubled(x).sum::<u32>()
            }
            _ => u32::MAX,
        };
    }

    /// Has instances.
    #[kernel(T = [f32, f64], N = [4, 8], block = 32 * N)]
    pub fn scale<T: Float, const N: usize>(x: &mut [T], by: T) {
        for value in x.iter_mut().take(N) {
            *value *= by;
        }
    }

    /// Has candidates.
    #[kernel(T = [f32], (N, THREADS) = [(4, 32), (8, 64)], tune(N, THREADS), block = THREADS)]
    pub fn clear<T: Float, const N: usize, const THREADS: usize>(x: &mut [T]) {
        x[N] = T::ZERO;
    }

    /// Takes arrays, whose rank differs between its instances.
    #[kernel(D = [1, 2])]
    pub fn copy<const D: usize>(x: Option<Shaped<'_, u32, D>>, y: ShapedMut<'_, u32, D>) {
        for (index, out) in grid::each(y) {
            *out = x.map_or(0, |x| x[index]);
        }
    }

    /// Takes nothing.
    #[kernel]
    pub fn nothing() {}

    /// Has a pattern for a parameter.
    ///
    /// # Safety
    ///
    /// `x` is not empty.
    #[kernel]
    pub unsafe fn raw(x: &mut [u32], [a, b]: [u32; 2], _unused: i8) {
        // SAFETY: it touches only its operands.
        unsafe { ptx!("add.u32 {}, {}, {};", out(reg) x[0], in(reg) a, in(reg) b, options(pure)) };
    }
}

#[kernel(block = 1, N = [1], tune(N))]
fn lone<const N: usize>(x: &mut [f32], pair: [i8; 2]) {
    let tile = shared::<[f32; N]>();
    tile[0] = x[0].sqrt();
    block::sync();
    assert_eq!(pair, [1, 2], "bad {}", "text");
    x[0] = tile[0];
}

#[test]
fn the_linted_kernels_run() -> cudarun::Result<()> {
    let gpu = Gpu::auto()?;
    let (x, mut out, body) = (gpu.upload(&[5])?, gpu.zeros(1)?, base::Body { mass: 1.0 });
    scene::run(gpu.over(1), &x, body, base::Mode::Busy, true, None, &mut out)?;
    assert_eq!(out.to_vec()?, [20]);
    let mut y = gpu.upload(&[9.0])?;
    lone { N: 1 }.launch(gpu.over(1), &mut y, [1, 2])?;
    assert_eq!(y.to_vec()?, [3.0]);
    Ok(())
}
