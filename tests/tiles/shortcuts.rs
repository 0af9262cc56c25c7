//! The passes that only tile kernels get must change no bit, also where their quick forms do not apply.

use cudarun::__private::compiled_ptx;
use cudarun::prelude::*;
use cudarun::tile::Form;
use cudarun::{Kernel, Result};
use cudarun_tests::random::Random;

#[kernels]
mod kernels {
    use cudarun::prelude::*;
    use cudarun::tile::{self, Rows, Tile};
    use half::f16;

    /// The five masks, for an element's place and two numbers of any size.
    pub fn shows(mask: usize, [r, c]: [usize; 2], a: usize, b: usize) -> bool {
        match mask {
            0 => a.wrapping_add(c) <= b.wrapping_add(r),
            1 => c < a && r.wrapping_add(b) >= c,
            2 => r.wrapping_add(a).wrapping_sub(c) < b,
            3 => (c as i32).wrapping_sub(r as i32).wrapping_add(a as i32) > b as i32,
            _ => a == 7 || !(c.wrapping_add(b) > 40 && r > 3),
        }
    }

    #[kernel(block = 32)]
    pub fn masked(x: Shaped<f32, 2>, a: usize, b: usize, mut y: ShapedMut<f32, 3>) {
        let tile = x.window::<16, 32>([0, 0]).load();
        #[unroll]
        for mask in 0..5 {
            let shown = tile.map_indexed(|at, v| if shows(mask, at, a, b) { v } else { -1.0 });
            for (_, out) in y.at_mut(mask).tiles::<16, 32>() {
                out.store(shown);
            }
        }
    }

    #[kernel(block = 32)]
    pub fn divided(x: Shaped<f32, 2>, divisors: &[f32], y: ShapedMut<f32, 2>) {
        for ([row, _], out) in y.tiles::<16, 32>() {
            let divisors = Rows::from_fn(|r| divisors[row + r]);
            out.store(x.window([row, 0]).load().zip_rows(divisors, |a, b| a / b));
        }
    }

    /// Each block keeps a count from tile to tile, and no tile's steps are another's.
    #[kernel(block = 128)]
    pub fn counted(x: Shaped<f16, 3>, steps: &[u32], counts: &mut [u32], y: ShapedMut<f32, 3>) {
        let mut count = 0;
        for ([matrix, row, _], out) in y.tiles::<64, 16>() {
            let (x, mut sum) = (x.at(matrix), Tile::<f32, 64, 16>::splat(0.0));
            tile::pipeline(
                steps[matrix] as usize,
                |step| (x.window::<64, 16>([row, 16 * step]), x.window::<16, 16>([0, 16 * step])),
                |_, (a, b)| sum.add_product(a, b.transposed()),
            );
            out.store(sum);
            count += 1;
        }
        if thread::idx().x == 0 {
            counts[block::idx().x as usize] = count;
        }
    }
}

fn ptx(name: &str) -> Result<&'static str> {
    Ok(compiled_ptx(Kernel::named(name)?))
}

#[test]
fn a_mask_hides_the_same_elements_when_its_sums_wrap() -> Result<()> {
    let gpu = Gpu::auto()?;
    let values: Vec<f32> = (0..16 * 32).map(|it| it as f32).collect();
    let (x, mut y) = (gpu.upload(&values)?, gpu.zeros::<f32>(5 * values.len())?);
    let near = |middle: usize| [-33, -9, 0, 7, 25].map(|by| middle.wrapping_add_signed(by));
    let numbers = [near(0), near(1 << 31), near(1 << 63)].concat();
    for (&a, &b) in numbers.iter().flat_map(|a| numbers.iter().map(move |b| (a, b))) {
        kernels::masked(gpu.grid(1, 32), x.shaped([16, 32]), a, b, y.shaped_mut([5, 16, 32]))?;
        let wanted =
            (0..5 * 512).map(|at| match kernels::shows(at / 512, [at / 32 % 16, at % 32], a, b) {
                true => values[at % 512],
                false => -1.0,
            });
        assert!(y.to_vec()?.into_iter().eq(wanted), "with {a:#x} and {b:#x}");
    }
    Ok(())
}

#[test]
fn a_shared_divisor_gives_the_bits_of_a_division() -> Result<()> {
    assert!(ptx("divided")?.contains("fma.rn.f32"), "the quick form is gone");
    let (gpu, mut random) = (Gpu::auto()?, Random(5));
    let rows = if gpu.is_software() { 1 << 11 } else { 1 << 18 };
    let mut number = |row: usize, spread: usize| {
        // Ones and zeros at either end of the digits make the quotients that are hardest to round.
        let (bits, run) = (random.bits() as u32, (1 << random.below(23)) - 1);
        let digits = [bits, bits | run, bits & !run, !(bits & run), bits & run][random.below(5)];
        let exponent = match row / 16 % 4 {
            0 => 126 + random.below(3),
            1 | 2 => 127 - spread + random.below(2 * spread),
            _ if random.below(16) > 0 => 127,
            _ => [0, 1, 30, 56, 57, 86, 87, 167, 197, 198, 254, 255][random.below(12)],
        };
        f32::from_bits(bits & 1 << 31 | (exponent as u32) << 23 | digits & 0x7f_ffff)
    };
    let dividends: Vec<f32> = (0..rows * 32).map(|at| number(at / 32, 70)).collect();
    let divisors: Vec<f32> = (0..rows).map(|row| number(row, 40)).collect();
    let (x, mut y) = (gpu.upload(&dividends)?, gpu.zeros::<f32>(rows * 32)?);
    kernels::divided(
        gpu.fitted(),
        x.shaped([rows, 32]),
        &gpu.upload(&divisors)?,
        y.shaped_mut([rows, 32]),
    )?;
    for (at, found) in y.to_vec()?.into_iter().enumerate() {
        let (a, b) = (dividends[at], divisors[at / 32]);
        let is_same = found.to_bits() == (a / b).to_bits() || found.is_nan() && (a / b).is_nan();
        assert!(is_same, "{a:e} / {b:e} gave {found:e}");
    }
    Ok(())
}

#[test]
fn a_block_that_loads_its_next_tile_early_does_each_once() -> Result<()> {
    let text = ptx("counted")?;
    let next_tile = text.rfind("mbarrier.init").zip(text.find("wgmma.mma_async"));
    assert!(next_tile.is_some_and(|(start, product)| start > product), "it does not load early");

    let (gpu, steps, [rows, depth]) = (Gpu::auto()?, [3, 0, 12, 1, 9], [100, 192]);
    let element = |at: usize| (at * 7 % 5) as f32 - 2.0;
    let x = gpu.upload(&Vec::from_iter(
        (0..5 * rows * depth).map(|at| half::f16::from_f32(element(at))),
    ))?;
    let wanted = (0..5 * rows * 16).map(|at| {
        let (matrix, row, column) = (at / 16 / rows, at / 16 % rows, at % 16);
        let line = |line: usize| {
            (0..16 * steps[matrix] as usize)
                .map(move |k| element((matrix * rows + line) * depth + k))
        };
        line(row).zip(line(column)).fold(0.0, |sum, (a, b)| sum + a * b)
    });
    let wanted: Vec<f32> = wanted.collect();
    for blocks in [1, 3, 10, 11] {
        let (mut y, mut counts) =
            (gpu.upload(&vec![f32::NAN; wanted.len()])?, gpu.zeros::<u32>(blocks)?);
        let (x, shaped) = (x.shaped([5, rows, depth]), y.shaped_mut([5, rows, 16]));
        kernels::counted(gpu.grid(blocks, 128), x, &gpu.upload(&steps)?, &mut counts, shaped)?;
        assert_eq!(y.to_vec()?, wanted);
        assert_eq!(counts.to_vec()?.iter().sum::<u32>(), 10);
    }
    let has_tma = gpu.compute_capability() == (9, 0);
    assert_eq!(Kernel::named("counted")?.tile_launches(Form::Wgmma), if has_tma { 4 } else { 0 });
    Ok(())
}
