//! Labels that tell the emulator what an instruction stands for, and a comment for the loader. Nothing branches
//! to the labels, so a GPU's code is the same with or without them.

/// A thread that comes to this label has reported a panic, and is about to end.
pub const PANICKED: &str = "$report_panicked";

const CALL: &str = "$cudarun_call_";

/// The label before a barrier or a warp collective of a Rust kernel. Threads that wait for each other
/// must be in the same `call`, of which unrolling may have made copies. `serial` keeps those apart.
pub fn call(call: u32, serial: u32) -> String {
    format!("{CALL}{call}_{serial}")
}

/// The call that a label from [`call`] names.
pub fn call_of(label: &str) -> Option<u32> {
    label.strip_prefix(CALL)?.split_once('_')?.0.parse().ok()
}

const FREE_REGISTERS: &str = "// The loader may limit the registers, for blocks of ";

/// A module with one kernel, whose author has left its registers to us.
pub struct FreeRegisters<'a> {
    /// The kernel's symbol.
    pub name: &'a str,
    /// How many its blocks have, or are likely to.
    pub threads: u32,
    /// The text before the comment that says so, and after it.
    around: (&'a str, &'a str),
}

impl<'a> FreeRegisters<'a> {
    /// The line that marks such a kernel. It stands where a `.maxnreg` would.
    pub fn comment(threads: u32) -> String {
        format!("{FREE_REGISTERS}{threads}\n")
    }

    /// `None` if `text` has no such line.
    pub fn find(text: &'a str) -> Option<Self> {
        let (before, rest) = text.split_once(FREE_REGISTERS)?;
        let ((threads, after), (_, entry)) =
            (rest.split_once('\n')?, before.rsplit_once(".entry ")?);
        let threads = threads.parse().ok().filter(|threads| (1..=1024).contains(threads))?;
        Some(Self { name: entry.split_once('(')?.0, threads, around: (before, after) })
    }

    /// The same module, with at most so many registers for each thread.
    pub fn limited_to(&self, registers: u32) -> String {
        format!("{}.maxnreg {registers}\n{}", self.around.0, self.around.1)
    }
}
