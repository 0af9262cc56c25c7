//! What a speculative image assumes of its launch. The compiler writes it, and the runtime tests it.
//!
//! It is a list of steps for a machine with numbered slots and one running sum. Slot 0 holds 1, and each step that
//! gives a number fills the next slot. All arithmetic is exact: an overflow fails the test.

/// The most slots.
pub const SLOTS: usize = 64;
/// The most factors of a product.
pub const DEGREE: usize = 5;
/// Every size is less.
pub const SIZE_LIMIT: i64 = 1 << 31;
/// What [`Step::Aligned`] asks for.
pub const ALIGNMENT: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// Gives an unsigned field of an argument, which must be at least so much and less than [`SIZE_LIMIT`].
    Size(Field, u8),
    /// Gives the number of blocks along an axis.
    Grid(u8),
    /// Gives the number of a block's threads along an axis.
    Block(u8),
    /// Gives the bytes of dynamic shared memory.
    Shared,
    /// Gives a quotient, rounded down. The divisor must be positive.
    Div(u8, u8),
    Min(u8, u8),
    Max(u8, u8),
    PowerOfTwo(u8),
    /// Gives 0 for a negative number, and otherwise 1.
    Flag(u8),
    /// Adds a product of a constant and some slots to the sum.
    Term(i64, [u8; DEGREE]),
    /// Gives the sum, and starts another.
    Keep,
    /// Asks that the sum not be negative, and starts another.
    Require,
    /// Asks that an argument be an address that is a multiple of [`ALIGNMENT`].
    Aligned(u16),
}

/// The argument's position, an offset in it, and a size of at most 8 bytes.
pub type Field = (u16, u16, u8);

/// Whether a launch with this grid, block and dynamic shared memory meets the precondition. `read` gives a field of its arguments.
#[inline]
pub fn holds(
    steps: &[Step],
    (grid, block, shared): ([u32; 3], [u32; 3], u32),
    read: impl Fn(Field) -> u64,
) -> bool {
    let run = || {
        let (mut slots, mut filled, mut sum) = ([1i64; SLOTS], 0, 0i64);
        for &step in steps {
            let at = |slot: u8| slots[usize::from(slot) % SLOTS];
            let number = match step {
                Step::Size(field, least) => i64::try_from(read(field))
                    .ok()
                    .filter(|it| (least.into()..SIZE_LIMIT).contains(it))?,
                Step::Grid(axis) => (*grid.get(usize::from(axis))?).into(),
                Step::Block(axis) => (*block.get(usize::from(axis))?).into(),
                Step::Shared => shared.into(),
                Step::Div(a, b) => (at(b) > 0).then(|| at(a).div_euclid(at(b)))?,
                Step::Min(a, b) => at(a).min(at(b)),
                Step::Max(a, b) => at(a).max(at(b)),
                Step::PowerOfTwo(a) => (0..63).contains(&at(a)).then(|| 1 << at(a))?,
                Step::Flag(a) => (at(a) >= 0).into(),
                Step::Keep => std::mem::take(&mut sum),
                Step::Term(mut product, factors) => {
                    for &factor in factors.iter().take_while(|&&factor| factor != 0) {
                        product = product.checked_mul(at(factor))?;
                    }
                    sum = sum.checked_add(product)?;
                    continue;
                }
                Step::Require if std::mem::take(&mut sum) >= 0 => continue,
                Step::Aligned(index) if read((index, 0, 8)).is_multiple_of(ALIGNMENT) => continue,
                Step::Require | Step::Aligned(_) => return None,
            };
            filled += 1;
            *slots.get_mut(filled)? = number;
        }
        Some(())
    };
    run().is_some()
}
