//! The forms of the instructions that only clusters have, and what each needs.

use super::forms::Form;
use super::needs::Needs;

const SEND: &str = "[] T []";
const BULK_SEND: &str = "[shared] [shared] u32 [shared]";

#[rustfmt::skip]
pub(super) const FORMS: &[Form] = &[
    ("barrier", "cluster arrive release|relaxed? aligned?", "", ""),
    ("barrier", "cluster wait acquire? aligned?", "", ""),
    ("mapa", "shared::cluster?", "u32|u64", "=T @T u32"),
    ("getctarank", "shared::cluster?", "u32|u64", "=u32 @T"),
    ("fence", "acquire sync_restrict::shared::cluster cluster", "", ""),
    ("fence", "release sync_restrict::shared::cta cluster", "", ""),
    ("st", "async weak|cluster? ANY_SHARED? COUNTED v2|v4?", "b32|INT32|f32", SEND),
    ("st", "async weak|cluster? ANY_SHARED? COUNTED v2?", "b64|INT64|f64", SEND),
    ("red", "async relaxed cluster ANY_SHARED? COUNTED add", "INT32|INT64", SEND),
    ("red", "async relaxed cluster ANY_SHARED? COUNTED min|max", "INT32", SEND),
    ("red", "async relaxed cluster ANY_SHARED? COUNTED inc|dec", "u32", SEND),
    ("red", "async relaxed cluster ANY_SHARED? COUNTED LOGIC", "b32", SEND),
    ("cp", "async bulk shared::cluster shared::cta COUNTED", "", BULK_SEND),
    ("cp", "reduce async bulk shared::cluster shared::cta COUNTED add", "INT32|u64", BULK_SEND),
    ("cp", "reduce async bulk shared::cluster shared::cta COUNTED min|max", "INT32", BULK_SEND),
    ("cp", "reduce async bulk shared::cluster shared::cta COUNTED inc|dec", "u32", BULK_SEND),
    ("cp", "reduce async bulk shared::cluster shared::cta COUNTED LOGIC", "b32", BULK_SEND),
    ("cp", "async bulk shared::cluster global COUNTED multicast::cluster", "", "[shared] [global] u32 [shared] u16"),
    ("cp", "async bulk tensor RANK tile? shared::cluster global COUNTED multicast::cluster", "", "[shared] * [shared] u16"),
];

/// As the [other instructions](super::needs) have.
pub(super) const NEEDS: &[(&str, &str, &str, Needs)] = &[
    ("mapa|getctarank", "", "", Needs(90, 78)),
    ("barrier", "cluster SEMANTICS", "", Needs(90, 80)),
    ("st|red", "async", "", Needs(90, 81)),
    ("fence", "sync_restrict::shared::cluster|sync_restrict::shared::cta", "", Needs(90, 86)),
];
