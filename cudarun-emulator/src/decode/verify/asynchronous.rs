//! The forms of the asynchronous instructions, and what each needs.

use super::forms::Form;
use super::needs::Needs;

const BULK_STORE: &str = "[global] [shared] u32";
const TENSOR_STORE: &str = "* [shared]";
const WGMMA: &str = "* * u64 pred *? *? *? *?";

#[rustfmt::skip]
pub(super) const FORMS: &[Form] = &[
    // Copies. Decoding checks what depends on their modifiers.
    ("cp", "async ca|cg SHARED global FETCH?", "", "[shared] [global] #u32 *?"),
    ("cp", "async bulk? commit_group", "", ""),
    ("cp", "async wait_all", "", ""),
    ("cp", "async wait_group", "", "#u32"),
    ("cp", "async bulk wait_group read?", "", "#u32"),
    ("cp", "async mbarrier arrive noinc? SHARED?", "b64", "[]"),
    ("cp", "async bulk BLOCK global COUNTED", "", "[shared] [global] u32 [shared]"),
    ("cp", "async bulk global shared::cta bulk_group", "", BULK_STORE),
    ("cp", "async bulk prefetch L2 global", "", "[global] u32"),
    ("cp", "async bulk tensor RANK tile? BLOCK global COUNTED", "", "[shared] * [shared]"),
    ("cp", "async bulk tensor RANK tile? global shared::cta bulk_group", "", TENSOR_STORE),
    ("cp", "async bulk prefetch tensor RANK tile? L2 global", "", "*"),
    ("cp", "reduce async bulk tensor RANK tile? global shared::cta bulk_group REDUCE", "", TENSOR_STORE),
    ("cp", "reduce async bulk global shared::cta bulk_group LOGIC", "b32|b64", BULK_STORE),
    ("cp", "reduce async bulk global shared::cta bulk_group inc|dec", "u32", BULK_STORE),
    ("cp", "reduce async bulk global shared::cta bulk_group min|max", "INT32|INT64|f16|bf16", BULK_STORE),
    ("cp", "reduce async bulk global shared::cta bulk_group add", "INT32|u64|f32|f64", BULK_STORE),
    ("cp", "reduce async bulk global shared::cta bulk_group add noftz", "f16|bf16", BULK_STORE),
    ("createpolicy", "fractional EVICT_L2|L2::evict_unchanged L2::evict_first|L2::evict_unchanged?", "b64", "=T f32?"),
    ("fence", "proxy alias", "", ""),
    ("fence", "proxy async global|BLOCK?", "", ""),
    ("fence", "proxy tensormap::generic release SCOPE", "", ""),
    ("fence", "proxy tensormap::generic acquire SCOPE", "", "[] #u32"),
    ("fence", "mbarrier_init release cluster", "", ""),
    // Mbarriers
    ("mbarrier", "init SHARED?", "b64", "[] u32"),
    ("mbarrier", "inval SHARED?", "b64", "[]"),
    ("mbarrier", "expect_tx|complete_tx relaxed? cta|cluster? shared|BLOCK?", "b64", "[] u32"),
    ("mbarrier", "ARRIVE release|relaxed? cta|cluster? shared|BLOCK?", "b64", "_T [] u32?"),
    ("mbarrier", "ARRIVE expect_tx release|relaxed? cta|cluster? shared|BLOCK?", "b64", "_T [] u32"),
    ("mbarrier", "ARRIVE noComplete release|relaxed? cta? SHARED?", "b64", "_T [] u32"),
    ("mbarrier", "test_wait acquire|relaxed? cta|cluster? SHARED?", "b64", "=pred [] T"),
    ("mbarrier", "test_wait parity acquire|relaxed? cta|cluster? SHARED?", "b64", "=pred [] u32<2"),
    ("mbarrier", "try_wait acquire|relaxed? cta|cluster? SHARED?", "b64", "=pred [] T u32?"),
    ("mbarrier", "try_wait parity acquire|relaxed? cta|cluster? SHARED?", "b64", "=pred [] u32<2 u32?"),
    ("mbarrier", "pending_count", "b64", "=u32 T"),
    // Warpgroups. The last modifier is the shape.
    ("wgmma", "fence|commit_group sync aligned", "", ""),
    ("wgmma", "wait_group sync aligned", "", "#u32"),
    ("wgmma", "mma_async sync aligned *", "f16|f32 f16 f16", WGMMA),
    ("wgmma", "mma_async sync aligned *", "f32 bf16 bf16", WGMMA),
    ("wgmma", "mma_async sync aligned *", "f32 tf32 tf32", WGMMA),
    ("wgmma", "mma_async sync aligned e4m3|e5m2 e4m3|e5m2 *", "f16|f32", WGMMA),
    ("wgmma", "mma_async sync aligned satfinite? *", "s32 s8|u8 s8|u8", WGMMA),
    ("wgmma", "mma_async sync aligned b1 b1 and popc *", "s32", WGMMA),
    ("setmaxnreg", "inc|dec sync aligned", "u32", "#u32"),
];

/// As the [other instructions](super::needs) have.
pub(super) const NEEDS: &[(&str, &str, &str, Needs)] = &[
    ("cp|mbarrier", "", "", Needs(80, 70)),
    ("*", "L2::cache_hint", "", Needs(80, 74)),
    ("createpolicy", "", "", Needs(80, 74)),
    ("cp", "bulk", "", Needs(90, 80)),
    ("cp", "shared::cta global COUNTED", "", Needs(90, 86)),
    ("fence", "alias", "", Needs(70, 75)),
    ("fence", "async|mbarrier_init", "", Needs(90, 80)),
    ("fence", "tensormap::generic", "", Needs(90, 83)),
    ("mbarrier", "parity", "", Needs(80, 71)),
    ("mbarrier", "try_wait", "", Needs(90, 78)),
    ("mbarrier", "SEMANTICS|SCOPE", "", Needs(80, 80)),
    ("mbarrier", "expect_tx|complete_tx|relaxed|shared::cluster", "", Needs(90, 80)),
    ("mbarrier", "ARRIVE|test_wait|try_wait relaxed", "", Needs(90, 86)),
    ("wgmma|setmaxnreg", "", "", Needs(90, 80)),
    ("wgmma", "", "s32 s8 u8", Needs(90, 84)),
    ("wgmma", "", "s32 u8 s8", Needs(90, 84)),
];
