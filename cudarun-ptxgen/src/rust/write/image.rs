//! The instructions of textures and surfaces.

use super::Writer;
use crate::rust::ir::{Intrinsic, Reg, Value};

impl Writer<'_> {
    pub fn image(&mut self, intrinsic: Intrinsic, results: &[Reg], operands: &[Value]) {
        let constant = |index: usize| operands[index].bits().expect("a constant") as usize;
        let rank = constant(4);
        let mut at: Vec<_> = operands[1..=rank].iter().map(|&it| self.named(it)).collect();
        // A vector has no three parts.
        at.extend(at.get(2).cloned());
        let place = format!("[{}, {{{}}}]", self.named(operands[0]), at.join(", "));
        let results: Vec<_> = results.iter().map(|&to| self.register(to).to_string()).collect();
        if intrinsic == Intrinsic::SampleTexture {
            // The texture's format decides what the bits are, whichever type the instruction names.
            return put!(self, "tex.{rank}d.v4.u32.f32 {{{}}}, {place}", results.join(", "));
        }

        let (channels, bits) = (constant(5) / constant(6), constant(6) * 8);
        let vector = if channels == 1 { String::new() } else { format!(".v{channels}") };
        // The host made the shape that the index was checked against, so only an `unsafe` kernel can trap.
        let form = format!("b.{rank}d{vector}.b{bits}.trap");
        let words: Vec<_> = match intrinsic {
            Intrinsic::LoadSurface => results.clone(),
            _ => operands[7..].iter().map(|&word| self.named(word)).collect(),
        };
        let parts: Vec<_> = (0..channels).map(|channel| format!("channel{channel}")).collect();
        let (list, width) = (parts.join(", "), bits.max(16));
        self.text += &format!("\t{{\n\t.reg .b{width} {list};\n");
        if intrinsic == Intrinsic::LoadSurface {
            put!(self, "suld.{form} {{{list}}}, {place}");
            for (word, part) in words.iter().zip(&parts) {
                put!(self, "cvt.u32.u{width} {word}, {part}");
            }
            words[channels..].iter().for_each(|word| put!(self, "mov.b32 {word}, 0"));
        } else {
            for (word, part) in words.iter().zip(&parts) {
                put!(self, "cvt.u{width}.u32 {part}, {word}");
            }
            put!(self, "sust.{form} {place}, {{{list}}}");
        }
        self.text += "\t}\n";
    }

    fn named(&mut self, value: Value) -> String {
        self.in_register(value).to_string()
    }
}
