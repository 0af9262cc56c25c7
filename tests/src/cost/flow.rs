//! The basic blocks of machine code, and the ways between them.

use std::collections::HashMap;
use std::ops::Range;

use super::Instruction;

pub struct Block {
    pub instructions: Range<usize>,
    /// Its ways out, among the graph's edges.
    pub edges: Range<usize>,
    /// The first block of the subroutine that it ends by calling.
    pub callee: Option<usize>,
}

pub struct FlowGraph {
    pub blocks: Vec<Block>,
    /// Where each edge goes. One that ends the thread or a subroutine goes nowhere.
    pub edges: Vec<Option<usize>>,
}

fn transfers(instruction: &Instruction) -> bool {
    matches!(instruction.opcode(), "BRA" | "BRX" | "CALL" | "RET" | "EXIT" | "BPT")
}

impl FlowGraph {
    pub fn new(code: &[Instruction]) -> Self {
        let is_start =
            |&at: &usize| at == 0 || !code[at].labels.is_empty() || transfers(&code[at - 1]);
        let starts: Vec<_> = (0..code.len()).filter(is_start).collect();
        let mut labels = HashMap::new();
        for (block, &start) in starts.iter().enumerate() {
            labels.extend(code[start].labels.iter().map(|label| (label.as_str(), block)));
        }
        let (mut blocks, mut edges) = (Vec::new(), Vec::new());
        for (block, &start) in starts.iter().enumerate() {
            let end = starts.get(block + 1).copied().unwrap_or(code.len());
            let (last, first_edge) = (&code[end - 1], edges.len());
            let words = last.operands.split(['(', ')', ',', ' ', '"']);
            let mut targets = words.filter_map(|word| labels.get(word).copied());
            let (mut callee, mut goes_on) = (None, last.guard.is_some());
            match last.opcode() {
                // A call of a plain label is a far jump.
                "CALL" if !last.operands.contains(".L_") => {
                    (callee, goes_on) = (targets.next(), true)
                }
                "BRA" | "BRX" | "CALL" => {
                    edges.extend(targets.map(Some));
                    // It may have a second condition, as in `BRA !P1, target` and `BRA.DIV`.
                    let is_plain = last.operands.starts_with('`') && !last.has("DIV");
                    goes_on |= last.opcode() == "BRA" && !is_plain;
                }
                "RET" | "EXIT" | "BPT" => edges.push(None),
                _ => goes_on = true,
            }
            if goes_on {
                edges.push(Some(block + 1).filter(|&next| next < starts.len()));
            }
            blocks.push(Block { instructions: start..end, edges: first_edge..edges.len(), callee });
        }
        Self { blocks, edges }
    }
}
