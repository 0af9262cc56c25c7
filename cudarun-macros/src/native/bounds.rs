//! The options `block`, `min_blocks` and `max_registers`, which CUDA calls launch bounds.

use cudarun_ptxgen::rust::front::{Compiler, Diagnostic, Request};
use syn::Expr;
use syn::spanned::Spanned;

use super::options::Options;

/// No GPU has a larger block, or more on one multiprocessor.
const MAX_THREADS: u64 = 1024;
const MAX_DEPTH: u64 = 64;
const MAX_BLOCKS: u64 = 32;
const MAX_WARPS: u64 = 64;
/// A multiprocessor has four quarters, each with 512 registers for each lane of its warps.
const QUARTER_REGISTERS: u64 = 512;
/// What the assembler can give a thread.
const REGISTERS: std::ops::RangeInclusive<u64> = 24..=255;

#[derive(Default)]
pub struct Bounds {
    pub block: Option<[u32; 3]>,
    pub min_blocks: Option<u32>,
    pub max_registers: Option<u32>,
    /// Each constant as it was written, and its value, for rustc to confirm.
    pub constants: Vec<(Expr, u64)>,
}

fn refuse<T>(expr: &Expr, message: String) -> Result<T, Vec<Diagnostic>> {
    Err(vec![Diagnostic::new(expr.span(), message)])
}

impl Bounds {
    pub fn of(
        compiler: &mut Compiler,
        options: &Options,
        request: &Request<'_>,
    ) -> Result<Self, Vec<Diagnostic>> {
        let (mut bounds, mut constants) = (Self::default(), Vec::new());
        let mut evaluate = |expr: &Expr| {
            let value = compiler.evaluate(request, &syn::parse_quote!((#expr) as u64));
            value.inspect(|&value| constants.push((expr.clone(), value)))
        };
        let mut sizes = [1; 3];
        for (size, expr) in sizes.iter_mut().zip(&options.block) {
            *size = evaluate(expr)?;
        }
        if let Some(first) = options.block.first() {
            bounds.block = Some(block(first, sizes)?);
        }
        let warps = bounds.block.map(|_| sizes.iter().product::<u64>().div_ceil(32));
        if let Some(expr) = &options.min_blocks {
            bounds.min_blocks = Some(min_blocks(expr, evaluate(expr)?, warps)?);
        }
        if let Some(expr) = &options.max_registers {
            bounds.max_registers = Some(max_registers(expr, evaluate(expr)?, warps)?);
        }
        Ok(Self { constants, ..bounds })
    }
}

fn block(first: &Expr, sizes: [u64; 3]) -> Result<[u32; 3], Vec<Diagnostic>> {
    if sizes.iter().all(|size| (1..=MAX_THREADS).contains(size))
        && sizes.iter().product::<u64>() <= MAX_THREADS
        && sizes[2] <= MAX_DEPTH
    {
        return Ok(sizes.map(|size| size as u32));
    }
    let message = format!(
        "no GPU has blocks of {sizes:?}\nhelp: a block has 1 to {MAX_THREADS} threads, and at most {MAX_DEPTH} along z"
    );
    refuse(first, message)
}

/// The assembler would ignore the values that this refuses.
fn min_blocks(expr: &Expr, blocks: u64, warps: Option<u64>) -> Result<u32, Vec<Diagnostic>> {
    let Some(warps) = warps else {
        let message = "`min_blocks` needs the size of a block\nhelp: declare that too, as in `#[kernel(block = 256, min_blocks = 2)]`";
        return refuse(expr, message.into());
    };
    let most = MAX_BLOCKS.min(MAX_WARPS / warps);
    if (1..=most).contains(&blocks) {
        return Ok(blocks as u32);
    }
    let message = format!(
        "`min_blocks` is from 1 to {most} for blocks of this size\nhelp: a multiprocessor holds at most {MAX_BLOCKS} blocks, and {MAX_WARPS} warps of 32 threads"
    );
    refuse(expr, message)
}

fn max_registers(expr: &Expr, asked: u64, warps: Option<u64>) -> Result<u32, Vec<Diagnostic>> {
    if !REGISTERS.contains(&asked) {
        let (least, most) = REGISTERS.into_inner();
        let message = format!(
            "`max_registers` is from {least} to {most}\nhelp: `cargo cudarun report` shows how many the kernel takes without it"
        );
        return refuse(expr, message);
    }
    // Given a cap, the assembler would use all of it, even if the block could then not be launched.
    let room = warps.map_or(asked, |warps| QUARTER_REGISTERS / warps.div_ceil(4) / 8 * 8);
    Ok(asked.min(room) as u32)
}
