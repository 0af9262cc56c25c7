//! The stable members that a kernel lacks, and why.

/// A page of the documentation, some of its members, and the reason.
pub const MISSING: &[(&str, &str, &str)] = &[
    ("char", "UNICODE_VERSION", "it says nothing about a value, and the host can pass it"),
    ("mem", "uninitialized", "it is deprecated, and undefined for nearly every type"),
    (
        "option::Option",
        "as_pin_ref as_pin_mut",
        "`Pin` serves futures and the heap, and a kernel has neither",
    ),
    ("ptr", "fn_addr_eq", "a kernel's functions are inlined, and have no address"),
    ("ptr", "hash", "an address differs between the host and the device, and so would its hash"),
];
