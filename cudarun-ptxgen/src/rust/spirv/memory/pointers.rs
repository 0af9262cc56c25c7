//! Pointers, as numbers.

use cudarun_ptx::spirv::constant;
use spirv::Op as Code;

use crate::rust::analysis::Space;
use crate::rust::ir::intrinsic::spirv::Address;
use crate::rust::ir::{Op, Reg, Storage, Type, Unary, Value};
use crate::rust::spirv::value::Val;
use crate::rust::spirv::writer::Writer;

/// The low word of the generic address of an array's start. A pointer that is a little before that keeps its high word.
const MIDDLE: u32 = 1 << 31;

/// The high word of the generic addresses in an array. No processor has addresses like these.
fn window(space: Space) -> Option<u32> {
    match space {
        Space::Shared => Some(0x7ff0_0001),
        Space::Local => Some(0x7ff0_0002),
        Space::ReadOnly | Space::Global | Space::Generic => None,
    }
}

fn address_type(space: Space) -> Type {
    if window(space).is_some() { Type::I32 } else { Type::I64 }
}

/// Where an access is. Its space is never generic.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub space: Space,
    pub base: Val<'a>,
    /// A constant to add to that.
    pub bytes: i64,
}

impl<'a> Place<'a> {
    pub fn address(self) -> Val<'a> {
        let bytes = self.bytes as u64 & self.base.ty.mask();
        if bytes == 0 { self.base } else { self.base + self.base.out.constant(self.base.ty, bytes) }
    }
}

impl<'a> Writer<'a> {
    /// The type of what stands for a register.
    pub fn held_type(&self, reg: Reg) -> Type {
        match self.function.regs[reg.index()] {
            Type::Ptr => address_type(self.points_to.space(Value::Reg(reg))),
            ty => ty,
        }
    }

    /// `at` as an address in `space`, which is its own or a wider one.
    pub fn pointer(&self, at: Value, space: Space) -> Val<'a> {
        let (out, own) = (self.out, self.points_to.space(at));
        let address = match at {
            Value::Reg(reg) if own != Space::Generic || space == own => self.register(reg),
            Value::Address(object, bytes) => {
                let after = |start: u32| i64::from(start).wrapping_add(bytes) as u64;
                let offset = after(self.shader.layout.offsets[object.index()]);
                match self.function.objects[object.index()].storage {
                    Storage::Table(_) | Storage::Constant(_) => {
                        self.setting(constant::TABLES, Type::I64) + out.long(offset)
                    }
                    Storage::Argument(param) => {
                        self.spilled() + out.long(after(self.shader.block.offsets[param]))
                    }
                    _ => out.word(offset as u32),
                }
            }
            // A filler, or what was computed from one.
            _ => return out.constant(address_type(space), 0),
        };
        match window(own) {
            Some(high) if space == Space::Generic => {
                (address ^ MIDDLE).joined(out.word(high), Type::I64)
            }
            _ => address,
        }
    }

    pub fn offset(&self, to: Reg, at: Value, bytes: Value) -> Val<'a> {
        let at = self.operand_for(to, at);
        at + match (at.ty, self.defs.get(bytes)) {
            (Type::I32, Some(Op::Unary(Unary::ZeroExtend | Unary::SignExtend, narrow))) => {
                self.operand(narrow)
            }
            _ => self.operand(bytes).resize(at.ty),
        }
    }

    /// Writes `access` once for each space that `at` may lead into, and gives the values of the one that runs.
    pub fn at(&self, at: Value, access: &dyn Fn(Place<'a>) -> Vec<Val<'a>>) -> Vec<Val<'a>> {
        let (space, (base, bytes)) = (self.points_to.space(at), self.defs.displaced(at));
        match space {
            Space::Generic => {
                self.in_any(self.skewed(self.operand(at)), &self.shader.layout.generic, access)
            }
            _ => access(Place { space, base: self.skewed(self.pointer(base, space)), bytes }),
        }
    }

    fn skewed(&self, address: Val<'a>) -> Val<'a> {
        let Some(skew) = self.skew else { return address };
        let add = || (address + skew[usize::from(address.ty == Type::I64)]).id;
        self.out.val(self.out.per_block([address.id, 0], add), address.ty)
    }

    fn in_any(
        &self,
        address: Val<'a>,
        arrays: &[Space],
        access: &dyn Fn(Place<'a>) -> Vec<Val<'a>>,
    ) -> Vec<Val<'a>> {
        let Some((&space, others)) = arrays.split_first() else {
            return access(Place { space: Space::Global, base: address, bytes: 0 });
        };
        let [low, high] = address.halves();
        self.out.choose(
            high.equals(window(space).expect("it is an array")),
            || access(Place { space, base: low ^ MIDDLE, bytes: 0 }),
            || self.in_any(address, others, access),
        )
    }

    pub fn of_addresses(&self, what: Address, operands: &[Val<'a>]) -> Val<'a> {
        let first = operands[0];
        match what {
            Address::Generic => first,
            Address::Distance => first - operands[1],
            Address::Precedes => first.test(Code::ULessThan, operands[1]),
            Address::IsNull => first.equals(0),
            Address::Masked => first & operands[1],
            Address::GlobalBits => {
                let [low, high] = first.halves();
                let arrays = [Space::Shared, Space::Local].into_iter().filter_map(window);
                arrays.fold(low, |bits, window| high.differs(window).select(bits, 1))
            }
        }
    }
}
