//! What the SPIR-V writer and the Vulkan back end agree on.
//!
//! A shader is a SPIR-V 1.5 module with one entry point, `main`, and no descriptors. It has the Vulkan memory model, and
//! reaches global memory by buffer device addresses. Its workgroup has one axis, along which a block's threads lie in
//! the order of their ranks. What it needs of a device is in its `OpCapability` instructions, and in its [`Shader`].

/// One way to run a kernel.
#[derive(Clone, Copy, Debug)]
pub struct Shader<'a> {
    /// The module, in little-endian words.
    pub code: &'a [u8],
    /// The bytes of its constant tables. They go in device memory, at [`constant::TABLES`].
    pub tables: &'a [u8],
    pub traits: Traits,
}

/// What a shader assumes, and what its launch must know.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traits {
    /// Whether each warp must be a full subgroup of 32. The workgroup is then a multiple of 32, and the invocations
    /// past the block's last thread end at once.
    pub has_native_warps: bool,
    /// Whether some invocations may end while others go on to a barrier, which Vulkan does not promise to allow.
    pub ends_before_barriers: bool,
    /// Whether it has a barrier over the grid, and so needs [`header::GRID_BARRIER`].
    pub syncs_grid: bool,
    /// Whether it may panic or print on any device.
    pub reports: bool,
    /// How deeply its branches may nest once a driver's compiler has been over them.
    pub depth: u32,
    /// Whether it has a loop. On a device that [cuts loops short](quirk::CUTS_LOOPS) it may then panic at [`CUT_SITE`].
    pub has_loops: bool,
    /// A block's shared memory as the kernel declares it, before any that a launch adds.
    pub static_shared_bytes: u32,
    /// Whether it has the memory that a launch adds in its workgroup.
    pub has_dynamic_shared: bool,
    /// What the shader adds to that for its own ends.
    pub extra_shared_bytes: u32,
    /// The size of its [block of arguments](header).
    pub block_bytes: u32,
    /// Where that block has the [extra parameter](crate::panic_print), if the shader may read it. A shader that has it
    /// only because of its loops reads it only on a device that cuts them short.
    pub report_offset: Option<u32>,
    /// Where that block tells of its [`scratch`] memory, if the kernel's shared memory is there.
    pub scratch_offset: Option<u32>,
    /// What then comes before the dynamic shared memory in a block's slot.
    pub scratch_bytes: u32,
}

/// The start of a shader's *block of arguments*, as byte offsets. The kernel's parameters follow from
/// [`BYTES`](header::BYTES) on, in order, each at its [`alignment`](header::alignment).
///
/// A block of up to [`PUSHED`](header::PUSHED) bytes is the push constants. Of a larger one, the push constants have the
/// first [`SPILLED`](header::SPILLED) bytes, and then the address of a copy of the whole, at a multiple of 16.
pub mod header {
    /// A `u32`: the x of the dispatch's first block. A grid that is too wide for one dispatch takes several.
    pub const FIRST_BLOCK: usize = 0;
    /// A `u32`: the grid's size along x.
    pub const GRID_X: usize = 4;
    /// A `u32`: the launch's bytes of dynamic shared memory.
    pub const SHARED_BYTES: usize = 8;
    /// A `u32` that is 0, which the driver's compiler cannot know.
    pub const ZERO: usize = 12;
    /// The header's size.
    pub const BYTES: usize = 16;
    /// A `u64` in the last 8 bytes of the block of a kernel that [syncs its grid](super::Traits::syncs_grid), counted from
    /// the block's end: the address of 16 bytes that are zeros at the launch's start, and that no other launch is using.
    pub const GRID_BARRIER: usize = 8;
    /// The push constants that every device has.
    pub const PUSHED: usize = 128;
    /// Where the push constants have the address of a larger block.
    pub const SPILLED: usize = PUSHED - 8;

    /// What a parameter's offset is a multiple of. It goes by the size alone, since that is all that the host knows of
    /// the parts of a grouped parameter.
    pub fn alignment(bytes: usize) -> usize {
        1 << bytes.max(1).trailing_zeros().min(4)
    }
}

/// The numbers of a shader's specialisation constants. Each is a `u32`, unless it says otherwise.
pub mod constant {
    /// The workgroup's size.
    pub const INVOCATIONS: u32 = 0;
    /// The block's size along x. Those along y and z follow.
    pub const BLOCK: u32 = 1;
    /// How many bytes of dynamic shared memory there is room for. It is a multiple of 16.
    pub const SHARED_ROOM: u32 = 4;
    /// The device's [quirks](super::quirk).
    pub const QUIRKS: u32 = 5;
    /// A `u64`: where [the tables](super::Shader::tables) are, at a multiple of 256.
    pub const TABLES: u32 = 6;
    /// The orders in which the device holds the quarters of [matrices](super::matrices).
    pub const MATRIX_ORDERS: u32 = 7;
    /// The first of the `u64`s that hold the kernel's constants from outside its module.
    pub const HANDED: u32 = 16;
}

/// Global memory that stands in for shared memory, where a device has too little. A block takes the *slot* that has the low
/// bits of its number in the grid, so blocks that may run at once must differ in those. A dispatch with a base can have any part of the grid.
///
/// The block of arguments has the first slot's address as a `u64`. The next parameter is four `u32`s: the bytes from one slot to the
/// next, the mask of those bits, and the grid's sizes along y and z.
pub mod scratch {
    /// A kernel that never needs more shared memory than this has no such shader.
    pub const LEAST_SHARED_BYTES: u32 = 32 << 10;
}

/// How a shader takes a subgroup of 32 to hold a cooperative matrix, which Vulkan leaves open.
///
/// A matrix has four *quarters*, which a lane's elements go through by columns or by rows. Each quarter has 8 *lines*: the
/// columns of a right side, and otherwise rows. Four lanes in turn have neighbours along a line, a word of factors or two sums each.
pub mod matrices {
    /// The rows and the columns of the sums.
    pub const SIDE: u32 = 16;

    /// The elements of a product's sides. The sums are `f32`, or `i32` for integers.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Factors {
        F16,
        Bf16,
        I8,
    }

    impl Factors {
        pub const fn per_word(self) -> u32 {
            if matches!(self, Self::I8) { 4 } else { 2 }
        }

        /// How many terms a product adds to each sum.
        pub const fn depth(self) -> u32 {
            8 * self.per_word()
        }

        /// The bit of [`MATRIX_ORDERS`](super::constant::MATRIX_ORDERS) that is set if the quarters go by rows. `role`
        /// is 0 for the left side, 1 for the right and 2 for the sums.
        pub const fn order_bit(self, role: u32) -> u32 {
            1 << (3 * self as u32 + role)
        }
    }
}

/// The ways in which a device falls short of what a kernel means, as bits. A shader makes up for each.
///
/// It may test [`constant::QUIRKS`]. Or it may *mark* an instruction with an `OpLine`, whose line is a set of quirks and
/// whose column is a function. If the device has one of those, the back end replaces the instruction by a call of that
/// function on the same operands. Of several marks, the first that applies counts.
pub mod quirk {
    /// It ends a thread's loops early once they have made some number of rounds in all, as Mesa's software driver does.
    /// A shader then steers round that driver's other faults too.
    pub const CUTS_LOOPS: u32 = 1;
    /// Its `Fma` of `f32` rounds the product.
    pub const UNFUSED_F32: u32 = 1 << 16;
    /// The same for `f64`.
    pub const UNFUSED_F64: u32 = 1 << 17;
    /// Its `Fma` of `f32` takes subnormals for zero.
    pub const FLUSHING_FMA: u32 = 1 << 18;
    /// So do its other instructions on `f32`.
    pub const FLUSHES_F32: u32 = 1 << 19;
    /// Its division of `f32` is not always correctly rounded.
    pub const LOOSE_DIV_F32: u32 = 1 << 20;
    /// The same for `f64`.
    pub const LOOSE_DIV_F64: u32 = 1 << 21;
    /// Its square root of `f32` is not always correctly rounded.
    pub const LOOSE_SQRT_F32: u32 = 1 << 22;
    /// The same for `f64`.
    pub const LOOSE_SQRT_F64: u32 = 1 << 23;
    /// Its conversions of `f16` do not round to the nearest, or lose subnormals.
    pub const LOOSE_HALVES: u32 = 1 << 24;
    /// Its `Exp2` or `Log2` is further off than NVIDIA's manual allows theirs to be.
    pub const LOOSE_POWERS: u32 = 1 << 25;
    /// The same for `Sin` or `Cos`.
    pub const LOOSE_SINES: u32 = 1 << 26;
    /// The same for a reciprocal, `Sqrt` or `InverseSqrt`.
    pub const LOOSE_INVERSES: u32 = 1 << 27;
    /// Its compiler takes `x + 0` for `x` and `x * 0` for 0, whatever it is told.
    pub const FOLDS_ZEROS: u32 = 1 << 28;
    /// Its instructions on `f64` take subnormals for zero.
    pub const FLUSHES_F64: u32 = 1 << 29;
    /// Its reciprocal of an `f32` is correctly rounded, and so is slow for an approximation.
    pub const SLOW_RECIPROCAL: u32 = 1 << 30;
    /// Its compiler takes work on a sign bit for an instruction on floats, which it may get wrong for a zero or an infinity.
    pub const FOLDS_SIGNS: u32 = 1 << 31;
    /// All those about floats.
    pub const OF_FLOATS: u32 = !(UNFUSED_F32 - 1);
}

/// The site of the panic with which a shader says that its driver has cut a loop short. It has no values.
pub const CUT_SITE: u32 = u32::MAX - 1;
