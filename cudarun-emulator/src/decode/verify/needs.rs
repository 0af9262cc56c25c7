//! The oldest target and the oldest PTX version that have each feature.

use cudarun_ptx::{Header, Target, Version};

use super::pattern::{Spelling, holds};

/// A target's number, such as 80, and ten times a version, such as 74.
#[derive(Clone, Copy, Default)]
pub(super) struct Needs(pub u32, pub u32);

/// Each row whose [patterns](super::pattern) an instruction has applies to it: the opcodes, some of the
/// modifiers, and unless that is empty, the types.
const INSTRUCTIONS: &[(&str, &str, &str, Needs)] = &[
    ("*", "cc", "INT64", Needs(20, 43)),
    ("mad", "cc", "", Needs(20, 30)),
    ("madc", "", "", Needs(20, 30)),
    ("*", "", "u16x2|s16x2", Needs(90, 80)),
    ("min|max", "relu", "", Needs(90, 80)),
    ("dp2a|dp4a", "", "", Needs(61, 50)),
    ("SIMD|vset2|vset4|shfl", "", "", Needs(30, 30)),
    ("shf", "", "", Needs(32, 31)),
    ("fns|brx|barrier", "", "", Needs(30, 60)),
    ("lop3", "", "", Needs(50, 43)),
    ("bmsk|szext", "", "", Needs(70, 76)),
    // Floats
    ("*", "relu", "", Needs(80, 70)),
    ("*", "NaN", "", Needs(80, 70)),
    ("*", "xorsign", "", Needs(86, 72)),
    ("add|sub|mul|fma|setp", "", "HALF", Needs(53, 42)),
    ("neg", "", "HALF", Needs(53, 60)),
    ("abs", "", "HALF", Needs(53, 65)),
    ("min|max", "", "HALF", Needs(80, 70)),
    ("ex2", "", "HALF", Needs(75, 70)),
    ("tanh", "", "", Needs(75, 70)),
    ("rsqrt", "ftz", "f64", Needs(20, 40)),
    ("*", "", "BRAIN", Needs(80, 70)),
    ("add|sub|mul|ex2|tanh|setp|atom|red", "", "BRAIN", Needs(90, 78)),
    ("set", "", "HALF *", Needs(53, 42)),
    ("set", "", "INT HALF", Needs(53, 65)),
    ("set", "", "BRAIN *", Needs(90, 78)),
    ("set", "", "* BRAIN", Needs(90, 78)),
    // Conversions
    ("cvt", "pack", "", Needs(72, 65)),
    ("cvt", "", "f16x2|BRAIN|tf32 f32", Needs(80, 70)),
    ("cvt", "", "f32 bf16", Needs(80, 71)),
    ("cvt", "ftz", "f32 bf16", Needs(90, 78)),
    ("cvt", "", "bf16 ANY_INT|f16|bf16|f64", Needs(90, 78)),
    ("cvt", "", "ANY_INT|f16|f64 bf16", Needs(90, 78)),
    ("cvt", "satfinite", "HALF|BRAIN|tf32 f32", Needs(70, 81)),
    ("cvt", "rn|rz", "tf32 f32", Needs(90, 78)),
    ("cvt", "rn|rz satfinite", "tf32 f32", Needs(100, 86)),
    ("cvt", "", "FP8 *", FP8),
    ("cvt", "", "* FP8", FP8),
    // Memory
    ("*", "", "b128", Needs(70, 83)),
    ("*", "sys", "b128", Needs(70, 84)),
    ("ld|st", "v8", "b32|INT32|f32", Needs(100, 88)),
    ("ld|st", "v4", "b64|INT64|f64", Needs(100, 88)),
    ("*", "SEMANTICS|weak", "", Needs(70, 60)),
    ("*", "cluster|shared::cluster", "", Needs(90, 78)),
    ("*", "shared::cta", "", Needs(20, 78)),
    ("*", "param::entry|param::func", "", Needs(20, 83)),
    ("*", "nc", "", Needs(32, 31)),
    ("*", "EVICT", "", Needs(70, 74)),
    ("*", "FETCH", "", Needs(75, 74)),
    ("*", "L2::256B", "", Needs(80, 74)),
    ("atom|red", "SCOPE", "", Needs(60, 50)),
    ("atom|red", "LOGIC|min|max", "b64|INT64", Needs(32, 31)),
    ("atom|red", "", "f64", Needs(60, 50)),
    ("atom|red", "", "f16x2", Needs(60, 62)),
    ("atom|red", "", "b16|f16", Needs(70, 63)),
    ("atom|red", "VECTOR", "", Needs(90, 81)),
    ("atom", "", "b128", Needs(90, 83)),
    ("alloca|stacksave|stackrestore", "", "", Needs(52, 73)),
    ("fence", "", "", Needs(70, 60)),
    ("cvta|isspacep", "const", "", Needs(20, 31)),
    ("cvta|isspacep", "PARAM", "", Needs(70, 77)),
    ("prefetch", "EVICT_L2", "", Needs(80, 74)),
    ("prefetch", "tensormap", "", Needs(90, 80)),
    // Control and warps
    ("griddepcontrol", "", "", Needs(90, 78)),
    ("pmevent", "mask", "", Needs(20, 30)),
    ("nanosleep", "", "", Needs(70, 62)),
    ("bar|barrier", "cta", "", Needs(20, 78)),
    ("bar", "warp", "", Needs(30, 60)),
    ("shfl|vote", "sync", "", Needs(30, 60)),
    ("activemask", "", "", Needs(30, 62)),
    ("match", "", "", Needs(70, 60)),
    ("redux", "", "", Needs(80, 70)),
    ("elect", "", "", Needs(90, 80)),
];

const FP8: Needs = Needs(89, 78);
/// They came to sm_89 later than to sm_90.
const FP8_ON_SM_89: Needs = Needs(89, 81);

/// The special registers that the emulator has, with their types.
pub(super) const SPECIALS: &[(&str, &str, Needs)] = &[
    ("%tid|%ntid|%ctaid|%nctaid|%laneid|%warpid|%nwarpid|%smid|%nsmid|%clock", "u32", Needs(0, 0)),
    ("%lanemask_eq|%lanemask_lt|%lanemask_le|%lanemask_gt|%lanemask_ge", "u32", Needs(20, 20)),
    ("%envreg1|%envreg2", "u32", Needs(0, 21)),
    ("%clock64", "u64", Needs(20, 20)),
    ("%clock_hi", "u32", Needs(20, 50)),
    ("%globaltimer", "u64", Needs(30, 31)),
    ("%globaltimer_lo|%globaltimer_hi", "u32", Needs(30, 31)),
    ("%dynamic_smem_size|%total_smem_size", "u32", Needs(20, 41)),
    ("%reserved_smem_offset_1", "u32", Needs(80, 76)),
    ("%clusterid|%nclusterid|%cluster_ctaid|%cluster_nctaid", "u32", Needs(90, 78)),
    ("%cluster_ctarank|%cluster_nctarank", "u32", Needs(90, 78)),
    ("%is_explicit_cluster", "pred", Needs(90, 78)),
];

/// Every target that the assembler knows, from sm_20 on, with the version that brought it.
const TARGETS: &[(&str, u32)] = &[
    ("sm_20|sm_21", 20),
    ("sm_30", 30),
    ("sm_35", 31),
    ("sm_32|sm_50", 40),
    ("sm_37|sm_52", 41),
    ("sm_53", 42),
    ("sm_60|sm_61|sm_62", 50),
    ("sm_70", 51),
    ("sm_72", 61),
    ("sm_82", 62),
    ("sm_75", 63),
    ("sm_80", 70),
    ("sm_86", 71),
    ("sm_88", 73),
    ("sm_87", 74),
    ("sm_89|sm_90", 78),
    ("sm_90a", 80),
    ("sm_100|sm_100a|sm_101|sm_101a", 86),
    ("sm_120|sm_120a", 87),
    ("sm_100f|sm_101f|sm_120f|sm_103|sm_103a|sm_103f|sm_121|sm_121a|sm_121f", 88),
    ("sm_110|sm_110a|sm_110f", 90),
];

/// The version that the tables describe. A later one may have targets and forms that they lack.
pub(super) const NEWEST: Version = version(90);

const fn version(tenfold: u32) -> Version {
    Version { major: tenfold / 10, minor: tenfold % 10 }
}

impl Needs {
    pub fn of(spelling: &Spelling<'_>, target: Target) -> Self {
        let rows = INSTRUCTIONS
            .iter()
            .chain(super::matrix::NEEDS)
            .chain(super::asynchronous::NEEDS)
            .chain(super::cluster::NEEDS)
            .filter(|(opcodes, modifiers, types, _)| {
                holds(opcodes, spelling.opcode)
                    && (types.is_empty() || spelling.has_types(types))
                    && spelling.left_by(modifiers).is_some()
            });
        let all =
            rows.fold(Self::default(), |all, (.., row)| Self(all.0.max(row.0), all.1.max(row.1)));
        if all.0 == FP8.0 && all.1 == FP8.1 && target < Target::numbered(90) {
            FP8_ON_SM_89
        } else {
            all
        }
    }

    /// What is wrong if a file with this header uses the feature, to follow the feature's name.
    pub fn check(self, header: Header) -> Result<(), String> {
        let (target, version) = (Target::numbered(self.0), version(self.1));
        if header.target < target {
            Err(format!(
                "needs {target} or later, and the code is for {}; give a Rust kernel \
                 `arch = \"{target}\"`, or build for {target}",
                header.target
            ))
        } else if header.version < version {
            Err(format!(
                "needs PTX {version} or later, and the code is PTX {}; raise its `.version`, or give \
                 a Rust kernel an `arch` that has it",
                header.version
            ))
        } else {
            Ok(())
        }
    }
}

/// Requires a target that exists in the file's version.
pub(crate) fn check_header(Header { target, version: own, .. }: Header) -> Result<(), String> {
    let name = target.to_string();
    match TARGETS.iter().find(|known| holds(known.0, &name)).map(|known| version(known.1)) {
        Some(first) if own < first => Err(format!(
            "{target} needs PTX {first} or later, and the code is PTX {own}; raise its `.version`"
        )),
        None if own <= NEWEST && target.major >= 2 => {
            Err(format!("PTX {own} has no target {target}; name one such as sm_80 or sm_90a"))
        }
        _ => Ok(()),
    }
}
