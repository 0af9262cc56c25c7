//! `#[requires]`.

use cudarun::prelude::*;
use cudarun::{ErrorKind, Result};
use cudarun_tests::assert_fails;
use cudarun_tests::plain::{Mode, matmul};

#[test]
fn a_failure_shows_the_condition_and_the_values() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (a, mut c) = (gpu.zeros(6)?, gpu.zeros(6)?);
    let mut check = |launch, [m, n, k]: [i32; 3], phrases: &[&str]| {
        assert_fails(matmul(launch, m, n, k, &a, &a, &mut c), ErrorKind::InvalidLaunch, phrases);
    };
    let over = gpu.over(6);
    check(
        over,
        [2, 1, 4],
        &["`matmul`", "`a.len() >= m * k`, which is false", "a.len() = 6, m = 2, k = 4"],
    );
    check(over, [-2, 1, -3], &["negative value", "m = -2, k = -3"]);
    check(over, [1 << 16, 1, 1 << 16], &["overflows `i32`"]);
    check(gpu.grid(1, 32), [1, 1, 1], &["`block.x == 64`", "block.x = 32"]);
    Ok(())
}

const LIMIT: usize = 10;

/// Launches a kernel that requires `$condition`, with the arguments that the test lists.
macro_rules! verdict {
    ($gpu:ident, |$flag:ident, $byte:ident, $short:ident, $real:ident, $long:ident, $mode:ident, $out:ident| $condition:expr) => {{
        #[kernels(ptx = "kernels/plain.ptx")]
        unsafe extern "C" {
            #[requires($condition)]
            fn scalars(
                $flag: bool,
                $byte: u8,
                $short: i16,
                $real: f64,
                e: i8,
                $long: i64,
                $mode: Mode,
                $out: &mut [f64],
            );
        }
        let mut out = $gpu.zeros(9)?;
        let launch = $gpu.grid((2, 3), 4).shared_bytes(64);
        // SAFETY: the view has the seven elements that the kernel writes.
        unsafe { scalars(launch, true, 200, -3, 0.5, 0, 12, Mode::Keep, &mut out.slice_mut(1..)) }
    }};
}

macro_rules! cases {
    ($names:tt holds: $($holds:expr),*; fails: $($fails:expr => $phrase:literal),*;) => {
        let gpu = Gpu::auto()?;
        $(cases!(@one gpu $names $holds).expect(stringify!($holds));)*
        $(assert_fails(cases!(@one gpu $names $fails), ErrorKind::InvalidLaunch, &[$phrase]);)*
    };
    (@one $gpu:ident ($($name:ident),*) $condition:expr) => { verdict!($gpu, |$($name),*| $condition) };
}

#[test]
fn conditions_need_no_casts() -> Result<()> {
    // true, 200u8, -3i16, 0.5f64, 12i64, Mode::Keep, and 8 elements that start 8 bytes in.
    cases! {
        (flag, byte, short, real, long, mode, out)
        holds:
            byte + long == 212 && out.len() < long && out.len() <= LIMIT,
            short < 0 && short == -3 && short < out.len(),
            long / 5 == 2 && long % 5 == 2 && long - 13 == -1 && 1 << long == 4096 && long >> 2 == 3,
            long.div_ceil(5) == 3 && long.next_multiple_of(8) == 16 && long.pow(2) == 144,
            long.min(byte) == 12 && long.max(byte) == 200 && long & 4 != 0,
            long.is_multiple_of(4) && out.len().is_power_of_two() && !long.is_power_of_two(),
            byte as usize * 2 == 400 && real * long == 6 && real.is_finite(),
            flag && mode == Mode::Keep && matches!(mode, Mode::Keep) && flag == (long > 1),
            flag || long / 0 == 1,
            out.len() >= if flag { 8 } else { 9 },
            grid.x * grid.y * block.x == 24 && shared_bytes == out.len() * size_of::<f64>(),
            aligned(out, 8);
        fails:
            byte * 2 > 0 => "overflows `u8`",
            out.len() - 9 < 100 => "overflows `usize`",
            short * short > 0 => "negative value",
            short as u32 > 0 => "overflows `u32`",
            long % (byte - 200) == 0 => "division by zero",
            !(byte + byte < 0) => "overflows `u8`",
            real > 0.5 => "real = 0.5",
            !flag || mode == Mode::Negate => "flag = true, mode == Mode::Negate = false",
            aligned(out, 16) => "the address of out = ";
    }
    Ok(())
}

const SIDES: [u8; 3] = [4, 8, 16];

struct Area {
    cells: u8,
}

fn same<T>(value: T) -> T {
    value
}

/// Its methods have the names of some that are checked.
#[derive(Clone, Copy)]
struct Shape([usize; 2]);

impl Shape {
    fn product(&self) -> usize {
        self.0[0] * self.0[1]
    }

    fn abs(self) -> Self {
        Self([9, 9])
    }
}

impl std::ops::Index<usize> for Shape {
    type Output = usize;

    fn index(&self, axis: usize) -> &usize {
        &self.0[axis % 2]
    }
}

#[test]
fn a_users_own_methods_and_indexing_run_as_written() -> Result<()> {
    const SHAPE: Shape = Shape([2, 4]);
    static LIST: std::sync::LazyLock<Vec<u8>> = std::sync::LazyLock::new(|| vec![5, 6]);
    cases! {
        (flag, byte, short, real, long, mode, out)
        holds:
            out.len() == SHAPE.product() && SHAPE.abs().product() == 81 && SHAPE[out.len() + 1] == 4,
            [SHAPE; 2].iter().all(|it| it.product() == 8) && LIST[out.len() - 7] == 6;
        fails:
            LIST[out.len()] > 0 => "an index is out of range";
    }
    Ok(())
}

/// It is not `Copy`, and has no `Default`.
struct Size(usize);

impl Size {
    fn unwrap(self) -> Self {
        Self(self.0 + 1)
    }

    fn expect(&self, extra: usize) -> &usize {
        if extra > self.0 { &99 } else { &self.0 }
    }

    fn ilog2(&self) -> bool {
        self.0 > 2
    }

    fn next_power_of_two(self) -> usize {
        self.0 * 10
    }

    fn strict_add(self, other: Self) -> usize {
        self.0 + other.0 + 1
    }

    fn wrapping_div(&self, parts: usize) -> usize {
        self.0 + parts
    }
}

#[test]
fn only_a_standard_type_has_the_standard_unwrap_and_its_kin() -> Result<()> {
    cases! {
        (flag, byte, short, real, long, mode, out)
        holds:
            Size(out.len()).unwrap().unwrap().0 == 10 && *Size(3).expect(out.len()) == 99,
            Size(out.len()).ilog2() && Size(3).next_power_of_two() == 30,
            Size(1).strict_add(Size(out.len())) == 10 && Size(1).wrapping_div(0) == 1,
            (0..3).all(|i| Size(i).unwrap().0 > i && *Size(i).expect(0) == i),
            [Some(byte)].iter().all(|it| it.unwrap() == 200) && Ok::<_, ()>(long).expect("set") == 12,
            long.ilog(3) == 2 && byte.ilog10() == 2 && 5u8.next_power_of_two() == 8,
            std::num::NonZero::new(byte).unwrap().ilog2() == 7;
        fails:
            Size(out.len() - 9).unwrap().0 > 0 => "overflows `usize`",
            [None::<u8>].iter().all(|it| it.unwrap() < byte) => "`unwrap` has no value",
            u8::try_from(short).expect("small") < 1 => "`expect` has no value",
            long.ilog(1) < 99 => "`ilog` has no value";
    }
    Ok(())
}

#[test]
fn arithmetic_inside_other_forms_keeps_its_value() -> Result<()> {
    cases! {
        (flag, byte, short, real, long, mode, out)
        holds:
            std::cmp::max(long * long, 1) == 144 && same(2 * out.len()) == 16 && same(-3) == short,
            same(1 << long) == 4096 && same::<u64>(1 << 40) > 0 && same(byte >> long) == 0,
            same(real * 3.0) == 1.5 && same(-real).abs() == 0.5 && same(long as f32) == 12,
            (long - 20).abs() == 8 && long.isqrt() == 3 && long.ilog2() == 3 && short.abs() == 3,
            byte.clamp(1, 9) == 9 && long.rem_euclid(5) == 2 && out.len().next_power_of_two() == 8,
            SIDES[out.len() - 7] == 8 && SIDES[1..].len() == 2 && same(mode as i64) == same(Mode::Keep as i64),
            SIDES.iter().map(|&side| side as usize).product::<usize>() == 512,
            SIDES.iter().sum::<u8>() == 28 && *SIDES.iter().max().unwrap() == 16,
            SIDES.iter().all(move |side| side + byte < 255) && (0..3).all(|i| SIDES[i] >= SIDES[..=i][0]),
            { let twice = long * 2; twice + 1 } == 25 && (Area { cells: byte / 2 }).cells == 100,
            matches!(long % 5, 1 | 2 if byte - 1 > 0) && (0..long * 2).contains(&23),
            u8::try_from(long).unwrap() == 12 && byte.wrapping_mul(2) == 144,
            if let Some(half) = long.checked_div(2) { half * 3 == 18 } else { flag };
        fails:
            same(long + 1) < 0 => "same(long + 1) = 13";
    }
    Ok(())
}

#[test]
fn no_form_lets_arithmetic_wrap_or_panic() -> Result<()> {
    cases! {
        (flag, byte, short, real, long, mode, out)
        holds: flag;
        fails:
            std::cmp::max(byte * byte, 1) > 0 => "overflows `u8`",
            (byte + byte).count_ones() > 0 => "overflows `u8`",
            1u8.saturating_add(byte * 2) > 0 => "overflows `u8`",
            same(byte as i8) < 200 => "overflows `i8`",
            same(byte << 1) > 0 => "overflows `u8`",
            same(byte << long) == 0 => "overflows `u8`",
            same(-short) > 0 => "negative value",
            same(short * short) > 0 => "negative value",
            same(long.pow(40)) != 0 => "overflows `i64`",
            same(long / (long - 12)) > 0 => "division by zero",
            byte.mul(2) > 0 => "overflows `u8`",
            same(i64::MIN).abs() != 0 => "overflows `i64`",
            byte.next_power_of_two() < 1000 => "`next_power_of_two` has no value",
            short.ilog2() < 99 => "`ilog2` has no value",
            short.isqrt() < 99 => "negative value",
            long.clamp(long, 1) > 0 => "`clamp` has no value",
            byte.checked_mul(2).unwrap() > 0 => "`unwrap` has no value",
            (real / 0.0 * 0.0) as i32 == 0 => "overflows `i32`",
            SIDES[out.len()] > 0 => "index is out of range",
            SIDES[(byte + 56) as usize] > 0 => "overflows `u8`",
            SIDES.iter().product::<u8>() < 1 => "overflows `u8`",
            SIDES.iter().all(|side| side * byte < 255) => "overflows `u8`",
            (0..4).all(|i| SIDES[i] < 99) => "index is out of range",
            { let twice = byte * 2; twice } > 0 => "overflows `u8`",
            same(if flag { byte * 2 } else { 0 }) > 0 => "overflows `u8`",
            match mode { Mode::Keep if byte * 2 > 0 => true, _ => real > 0.0 } => "overflows `u8`",
            matches!(byte * 2, 0..) => "overflows `u8`",
            (byte * 2, 1).0 > 0 => "overflows `u8`",
            [byte * 2; 2][1] > 0 => "overflows `u8`",
            (Area { cells: byte * 2 }).cells > 0 => "overflows `u8`",
            same(byte * 2 > 0) => "overflows `u8`";
    }
    Ok(())
}
