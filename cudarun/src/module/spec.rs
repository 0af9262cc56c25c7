//! What a launch needs to know about its kernel.

use cudarun_ptx::fitting::Cover;

use crate::data::Param;
use crate::ordering::faults::Site;

/// What a kernel says about its blocks.
#[derive(Clone, Copy)]
pub struct BlockRule {
    /// `.reqntid`
    pub exact: Option<[u32; 3]>,
    /// The product of `.maxntid`.
    pub max_threads: Option<u32>,
    /// The extents that a `requires` fixes, or 0.
    pub required: [u32; 3],
    /// `.reqnctapercluster`
    pub cluster: Option<[u32; 3]>,
}

impl BlockRule {
    pub const fn exactly(exact: Option<[u32; 3]>) -> Self {
        Self { exact, max_threads: None, required: [0; 3], cluster: None }
    }
}

pub struct Spec<'a> {
    pub(crate) name: &'a str,
    /// The Rust module that declares it. It is empty for a kernel that was loaded at run time.
    pub(crate) module_path: &'static str,
    pub(crate) params: &'a [Param],
    pub(crate) block: BlockRule,
    /// Whether more than `i32::MAX` threads may run.
    pub(crate) allows_large_grid: bool,
    /// Whether its arguments have no raw pointer to look up, no padding to clear and no alignment to check.
    pub(crate) is_plain: bool,
    pub(crate) sites: &'static [Site],
    pub(crate) prints: bool,
    /// What a fitted launch chooses its grid from.
    pub(crate) covers: &'static [Cover],
    /// Whether it has a barrier over the grid, which makes every launch of it cooperative.
    pub(crate) syncs_grid: bool,
    /// Whether it is known to touch no memory but its arguments' buffers.
    pub(crate) is_confined: bool,
}

impl<'a> Spec<'a> {
    pub const fn new(
        name: &'a str,
        params: &'a [Param],
        block: BlockRule,
        allows_large_grid: bool,
    ) -> Self {
        let (mut is_plain, mut rest) = (true, params);
        while let [param, others @ ..] = rest {
            is_plain &=
                !param.layout.has_pointer && !param.layout.has_padding && param.address_align == 1;
            rest = others;
        }
        Self {
            name,
            module_path: "",
            params,
            block,
            allows_large_grid,
            is_plain,
            sites: &[],
            prints: false,
            covers: &[],
            syncs_grid: false,
            is_confined: false,
        }
    }

    /// For a kernel that takes the extra parameter of [`cudarun_ptx::panic_print`], which `params` leaves out.
    pub const fn reporting(self, sites: &'static [Site], prints: bool) -> Self {
        Self { sites, prints, ..self }
    }

    pub const fn syncing_grid(self) -> Self {
        Self { syncs_grid: true, ..self }
    }

    pub const fn confined(self) -> Self {
        Self { is_confined: true, ..self }
    }

    pub const fn covering(self, covers: &'static [Cover]) -> Self {
        Self { covers, ..self }
    }
}
