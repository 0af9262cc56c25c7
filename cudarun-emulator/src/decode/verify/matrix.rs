//! The forms of the warp-level matrix instructions, and what each needs.
//!
//! Elements of under 16 bits count as modifiers here, but for `s8` and `u8`. The length of a fragment follows
//! from the shape, so decoding has it checked.

use cudarun_ptx::{Constant, Operand};

use super::forms::Form;
use super::needs::Needs;
use super::pattern::Spelling;
use super::role::{Kind, Role, Verdict, must};
use crate::decode::modifiers::{Class, Type};
use crate::decode::{Decoded, Decoder};

const PRODUCT: &str = "* * * *";
const SPARSE: &str = "* * * * b32 #u32";
const LOAD: &str = "* [] u32?";
const STORE: &str = "[] * u32?";

#[rustfmt::skip]
pub(super) const FORMS: &[Form] = &[
    ("ldmatrix", "sync aligned m8n8 x1|x2|x4 trans? SHARED?", "b16", "* []"),
    ("stmatrix", "sync aligned m8n8 x1|x2|x4 trans? SHARED?", "b16", "[] *"),
    ("movmatrix", "sync aligned m8n8 trans", "b16", "=b32 =b32"),

    ("mma", "sync aligned m8n8k4 MAJOR MAJOR", "SUM f16 f16 SUM", PRODUCT),
    ("mma", "sync aligned m16n8k8|m16n8k16 row col", "SUM f16 f16 SUM", PRODUCT),
    ("mma", "sync aligned m16n8k8|m16n8k16 row col", "f32 bf16 bf16 f32", PRODUCT),
    ("mma", "sync aligned m16n8k4|m16n8k8 row col", "f32 tf32 tf32 f32", PRODUCT),
    ("mma", "sync aligned m16n8k16|m16n8k32 row col MINI MINI", "SUM SUM", PRODUCT),
    ("mma", "sync aligned m8n8k4|m16n8k4|m16n8k8|m16n8k16 row col ROUND?", "f64 f64 f64 f64", PRODUCT),
    ("mma", "sync aligned m8n8k16|m16n8k16|m16n8k32 row col satfinite?", "s32 BYTE BYTE s32", PRODUCT),
    ("mma", "sync aligned m8n8k32|m16n8k32|m16n8k64 row col satfinite? NIBBLE NIBBLE", "s32 s32", PRODUCT),
    ("mma", "sync aligned m8n8k128|m16n8k128|m16n8k256 row col b1 b1 and|xor popc", "s32 s32", PRODUCT),
    ("mma", "SPARSE sync aligned m16n8k16|m16n8k32 row col", "SUM f16 f16 SUM", SPARSE),
    ("mma", "SPARSE sync aligned m16n8k16|m16n8k32 row col", "f32 bf16 bf16 f32", SPARSE),
    ("mma", "SPARSE sync aligned m16n8k8|m16n8k16 row col", "f32 tf32 tf32 f32", SPARSE),
    ("mma", "SPARSE sync aligned m16n8k64 row col MINI MINI", "f32 f32", SPARSE),
    ("mma", "SPARSE sync aligned m16n8k32|m16n8k64 row col satfinite?", "s32 BYTE BYTE s32", SPARSE),
    ("mma", "SPARSE sync aligned m16n8k64|m16n8k128 row col satfinite? NIBBLE NIBBLE", "s32 s32", SPARSE),

    ("wmma", "load a|b sync aligned? MAJOR K16 global|SHARED?", "f16|bf16|BYTE", LOAD),
    ("wmma", "load a|b sync aligned? MAJOR m16n16k8 global|SHARED?", "tf32", LOAD),
    ("wmma", "load a|b|c sync aligned? MAJOR m8n8k4 global|SHARED?", "f64", LOAD),
    ("wmma", "load a sync aligned? row m8n8k32 NIBBLE global|SHARED?", "", LOAD),
    ("wmma", "load b sync aligned? col m8n8k32 NIBBLE global|SHARED?", "", LOAD),
    ("wmma", "load a sync aligned? row m8n8k128 b1 global|SHARED?", "", LOAD),
    ("wmma", "load b sync aligned? col m8n8k128 b1 global|SHARED?", "", LOAD),
    ("wmma", "load c sync aligned? MAJOR K16 global|SHARED?", "SUM|s32", LOAD),
    ("wmma", "load c sync aligned? MAJOR m16n16k8 global|SHARED?", "f32", LOAD),
    ("wmma", "load c sync aligned? MAJOR m8n8k32|m8n8k128 global|SHARED?", "s32", LOAD),
    ("wmma", "store d sync aligned? MAJOR K16 global|SHARED?", "SUM|s32", STORE),
    ("wmma", "store d sync aligned? MAJOR m16n16k8 global|SHARED?", "f32", STORE),
    ("wmma", "store d sync aligned? MAJOR m8n8k4 global|SHARED?", "f64", STORE),
    ("wmma", "store d sync aligned? MAJOR m8n8k32|m8n8k128 global|SHARED?", "s32", STORE),
    ("wmma", "mma sync aligned? MAJOR MAJOR K16", "SUM SUM", PRODUCT),
    ("wmma", "mma sync aligned? MAJOR MAJOR K16", "f32 bf16 bf16 f32", PRODUCT),
    ("wmma", "mma sync aligned? MAJOR MAJOR K16 satfinite?", "s32 s8 s8 s32", PRODUCT),
    ("wmma", "mma sync aligned? MAJOR MAJOR K16 satfinite?", "s32 u8 u8 s32", PRODUCT),
    ("wmma", "mma sync aligned? MAJOR MAJOR m16n16k8", "f32 tf32 tf32 f32", PRODUCT),
    ("wmma", "mma sync aligned? MAJOR MAJOR m8n8k4 ROUND?", "f64 f64 f64 f64", PRODUCT),
    ("wmma", "mma sync aligned? row col m8n8k32 satfinite? s4 s4", "s32 s32", PRODUCT),
    ("wmma", "mma sync aligned? row col m8n8k32 satfinite? u4 u4", "s32 s32", PRODUCT),
    ("wmma", "mma sync aligned? row col m8n8k128 b1 b1 and|xor popc", "s32 s32", PRODUCT),
];

/// As the [other instructions](super::needs) have.
pub(super) const NEEDS: &[(&str, &str, &str, Needs)] = &[
    ("ldmatrix", "", "", Needs(75, 65)),
    ("stmatrix", "", "", Needs(90, 78)),
    ("movmatrix", "", "", Needs(75, 78)),
    ("mma", "", "", Needs(70, 64)),
    ("mma", "m8n8k16|m8n8k32|m16n8k8", "", Needs(75, 65)),
    ("mma", "m8n8k128", "", Needs(75, 70)),
    ("mma", "m16n8k4|m16n8k16|m16n8k32|m16n8k64|m16n8k128|m16n8k256", "", Needs(80, 70)),
    ("mma|wmma", "", "* bf16|tf32|f64 * *", Needs(80, 70)),
    ("mma", "m16n8k4|m16n8k8|m16n8k16", "f64 * * *", Needs(90, 78)),
    ("mma|wmma", "and", "", Needs(80, 71)),
    ("mma", "MINI", "", Needs(89, 84)),
    ("mma", "MINI", "f16 f16", Needs(89, 87)),
    ("mma", "MINI m16n8k16", "", Needs(89, 87)),
    ("mma", "sp", "", Needs(80, 71)),
    ("mma", "sp::ordered_metadata", "", Needs(80, 85)),
    ("wmma", "", "", Needs(70, 60)),
    ("wmma", "m32n8k16|m8n32k16", "", Needs(70, 61)),
    ("wmma", "aligned", "", Needs(70, 63)),
    ("wmma", "", "BYTE|s32", Needs(72, 63)),
    ("wmma", "", "s32 * * *", Needs(72, 63)),
    ("wmma", "m8n8k32|m8n8k128", "", Needs(75, 63)),
    ("wmma", "m16n16k8|m8n8k4", "", Needs(80, 70)),
];

impl<'a> Decoder<'_, 'a> {
    /// Requires operand `index` to be a vector of `count` of `ty`.
    pub(in crate::decode) fn verify_fragment(
        &self,
        index: usize,
        ty: Type,
        count: usize,
        is_written: bool,
    ) -> Decoded {
        let kind = if is_written { Kind::Discardable } else { Kind::Value };
        let role = Role { kind, ty, ..Role::parse("b32", &Spelling::new("", &[])) };
        self.check_fragment(role, count, &self.operands[index]).map_err(|flaw| {
            self.refuse(format!("operand {} of this matrix instruction {flaw}", index + 1))
        })
    }

    fn check_fragment(&self, role: Role, count: usize, operand: &Operand<'a>) -> Verdict {
        let Operand::Vector(parts) = operand else {
            return match self.register_type(operand) {
                Some((name, ty, true)) => role.register(name, ty),
                _ => must("a vector, such as `{a}` or `{a, b}`"),
            };
        };
        if parts.len() != count {
            return Err(format!("has {} elements, and must have {count}", parts.len()));
        }
        // The assembler gives the whole vector one type, which is plain bits unless its parts agree.
        let (bits, first) = (Type::new(Class::Bits, role.ty.width()), &parts[0]);
        let type_of = |part| self.register_type(part).map(|register| register.1);
        let is_mixed = parts.iter().any(|part| type_of(part) != type_of(first));
        let role = if is_mixed { Role { ty: bits, ..role } } else { role };
        if !is_mixed && role.ty == bits && matches!(first, Operand::Constant(Constant::Int(_))) {
            return Err("has only integer literals; `mov` one of them into a register".into());
        }
        parts.iter().try_for_each(|part| self.check_operand(role, part))
    }
}
