//! Proves that all of a block makes each tile call together, with the same arguments, and then drops the markers that ask
//! for that. A call for which there is no proof is a compile error.

use super::{dead_code, spin_exits};
use crate::rust::analysis::divergence::{Breach, Cause, Divergence, Source};
use crate::rust::backend::Error;
use crate::rust::ir::{Call, Function, Intrinsic, Kind, Loc, Location, Op, Type, Value};

fn is_marker(kind: &Kind) -> bool {
    matches!(
        kind,
        Kind::Call(Call { intrinsic: Intrinsic::RequireUniform | Intrinsic::RequireSame, .. })
    )
}

/// Finds out whether the kernel has tiles, and tells the device library. It comes before any other pass.
pub fn recognise(function: &mut Function) {
    let mut is_asked = false;
    function.body.walk(&mut |node| match &node.kind {
        Kind::Let(_, Op::Intrinsic(Intrinsic::HasTiles, _)) => is_asked = true,
        kind @ Kind::Call(_) => function.has_tiles |= is_marker(kind),
        _ => {}
    });
    if is_asked {
        let answer = Op::copy(Value::Const(Type::Bool, function.has_tiles.into()));
        function.body.regions_mut(&mut |region| {
            for node in &mut region.nodes {
                if let Kind::Let(_, op @ Op::Intrinsic(Intrinsic::HasTiles, _)) = &mut node.kind {
                    *op = answer;
                }
            }
        });
    }
}

pub fn prove(function: &mut Function, locations: &[Location]) -> Result<(), Error> {
    if !function.has_tiles {
        return Ok(());
    }
    if let Some((call, breach)) = Divergence::of(function, &[]).breach {
        return Err(Error::at(locations, call, message(breach, call, locations)));
    }
    function.body.regions_mut(&mut |region| region.nodes.retain(|node| !is_marker(&node.kind)));
    dead_code::run(function);
    spin_exits::run(function);
    Ok(())
}

fn message(breach: Breach, call: Loc, locations: &[Location]) -> String {
    let location = |loc: Loc| locations.get(loc.0 as usize).cloned().unwrap_or_default();
    let line = |loc: Loc| match location(loc) {
        Location { file, line, .. } if file == location(call).file => format!("line {line}"),
        Location { file, line, .. } => format!("line {line} of {file}"),
    };
    let (fault, Cause { source, loc }, cure) = match breach {
        Breach::Apart(split) => (
            format!(
                "all threads of a block must make this tile call together, but they may part at {}",
                line(split.loc)
            ),
            split.cause,
            "move the call out of that branch or loop, or decide for the whole block with `block::any`, `block::all` or `block::broadcast`",
        ),
        Breach::Differs(cause) => (
            "all threads of a block must give this tile call the same array, corner and count, but they may differ".to_owned(),
            cause,
            "compute them from `block::idx()` and the kernel's arguments, or take one thread's with `block::broadcast`",
        ),
    };
    let (what, other_cure) = match source {
        Source::Position => ("the thread's position", ""),
        Source::Warp => ("a value that is exchanged only within a warp", ""),
        Source::Atomic => ("the result of an atomic operation", ""),
        Source::Ptx => ("what `ptx!` gives or writes", ""),
        Source::Shared => (
            "shared memory that a thread may be writing meanwhile",
            "\nhelp: put a `block::sync()` between each write and that read, and another before the next write",
        ),
        Source::Buffer => (
            "a buffer that the kernel also writes",
            "\nhelp: pass what the kernel only reads as a `&[T]` of its own",
        ),
    };
    // All who ask for the position share one answer, so its line tells nothing.
    let place =
        if source == Source::Position { String::new() } else { format!(", at {}", line(loc)) };
    format!("{fault}\nnote: that depends on {what}{place}{other_cure}\nhelp: {cure}")
}
