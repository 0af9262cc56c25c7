//! How a constant from outside a `#[kernels]` module gets into a kernel's PTX, while the user's crate compiles.

/// Gives the constant with this number, for the module that has this type.
pub trait Handed<const NUMBER: u64> {
    const BITS: u128;
}

#[diagnostic::on_unimplemented(
    message = "a kernel takes this constant from outside for a `{Ours}`, but it is a `{Self}`",
    label = "the macro cannot see its type",
    note = "if it is a number, write `const INSIDE: {Self} = ..;` in the kernel or its module, and use that",
    note = "otherwise move it into the `#[kernels]` module"
)]
pub trait TakenFor<Ours> {}

#[diagnostic::do_not_recommend]
impl<T> TakenFor<T> for T {}

pub const fn taken_for<Ours, T: TakenFor<Ours>>(value: T) -> T {
    value
}
