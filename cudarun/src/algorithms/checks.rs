//! What the algorithms ask of their arguments, before they queue anything.

use crate::error::{Error, Result};

/// An argument's name and its length.
pub(super) type Length = (&'static str, usize);

pub(super) fn same_len(
    algorithm: &str,
    (name, len): Length,
    (other, wanted): Length,
) -> Result<()> {
    if len == wanted {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "`{algorithm}` needs `{name}` to be as long as `{other}`, but their lengths are {len} and \
         {wanted}; pass a view of the longer, from `slice` or `slice_mut`"
    )))
}

/// For an argument that takes one result.
pub(super) fn one_element(algorithm: &str, (name, len): Length) -> Result<()> {
    if len == 1 {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "`{algorithm}` writes one element to `{name}`, whose length is {len}; pass a buffer of \
         one element, or a view such as `slice_mut(i..=i)`"
    )))
}
