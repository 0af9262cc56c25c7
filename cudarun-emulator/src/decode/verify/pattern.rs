//! The notation of the tables.
//!
//! A *group* such as `rn|rz` is a choice of words, and one in capitals stands for a group of [`NAMED`].
//! A list of groups is parted by spaces. A group that ends in `?` may be left out, and `*` is any word.

use crate::decode::modifiers::Type;

const NAMED: &[(&str, &str)] = &[
    ("BITS", "b16|b32|b64"),
    ("SIGNED", "s16|s32|s64"),
    ("UNSIGNED", "u16|u32|u64"),
    ("INT", "SIGNED|UNSIGNED"),
    ("INT32", "s32|u32"),
    ("INT64", "s64|u64"),
    ("ANY_INT", "INT|s8|u8"),
    ("HALF", "f16|f16x2"),
    ("BRAIN", "bf16|bf16x2"),
    ("FP8", "e4m3x2|e5m2x2"),
    ("SUM", "f16|f32"),
    ("MINI", "e4m3|e5m2"),
    ("BYTE", "s8|u8"),
    ("NIBBLE", "s4|u4"),
    ("MAJOR", "row|col"),
    ("K16", "m16n16k16|m32n8k16|m8n32k16"),
    ("SPARSE", "sp|sp::ordered_metadata"),
    ("VALUE", "BITS|INT|f32|f64"),
    ("STORED", "VALUE|b8|s8|u8|b128"),
    ("ROUND", "rn|rz|rm|rp"),
    ("WHOLE", "rni|rzi|rmi|rpi"),
    ("ORDERED", "eq|ne|lt|le|gt|ge"),
    ("INT_TEST", "ORDERED|lo|ls|hi|hs"),
    ("FLOAT_TEST", "ORDERED|equ|neu|ltu|leu|gtu|geu|num|nan"),
    ("LOGIC", "and|or|xor"),
    ("VECTOR", "v2|v4|v8"),
    ("SHARED", "shared|shared::cta"),
    ("ANY_SHARED", "SHARED|shared::cluster"),
    ("PARAM", "param|param::entry|param::func"),
    ("SPACE", "global|ANY_SHARED|local|const|PARAM"),
    ("SCOPE", "cta|cluster|gpu|sys"),
    ("SEMANTICS", "relaxed|acquire|release|acq_rel"),
    (
        "EVICT",
        "L1::evict_normal|L1::evict_unchanged|L1::evict_first|L1::evict_last|L1::no_allocate",
    ),
    ("EVICT_L2", "L2::evict_normal|L2::evict_first|L2::evict_last"),
    ("FETCH", "L2::64B|L2::128B|L2::256B"),
    ("BLOCK", "shared::cta|shared::cluster"),
    ("COUNTED", "mbarrier::complete_tx::bytes"),
    ("RANK", "1d|2d|3d|4d|5d"),
    ("REDUCE", "add|min|max|inc|dec|LOGIC"),
    ("ARRIVE", "arrive|arrive_drop"),
    ("SIMD", "vadd2|vsub2|vavrg2|vabsdiff2|vmin2|vmax2|vadd4|vsub4|vavrg4|vabsdiff4|vmin4|vmax4"),
];

/// The words of a group.
pub(super) fn words(group: &'static str) -> Vec<&'static str> {
    let expand = |word| named(word).map_or_else(|| vec![word], words);
    group.split('|').flat_map(expand).collect()
}

fn named(word: &str) -> Option<&'static str> {
    let is_name = word.starts_with(|first: char| first.is_ascii_uppercase());
    NAMED.iter().find(|named| is_name && named.0 == word).map(|named| named.1)
}

pub(super) fn holds(group: &str, word: &str) -> bool {
    let is_word = |choice| choice == word || named(choice).is_some_and(|group| holds(group, word));
    group == "*" || group.split('|').any(is_word)
}

/// An instruction without its operands. The order of its types matters, and that of the rest does not.
pub(super) struct Spelling<'a> {
    pub opcode: &'a str,
    pub modifiers: Vec<&'a str>,
    pub types: Vec<&'a str>,
}

impl<'a> Spelling<'a> {
    pub fn new(opcode: &'a str, dotted: &[&'a str]) -> Self {
        let (types, modifiers) = dotted.iter().partition(|word| Type::parse(word).is_some());
        Self { opcode, modifiers, types }
    }

    /// How many modifiers are left once each group has taken one, if each finds one that must.
    pub fn left_by(&self, groups: &str) -> Option<usize> {
        let mut left = self.modifiers.clone();
        for group in groups.split_whitespace() {
            match left.iter().position(|word| holds(group.trim_end_matches('?'), word)) {
                Some(found) => _ = left.remove(found),
                None if group.ends_with('?') => {}
                None => return None,
            }
        }
        Some(left.len())
    }

    /// The elements of its vectors.
    pub fn lanes(&self) -> Option<usize> {
        self.modifiers.iter().find_map(|word| word.strip_prefix('v')?.parse().ok())
    }

    pub fn has_types(&self, groups: &str) -> bool {
        groups.split_whitespace().count() == self.types.len()
            && groups.split_whitespace().zip(&self.types).all(|(group, ty)| holds(group, ty))
    }
}
