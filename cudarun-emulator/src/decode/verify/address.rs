//! Whether an address is one that its instruction can use.

use cudarun_ptx::Operand;

use super::pattern::holds;
use super::role::Verdict;
use crate::decode::Decoder;
use crate::decode::modifiers::Class;
use crate::decode::scope::Binding;
use crate::program::Symbol;
use crate::program::op::Area;

impl<'a> Decoder<'_, 'a> {
    /// The state space that the instruction names, without what follows `::`.
    fn named_space(&self) -> Option<&'a str> {
        self.modifiers.iter().find(|word| holds("SPACE", word))?.split("::").next()
    }

    pub(super) fn check_address(&self, operand: &Operand<'a>, space: Option<&'a str>) -> Verdict {
        let space = space.or(self.named_space());
        let name = match operand {
            Operand::Memory(parts) => match parts[..] {
                [Operand::Name(name) | Operand::Offset(name, _)] => name,
                [Operand::Constant(_)] if space != Some("local") => {
                    return Err("is a literal address; `mov` it into a register first".into());
                }
                _ => return Ok(()),
            },
            Operand::Element(..) => return Ok(()),
            _ => return Err("must be an address, in `[` and `]`".into()),
        };
        let Some((_, ty, _)) = self.register_type(&Operand::Name(name)) else {
            return match (space, self.space_of(name)) {
                (None, Some(own @ ("const" | "param"))) => Err(elsewhere(name, own)),
                (Some(named), Some(own)) if named != own => Err(elsewhere(name, own)),
                _ => Ok(()),
            };
        };
        if !(ty.is_integer() || ty.class == Class::Bits) || ty.bits > 64 {
            Err(format!("has `{name}`, a `.{ty}`, for an address; use a `.b64` register"))
        } else if ty.bits == 32 && matches!(space, None | Some("global")) {
            Err(format!(
                "has a 32-bit address in `{name}`; use a `.b64` register, or name its space"
            ))
        } else {
            Ok(())
        }
    }

    /// Requires a variable to be in the space that the instruction names, if it names one.
    pub(super) fn check_space(&self, name: &'a str) -> Verdict {
        match (self.named_space(), self.space_of(name)) {
            (Some(named), Some(own)) if named != own => Err(elsewhere(name, own)),
            _ => Ok(()),
        }
    }

    /// A function's parameters have none here, since they are also local memory.
    fn space_of(&self, name: &'a str) -> Option<&'static str> {
        Some(match self.binding(name)? {
            Binding::Frame { place, .. } if place.area == Area::Locals => "local",
            Binding::KernelParam { .. } => "param",
            Binding::Symbol(Symbol::Global(_)) => "global",
            Binding::Symbol(Symbol::Constant(_)) => "const",
            Binding::Symbol(Symbol::Shared(_) | Symbol::DynamicShared) => "shared",
            _ => return None,
        })
    }
}

fn elsewhere(name: &str, space: &str) -> String {
    format!("is `{name}`, which is in `.{space}`; give the instruction that state space")
}
