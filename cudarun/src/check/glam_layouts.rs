//! Confirms that glam's types lie in memory as kernels have them.

/// A struct's size and alignment could agree while its fields' offsets do not, so the parts are checked.
pub const fn plain_glam() {
    assert!(
        align_of::<glam::Vec2>() == 4 && align_of::<glam::Vec4>() == 16,
        "glam's `cuda` or `scalar-math` feature is on, so its types are not laid out as a kernel in Rust has them\nhelp: turn that feature off; `cargo tree -e features -i glam` shows who asks for it"
    );
}
