//! A panic in a tile kernel is an error like any other, in each form, wherever it strikes and whoever it strikes.
//!
//! Each kernel gives `x * transposed w`, plus what it finds in `table` under some `keys`. The emulator adds a line to a
//! panic's message if a thread then hangs, misses a collective, or ends while a copy or a product runs.

use cudarun::prelude::*;
use cudarun::tile::Form;
use cudarun::{ErrorKind, Kernel, Result};
use half::bf16;

#[kernels]
mod faulty {
    use cudarun::prelude::*;
    use cudarun::tile::{self, Shared, Tile};
    use half::bf16;

    type Matrix<'a> = Shaped<'a, bf16, 2>;
    type Sum = Tile<f32, 128, 32>;

    pub const STEPS: usize = 11;
    pub const THREADS: usize = 256;

    /// The key of this thread in a step.
    fn own(keys: &[u32], step: usize) -> usize {
        keys[step * THREADS + thread::idx().x as usize] as usize
    }

    fn product(
        x: Matrix,
        w: Matrix,
        row: usize,
        mut before: impl FnMut(usize),
        mut after: impl FnMut(usize),
    ) -> Sum {
        let mut sum = Sum::splat(0.0);
        tile::pipeline(
            x.shape()[1] / 16,
            |step| (x.window::<128, 16>([row, step * 16]), w.window::<32, 16>([0, step * 16])),
            |step, (a, b)| {
                before(step);
                sum.add_product(a, b.transposed());
                after(step);
            },
        );
        sum
    }

    #[kernel(block = 256)]
    pub fn epilogue(
        x: Shaped<bf16, 2>,
        w: Shaped<bf16, 2>,
        keys: &[u32],
        table: &[f32],
        y: ShapedMut<f32, 2>,
    ) {
        for ([row, _], out) in y.tiles::<128, 32>() {
            let sum = product(x, w, row, |_| {}, |_| {});
            out.store(sum.map_indexed(|[r, c], v| {
                v + table[keys[(r * 32 + c) % (STEPS * THREADS)] as usize]
            }));
        }
    }

    #[kernel(block = 256)]
    pub fn before_products(
        x: Shaped<bf16, 2>,
        w: Shaped<bf16, 2>,
        keys: &[u32],
        table: &[f32],
        y: ShapedMut<f32, 2>,
    ) {
        for ([row, _], out) in y.tiles::<128, 32>() {
            let mut extra = 0.0;
            let sum = product(x, w, row, |step| extra += table[own(keys, step)], |_| {});
            out.store(sum.map(|v| v + extra));
        }
    }

    /// In a loop that the lanes leave in different rounds, with a collective of the warp's behind it.
    #[kernel(block = 256)]
    pub fn after_products(
        x: Shaped<bf16, 2>,
        w: Shaped<bf16, 2>,
        keys: &[u32],
        table: &[f32],
        y: ShapedMut<f32, 2>,
    ) {
        for ([row, _], out) in y.tiles::<128, 32>() {
            let mut extra = 0.0;
            let chase = |step| {
                let mut key = own(keys, step);
                while key > 0 {
                    extra += table[key];
                    key /= 2;
                }
                if thread::idx().x & 32 == 0 {
                    extra = warp::sum(extra);
                }
            };
            let sum = product(x, w, row, |_| {}, chase);
            out.store(sum.map(|v| v + extra));
        }
    }

    /// All threads fail together, with copies on their way.
    #[kernel(block = 256)]
    pub fn in_windows(
        x: Shaped<bf16, 2>,
        w: Shaped<bf16, 2>,
        keys: &[u32],
        table: &[f32],
        y: ShapedMut<f32, 2>,
    ) {
        for ([row, _], out) in y.tiles::<128, 32>() {
            let mut sum = Sum::splat(0.0);
            tile::pipeline(
                x.shape()[1] / 16,
                |step| {
                    let key = keys[step * THREADS..][..THREADS]
                        .iter()
                        .fold(0, |most, &key| key.max(most));
                    let row = row + table[key as usize] as usize;
                    (x.window::<128, 16>([row, step * 16]), w.window::<32, 16>([0, step * 16]))
                },
                |_, (a, b)| sum.add_product(a, b.transposed()),
            );
            out.store(sum);
        }
    }

    #[kernel(block = 256)]
    pub fn in_from_fn(
        x: Shaped<bf16, 2>,
        w: Shaped<bf16, 2>,
        keys: &[u32],
        table: &[f32],
        y: ShapedMut<f32, 2>,
    ) {
        for ([row, _], out) in y.tiles::<128, 32>() {
            let mut sum = Sum::splat(0.0);
            tile::pipeline(
                x.shape()[1] / 16,
                |step| x.window::<128, 16>([row, step * 16]),
                |step, a| {
                    let b = Shared::<bf16, 32, 16>::from_fn(|[r, c]| {
                        let key = keys[step * THREADS + (r * 16 + c) % THREADS];
                        w[[r, step * 16 + c]] + bf16::from_f32(table[key as usize])
                    });
                    sum.add_product(a, b.transposed());
                },
            );
            out.store(sum);
        }
    }

    /// The copies of two pipelines are on their way.
    #[kernel(block = 256)]
    pub fn nested(
        x: Shaped<bf16, 2>,
        w: Shaped<bf16, 2>,
        keys: &[u32],
        table: &[f32],
        y: ShapedMut<f32, 2>,
    ) {
        for ([row, _], out) in y.tiles::<128, 32>() {
            let (mut sum, mut extra) = (Sum::splat(0.0), 0.0);
            tile::pipeline(
                x.shape()[1] / 16,
                |step| x.window::<128, 16>([row, step * 16]),
                |step, a| {
                    tile::pipeline(
                        3,
                        |inner| w.window::<32, 16>([inner * 32, step * 16]),
                        |_, b| {
                            sum.add_product(a, b.transposed());
                            extra += table[own(keys, step)];
                        },
                    );
                },
            );
            out.store(sum.map(|v| v + extra));
        }
    }

    /// Whether the loop ends depends on what a thread has failed to load.
    #[kernel(block = 256)]
    pub fn steering(
        x: Shaped<bf16, 2>,
        w: Shaped<bf16, 2>,
        keys: &[u32],
        table: &[f32],
        y: ShapedMut<f32, 2>,
    ) {
        for ([row, _], out) in y.tiles::<128, 32>() {
            let (mut sum, mut step) = (Sum::splat(0.0), 0);
            while step != STEPS {
                let a = x.window::<128, 16>([row, step * 16]).share();
                sum.add_product(&a, w.window::<32, 16>([0, step * 16]).share().transposed());
                step += block::sum(table[own(keys, step)] + 1.0) as usize / THREADS;
            }
            out.store(sum);
        }
    }

    /// Each block waits for the one before, and only the first can panic.
    #[kernel(block = 256)]
    pub fn turnstile(
        x: Shaped<bf16, 2>,
        w: Shaped<bf16, 2>,
        keys: &[u32],
        table: &[f32],
        y: ShapedMut<f32, 2>,
        turn: &mut [u32],
    ) {
        let (is_first, mut extra) = (thread::idx().x == 0, 0.0);
        for ([row, _], out) in y.tiles::<128, 32>() {
            let wait = |_| while is_first && atomic::load(&mut turn[0]) < block::idx().x {};
            let sum = product(x, w, row, wait, |step| {
                if block::idx().x == 0 {
                    extra += table[own(keys, step)];
                }
            });
            out.store(sum.map(|v| v + extra));
        }
        if is_first {
            atomic::add(&mut turn[0], 1);
        }
    }

    /// The message has a value of the product's.
    #[kernel(block = 256)]
    pub fn asserting(x: Shaped<bf16, 2>, w: Shaped<bf16, 2>, at: usize, y: ShapedMut<f32, 2>) {
        for ([row, _], out) in y.tiles::<128, 32>() {
            let mut sum = Sum::splat(0.0);
            tile::pipeline(
                x.shape()[1] / 16,
                |step| (x.window::<128, 16>([row, step * 16]), w.window::<32, 16>([0, step * 16])),
                |step, (a, b)| {
                    sum.add_product(a, b.transposed());
                    sum = sum.map_indexed(|[r, c], v| {
                        assert!(step != 5 || (row + r) * 32 + c != at, "it is {v}");
                        v
                    });
                },
            );
            out.store(sum);
        }
    }
}

use faulty::{STEPS, THREADS};

const ROWS: usize = 3 * 128;
const DEPTH: usize = STEPS * 16;
const TABLE: usize = 5;
const FORMS: [Form; 3] = [Form::Plain, Form::Mma, Form::Wgmma];

fn entry(index: usize) -> f32 {
    (index * 7 % 5) as f32 - 2.0
}

/// The product's element, over so many steps.
fn expected(index: usize, steps: usize) -> f32 {
    let (row, column) = (index / 32, index % 32);
    (0..steps * 16).map(|k| entry(row * DEPTH + k) * entry(column * DEPTH + k + 1)).sum()
}

struct Factors(Buffer<bf16>, Buffer<bf16>);

impl Factors {
    fn new(gpu: &Gpu) -> Result<Self> {
        let upload = |len: usize, shift: usize| {
            gpu.upload(
                &(0..len).map(|index| bf16::from_f32(entry(index + shift))).collect::<Vec<_>>(),
            )
        };
        Ok(Self(upload(ROWS * DEPTH, 0)?, upload(32 * DEPTH, 1)?))
    }
}

#[track_caller]
fn assert_panics(outcome: Result<Vec<f32>>, ending: &str, case: &str) {
    let Err(error) = outcome else { panic!("{case}: there was no panic") };
    assert_eq!(error.kind(), ErrorKind::KernelPanic, "{case}: {error}");
    assert!(error.to_string().ends_with(ending), "{case}: {error}");
}

/// Runs a kernel with bad keys in several places, and then with none.
fn strike(
    name: &str,
    launch: impl Fn(&Gpu, Form, &Factors, &Buffer<u32>, &Buffer<f32>) -> Result<Vec<f32>>,
) -> Result<()> {
    let gpu = Gpu::auto()?;
    let (factors, table) = (Factors::new(&gpu)?, gpu.zeros(TABLE)?);
    let keys = |bad: std::ops::Range<usize>| {
        let key = |index| if bad.contains(&index) { 77 } else { (index % TABLE) as u32 };
        gpu.upload(&(0..STEPS * THREADS).map(key).collect::<Vec<_>>())
    };
    for form in FORMS {
        // The thread that starts TMA, another, a warp, a warpgroup and all, from the first step to the last.
        for (step, threads) in [
            (0, 0..1),
            (9, 0..1),
            (1, 200..201),
            (10, 37..38),
            (4, 96..128),
            (8, 128..256),
            (2, 0..256),
        ] {
            let keys = keys(step * THREADS + threads.start..step * THREADS + threads.end)?;
            let case = format!("{form:?}, step {step}, threads {threads:?}");
            assert_panics(
                launch(&gpu, form, &factors, &keys, &table),
                "the len is 5 but the index is 77",
                &case,
            );
        }
        let y = launch(&gpu, form, &factors, &keys(0..0)?, &table)?;
        assert!((0..y.len()).all(|index| y[index] == expected(index, STEPS)), "{form:?}");
    }
    if gpu.compute_capability() == (9, 0) {
        let kernel = Kernel::named(name)?;
        assert_eq!(FORMS.map(|form| kernel.tile_launches(form)), [8; 3]);
    }
    Ok(())
}

macro_rules! tests {
    ($($test:ident: $kernel:ident $(, $words:literal)?;)*) => {$(
        #[test]
        fn $test() -> Result<()> {
            strike(stringify!($kernel), |gpu, form, Factors(x, w), keys, table| {
                let mut y = gpu.zeros(ROWS * 32)?;
                let (x, w) = (x.shaped([ROWS, DEPTH]), w.shaped([32, DEPTH]));
                let launch = gpu.grid(2, 256).tile_form(form);
                faulty::$kernel(launch, x, w, keys, table, y.shaped_mut([ROWS, 32]) $(, &mut gpu.zeros($words)?)?)?;
                y.to_vec()
            })
        }
    )*};
}

tests! {
    a_panic_between_two_tiles_is_an_error: epilogue;
    a_panic_before_a_product_is_an_error: before_products;
    a_panic_while_a_product_runs_is_an_error: after_products;
    a_panic_of_the_whole_block_waits_for_its_copies: in_windows;
    a_panic_while_a_tile_is_made_is_an_error: in_from_fn;
    a_panic_waits_for_the_copies_of_two_pipelines: nested;
    a_failed_load_steers_no_loop: steering;
    no_block_waits_for_one_that_has_panicked: turnstile, 1;
}

#[test]
fn a_message_has_the_finished_product() -> Result<()> {
    let gpu = Gpu::auto()?;
    let Factors(x, w) = Factors::new(&gpu)?;
    for form in FORMS {
        for at in [0, 77 * 32 + 9, ROWS * 32 - 1] {
            let (launch, mut y) = (gpu.grid(2, 256).tile_form(form), gpu.zeros(ROWS * 32)?);
            faulty::asserting(
                launch,
                x.shaped([ROWS, DEPTH]),
                w.shaped([32, DEPTH]),
                at,
                y.shaped_mut([ROWS, 32]),
            )?;
            assert_panics(y.to_vec(), &format!("it is {}", expected(at, 6)), &format!("{form:?}"));
        }
    }
    Ok(())
}

#[test]
fn only_a_check_that_may_split_the_block_slows_a_pipeline() -> Result<()> {
    for (name, is_slowed) in [("epilogue", false), ("in_windows", false), ("before_products", true)]
    {
        let (_, ptx) = cudarun::__private::compiled_images(Kernel::named(name)?).last().unwrap();
        // The innermost loop around the first wait for a stage.
        let wait = ptx.find("mbarrier.try_wait").unwrap();
        let round = ptx[..wait].rmatch_indices("\n$L").find_map(|(start, _)| {
            let label = ptx[start + 1..].split(':').next()?;
            Some(&ptx[start..wait + ptx[wait..].find(&format!("bra {label};"))?])
        });
        let round = round.unwrap();
        assert!(round.contains("wgmma.mma_async"), "{round}");
        assert_eq!(round.contains("bar.red") || round.contains("vote"), is_slowed, "{round}");
    }
    Ok(())
}

#[test]
#[ignore = "needs ptxas"]
fn toolkit_ptxas_lets_products_run_on_past_checks() {
    let ours = Kernel::all().filter(|kernel| kernel.source_path().contains("lockstep"));
    let images: Vec<_> = ours.flat_map(cudarun::__private::compiled_images).collect();
    assert!(images.iter().filter(|image| image.1.contains("wgmma.mma_async")).count() >= 9);
    for (_, ptx) in images {
        let account = cudarun_tests::toolkit::assemble(ptx);
        assert!(!account.contains("warning") && !account.contains("serialized"), "{account}");
    }
}
