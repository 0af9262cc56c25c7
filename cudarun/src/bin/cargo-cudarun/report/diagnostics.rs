//! Puts into words what the compiler noted of a kernel, and what the assembler made of it.

use cudarun_ptx::notes::{Cause, Note, Place};

use super::registers::Usage;
use super::sources::Sources;
use crate::Outcome;

pub fn of_kernel(title: &str, ptx: &str, usage: Option<Outcome<Usage>>) -> String {
    let (sources, mut locals) = (Sources::of(ptx), String::new());
    let (mut in_loops, mut others, mut variable_bytes) = (Vec::new(), Vec::new(), 0u32);
    for note in ptx.lines().filter_map(Note::parse) {
        match note {
            Note::Check(place, true) => in_loops.push((place, "tested in a loop")),
            Note::Check(place, false) => others.push((place, "tested once")),
            Note::Local { bytes, cause, origin, culprit } => {
                variable_bytes = variable_bytes.saturating_add(bytes);
                locals += &local(&sources, bytes, cause, origin, culprit);
            }
        }
    }
    let (mut facts, mut details) = (Vec::new(), String::new());
    match usage {
        Some(Ok(Usage { registers, shared_bytes, local_bytes, spills })) => {
            facts.push(format!("{registers} registers"));
            facts.extend(
                (shared_bytes > 0).then(|| format!("{shared_bytes} bytes of shared memory")),
            );
            facts.push(local_memory(local_bytes));
            // The assembler can at times put a variable into registers after all.
            if local_bytes > 0 {
                details += &locals;
            }
            if spills.unwrap_or(local_bytes > variable_bytes.next_multiple_of(16)) {
                details += &spilled(ptx, registers);
            }
        }
        unknown => {
            facts.push(local_memory(variable_bytes) + " for variables");
            if let Some(Err(error)) = unknown {
                details += &format!("note: its registers are not known: {error}\n\n");
            }
            details += &locals;
        }
    }
    facts.push(match (in_loops.len() + others.len(), in_loops.len()) {
        (0, _) => "no checks".into(),
        (all, 0) => checks(all),
        (all, some) => format!("{}, {some} in a loop", checks(all)),
    });
    if !in_loops.is_empty() {
        details += &format!(
            "warning: {} in a loop\n{}     \
             = help: an index that moves in fixed steps is tested once, before its loop, and an iterator needs no test\n     \
             = help: a mask or `min` can show that any other is in bounds, and `get_unchecked` skips its check\n\n",
            checks(in_loops.len()),
            sources.excerpt(&in_loops)
        );
    }
    if !others.is_empty() {
        details += &format!(
            "note: {} outside any loop\n{}\n",
            checks(others.len()),
            sources.excerpt(&others)
        );
    }
    format!("{title}\n  {}\n\n{details}", facts.join(", "))
}

fn checks(count: usize) -> String {
    format!("{count} check{}", if count == 1 { "" } else { "s" })
}

fn local_memory(bytes: u32) -> String {
    if bytes == 0 { "no local memory".into() } else { format!("{bytes} bytes of local memory") }
}

fn local(sources: &Sources<'_>, bytes: u32, cause: Cause, origin: Place, culprit: Place) -> String {
    let (why, cure) = match cause {
        Cause::Index => (
            "this index is known only at run time",
            "index it by constants, or by the counter of a loop with constant bounds and `#[unroll]`; or keep it in `shared` memory",
        ),
        Cause::Size => (
            "it is indexed here, and is too large for registers",
            "work on a piece of at most 1 KiB at a time, or keep it in `shared` memory or a buffer",
        ),
        Cause::Reference => (
            "a reference to it is kept, or chosen at run time",
            "choose between values and not between references, or pass the variable itself",
        ),
    };
    let name = sources.variable(origin).map_or("a value".into(), |name| format!("`{name}`"));
    let excerpt = sources.excerpt(&[(origin, "it is made here"), (culprit, why)]);
    format!("warning: {name} takes {bytes} bytes of local memory\n{excerpt}     = help: {cure}\n\n")
}

fn spilled(ptx: &str, registers: u32) -> String {
    let limits = [
        (".maxnreg", "raise `max_registers`, or "),
        (".minnctapersm", "lower `min_blocks`, or "),
        (".reqntid", "allow more with `min_blocks = 1` or a smaller `block`, or "),
    ];
    let limit =
        limits.iter().find(|it| registers < 254 && ptx.contains(it.0)).map_or("", |it| it.1);
    format!(
        "warning: its values do not fit in {registers} registers, so some are spilled to local memory\n     \
         = help: {limit}keep fewer values at once, with smaller arrays or with `#[unroll(1)]` on a long loop\n\n"
    )
}
