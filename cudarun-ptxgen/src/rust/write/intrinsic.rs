//! Intrinsics, as their rows spell them, and a user's own PTX.

use cudarun_ptx::Version;

use super::operand::{plain, signed, unsigned};
use super::{Writer, version};
use crate::rust::analysis::Space;
use crate::rust::ir::intrinsic::Ptx;
use crate::rust::ir::{Asm, AsmPiece, Convergence, Intrinsic, Reg, Type, Value};

impl Writer<'_> {
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, results: &[Reg], operands: &[Value]) {
        let row = intrinsic.row();
        let (target, version) = row.needs();
        (self.target, self.version) = (self.target.max(target), self.version.max(version));
        let template = match self.spelling(intrinsic) {
            Ptx::Text(template) | Ptx::Since(_, _, template, _) => template,
            Ptx::Atomic(update) => return self.atomic(results[0], update, operands),
            Ptx::Stopping(step) => return self.stopping(step, results, operands),
            Ptx::Acquiring if self.acquires.has(results[0]) => "fence.acq_rel.gpu; mov.$b $0, $1;",
            Ptx::Acquiring => "mov.$b $0, $1;",
            Ptx::GridBarrier => {
                self.grid_barrier();
                return self.end_opening();
            }
            Ptx::TensorCopy => return self.tensor_copy(operands),
            Ptx::Image => return self.image(intrinsic, results, operands),
            Ptx::Product | Ptx::Replaced => unreachable!("`{}` has no text", row.name),
        };
        let mut names: Vec<_> = results.iter().map(|&to| self.register(to).to_string()).collect();
        for &value in operands {
            if self.function.type_of(value) == Type::Ptr
                && let Some((_, space)) = [('a', Space::Shared), ('g', Space::Global)]
                    .into_iter()
                    .find(|(mark, _)| template.contains(&format!("${mark}{}", names.len())))
            {
                names.push(self.pointer_into(space, value).to_string());
                continue;
            }
            // Unless the instruction has the float's type, it may be on bits, and takes no float literal.
            let needs_register = self.function.type_of(value).is_float()
                && !template.contains("$b")
                || value.bits().is_some() && template.contains(&format!("$r{}", names.len()));
            names.push(match needs_register {
                true => self.in_register(value).to_string(),
                false => self.operand(value).to_string(),
            });
        }
        let of_result = || results.first().map(|to| self.function.regs[to.index()]);
        let ty = row.instance(|index| self.function.type_of(operands[index])).or_else(of_result);
        self.text += &format!("\t{}\n", self.expand(template, ty, &names));
        if row.convergence == Convergence::Block {
            self.end_opening();
        }
    }

    /// The best of a row's spellings that the architecture has.
    pub fn spelling(&mut self, intrinsic: Intrinsic) -> Ptx {
        let mut ptx = intrinsic.row().ptx;
        while let Ptx::Since(target, (major, minor), template, below) = ptx {
            if self.architecture.has(target) {
                self.version = self.version.max(Version { major, minor });
                return Ptx::Text(template);
            }
            ptx = *below;
        }
        ptx
    }

    /// Fills in the `$` marks that [`Ptx`] lists.
    pub fn expand(&self, template: &str, ty: Option<Type>, names: &[String]) -> String {
        let mut pieces = template.split('$');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (mark, rest) =
                piece.split_at(piece.bytes().take_while(u8::is_ascii_alphanumeric).count());
            text += match (mark, ty) {
                ("b", Some(ty)) => plain(ty),
                ("u", Some(ty)) if ty.is_integer() => unsigned(ty),
                ("s" | "u", Some(ty)) => signed(ty),
                ("w", _) if self.barriers_are_aligned => "bar",
                ("w", _) => "barrier",
                // `barrier.red` may not share a barrier with `barrier.sync`, and a user's own count up from 1.
                // The last one is not for all kernels, since it makes a block hold all 16.
                ("v", _) if self.mentions("bar") => "15",
                ("v", _) => "1",
                _ => {
                    let position = mark.trim_start_matches(['r', 'a', 'g']).parse::<usize>();
                    &names[position.expect("a row's PTX has only known marks")]
                }
            };
            text += rest;
        }
        text
    }

    /// Whether any of the user's PTX has this in its text.
    pub fn mentions(&self, word: &str) -> bool {
        self.asms.iter().any(|asm| asm.mentions(word))
    }

    pub fn asm(&mut self, asm: &Asm) {
        let inputs: Vec<_> = asm.inputs.iter().map(|&value| self.in_register(value)).collect();
        for &(to, first) in &asm.outputs {
            if let Some(first) = first {
                let (to, first) = (self.register(to), self.operand(first));
                self.copy(to, first);
            }
        }
        // The scope keeps its labels and registers apart from those of its unrolled copies.
        self.text += "\t{\n\t";
        let start = self.text.len();
        for piece in &asm.pieces {
            let text = match *piece {
                AsmPiece::Text(ref text) => text.clone(),
                AsmPiece::Input(index) => inputs[index].to_string(),
                AsmPiece::Output(index) => self.register(asm.outputs[index].0).to_string(),
            };
            self.text += &text;
        }
        self.version = self.version.max(version::of_text(&self.text[start..], self.target));
        self.text += "\n\t}\n";
    }
}
