//! The stable members that a kernel lacks, and why.

/// A page of the documentation, some of its members, and the reason.
pub const MISSING: &[(&str, &str, &str)] = &[(
    "option::Option",
    "as_pin_ref as_pin_mut",
    "`Pin` serves futures and the heap, which a kernel has not",
)];
