//! How a kernel tells the host that it panicked or printed. The PTX writer and the runtime share it.
//!
//! Such a kernel takes one more parameter, its last, which leads to three things:
//!
//! | Part | Belongs to | Lies in | Holds |
//! |---|---|---|---|
//! | the gate | the stream | device memory | the counters that decide which threads may write a record |
//! | the board | the device | mapped host memory | a ring with one record for each launch that panics |
//! | the log | the stream | mapped host memory | a ring of prints |
//!
//! A thread that the gate turns away makes one load from device memory, so only records cross the
//! bus. The host reads them in place.

use std::fmt::Write;

use crate::marks::PANICKED;

/// The most values that a record carries.
pub const VALUES: usize = 8;
/// The extra parameter's name in the PTX.
pub const PARAM_NAME: &str = "cudarun_report";
/// The extra parameter's size. Its alignment is 8.
pub const PARAM_BYTES: usize = size_of::<Param>();
/// The extra parameter. The constants of [`param`] are its indices.
pub type Param = [u64; 5];

/// The indices of a [`Param`].
pub mod param {
    /// The gate's address.
    pub const GATE: usize = 0;
    /// The board's address.
    pub const BOARD: usize = 1;
    /// The log's address, if the kernel prints.
    pub const LOG: usize = 2;
    /// Tells the host which launch this is. Its top bit is set, and a record repeats it.
    pub const LAUNCH: usize = 3;
    /// Tells the host which kernel this is. A record repeats it.
    pub const KERNEL: usize = 4;
}

/// The byte offsets in the gate, which starts as zeros. All but the first field are `u32`s.
pub mod gate {
    /// A `u64`: the [`param::LAUNCH`](super::param::LAUNCH) that last panicked.
    pub const PANICKED: usize = 0;
    /// Tells a graph's replays apart, as their parameters are all the same. A panic's record repeats it.
    pub const ROUND: usize = 8;
    /// Whether a print has been dropped since the host last cleared this.
    pub const DROPPED: usize = 12;
    /// How many prints have been let in. It wraps.
    pub const PRINTED: usize = 16;
    /// How many of them the host has read.
    pub const READ: usize = 20;
    /// The gate's size.
    pub const BYTES: usize = 24;
}

/// The byte offsets in the board and in the log, which start as zeros. All but the records are `u32`s.
pub mod ring {
    /// On the board only: how many panics have been let in. It wraps.
    pub const COUNT: usize = 0;
    /// On the board only: how many of them the host has read. It is in a cache line apart from the atomics.
    pub const READ: usize = 128;
    /// Set when a record finds the ring full.
    pub const DROPPED: usize = 132;
    /// Where the records start.
    pub const START: usize = 256;
    /// How many records may wait for the host. It is a power of two.
    pub const RECORDS: u32 = 8192;
    /// The ring's size.
    pub const BYTES: usize = START + RECORDS as usize * super::record::BYTES;

    /// Where the record with this number is, counting from 0.
    pub const fn offset(number: u32) -> usize {
        START + (number % RECORDS) as usize * super::record::BYTES
    }
}

/// The byte offsets in a record.
pub mod record {
    /// A `u32` that is written last: its number in the ring, counting from 1.
    pub const SEAL: usize = 0;
    /// A `u32`.
    pub const SITE: usize = 4;
    /// A `u64`, from [`param::LAUNCH`](super::param::LAUNCH).
    pub const LAUNCH: usize = 8;
    /// A `u64`, from [`param::KERNEL`](super::param::KERNEL).
    pub const KERNEL: usize = 16;
    /// Three `u32`s.
    pub const BLOCK: usize = 24;
    /// Three `u32`s.
    pub const THREAD: usize = 36;
    /// Eight `u64`s. Those that the site does not have are left as they were.
    pub const VALUES: usize = 48;
    /// For a panic only: a `u32`, from [`gate::ROUND`](super::gate::ROUND).
    pub const ROUND: usize = 112;
    /// For a panic only: a `u32` that is 0, or an [`aftermath`](super::aftermath). One store sets both.
    pub const AFTERMATH: usize = ROUND + 4;
    /// A record's size.
    pub const BYTES: usize = 128;
}

/// The fields of the value that stands for a string. Its length is in the lowest bits.
pub mod text {
    /// The most that its start and its length can be, and the mask of each.
    pub const MAX_BYTES: usize = (1 << START_SHIFT) - 1;
    /// Where it starts in the literal that it is a part of.
    pub const START_SHIFT: u32 = 20;
    /// That literal's index among the kernel's.
    pub const LITERAL_SHIFT: u32 = 2 * START_SHIFT;
}

/// What the emulator adds to a panic's record, if it has to stop the launch after that panic.
pub mod aftermath {
    /// Other threads would never have ended.
    pub const HANG: u32 = 1;
    /// Another thread did what may crash a GPU.
    pub const FAULT: u32 = 2;
}

/// The extra parameter's declaration, with no comma or newline.
pub fn declaration() -> String {
    format!(".param .align 8 .b8 {PARAM_NAME}[{PARAM_BYTES}]")
}

/// A `{ }` scope that records a panic, unless another thread of the launch has. Every thread falls
/// out of its end, and ending the thread is up to the caller.
///
/// `site` is a 32-bit operand, and `values` are at most [`VALUES`] 64-bit ones: registers or
/// literals. It belongs in the kernel's own body, where the parameter is in reach, and the names that
/// it declares start with `%report_` or `$report_`.
pub fn panic(site: &str, values: &[impl AsRef<str>]) -> String {
    let (panicked, round) = (gate::PANICKED, gate::ROUND);
    let (count, read, dropped, records) = (ring::COUNT, ring::READ, ring::DROPPED, ring::RECORDS);
    let leave =
        "\tsetp.eq.u64 %report_no, %report_last, %report_wide;\n\t@%report_no bra $report_end;";
    // Only one thread of a launch gets past the gate, so the loop contends only with other streams.
    let admit = format!(
        "\t.reg .b64 %report_last;
{}\tld.volatile.global.u64 %report_last, [%report_at+{panicked}];
{leave}
\tatom.global.exch.b64 %report_last, [%report_at+{panicked}], %report_wide;
{leave}
\tld.volatile.global.u32 %report_word, [%report_at+{round}];
\tcvt.u64.u32 %report_last, %report_word;
{}$report_admit:
\tld.volatile.global.u32 %report_limit, [%report_at+{read}];
\tld.volatile.global.u32 %report_word, [%report_at+{count}];
\tsub.s32 %report_limit, %report_word, %report_limit;
\tsetp.ge.s32 %report_no, %report_limit, {records};
\t@%report_no st.volatile.global.u32 [%report_at+{dropped}], 1;
\t@%report_no bra $report_end;
\tadd.u32 %report_seal, %report_word, 1;
\tatom.global.cas.b32 %report_limit, [%report_at+{count}], %report_word, %report_seal;
\tsetp.ne.u32 %report_no, %report_limit, %report_word;
\t@%report_no bra $report_admit;
{}\tst.volatile.global.u64 [%report_at+{}], %report_last;
",
        load("%report_wide", param::LAUNCH),
        load("%report_at", param::BOARD),
        find_record("%report_word"),
        record::ROUND,
    );
    open() + &admit + &write_record(site, values) + &format!("$report_end:\n{PANICKED}:\n\t}}\n")
}

/// A `{ }` scope that sets a predicate to whether a thread of this launch has panicked.
pub fn has_panicked(predicate: &str) -> String {
    format!(
        "{}{}\tld.volatile.global.u64 %report_at, [%report_at+{}];
\tsetp.eq.u64 {predicate}, %report_at, %report_wide;\n\t}}\n",
        open(),
        load("%report_wide", param::LAUNCH),
        gate::PANICKED,
    )
}

/// A `{ }` scope that records a print, or notes that the log is full. It is used like [`panic()`].
pub fn print(site: &str, values: &[impl AsRef<str>]) -> String {
    let (printed, read, records) = (gate::PRINTED, gate::READ, ring::RECORDS);
    // The differences are signed, so that the counts may wrap. The first look spares a full log the
    // atomics, and a thread that overshoots takes its step back, so the numbers have no gaps.
    let admit = format!(
        "\tld.volatile.global.u32 %report_limit, [%report_at+{read}];
\tadd.u32 %report_limit, %report_limit, {records};
\tld.volatile.global.u32 %report_word, [%report_at+{printed}];
\tsub.s32 %report_word, %report_word, %report_limit;
\tsetp.ge.s32 %report_no, %report_word, 0;
\t@%report_no bra $report_full;
\tatom.global.add.u32 %report_seal, [%report_at+{printed}], 1;
\tsub.s32 %report_word, %report_seal, %report_limit;
\tsetp.ge.s32 %report_no, %report_word, 0;
\t@%report_no red.global.add.s32 [%report_at+{printed}], -1;
\t@%report_no bra $report_full;
{}{}\tadd.u32 %report_seal, %report_seal, 1;
",
        load("%report_at", param::LOG),
        find_record("%report_seal"),
    );
    let full = format!(
        "\tbra $report_end;\n$report_full:\n{}{}\tst.volatile.global.u32 [%report_at+{}], 1;\n",
        only_first(gate::DROPPED),
        load("%report_at", param::LOG),
        ring::DROPPED,
    );
    open() + &admit + &write_record(site, values) + &full + "$report_end:\n\t}\n"
}

/// Starts the scope, with the gate's address in `%report_at`.
fn open() -> String {
    let registers = "\t{
\t.reg .pred %report_no;
\t.reg .b32 %report_word, %report_seal, %report_limit;
\t.reg .b64 %report_at, %report_wide;
";
    registers.to_owned() + &load("%report_at", param::GATE)
}

fn load(register: &str, index: usize) -> String {
    format!("\tld.param.u64 {register}, [{PARAM_NAME}+{}];\n", index * 8)
}

/// Moves `%report_at` from a ring's start to the record whose number, from 0, is in `number`.
fn find_record(number: &str) -> String {
    let (mask, bytes, start) = (ring::RECORDS - 1, record::BYTES, ring::START);
    format!(
        "\tand.b32 %report_word, {number}, {mask};
\tmad.wide.u32 %report_at, %report_word, {bytes}, %report_at;
\tadd.u64 %report_at, %report_at, {start};
"
    )
}

/// Sends all but the first thread to set one of the gate's flags to the scope's end.
fn only_first(flag: usize) -> String {
    let leave = "\tsetp.ne.u32 %report_no, %report_word, 0;\n\t@%report_no bra $report_end;\n";
    format!(
        "\tld.volatile.global.u32 %report_word, [%report_at+{flag}];\n{leave}\
         \tatom.global.exch.b32 %report_word, [%report_at+{flag}], 1;\n{leave}"
    )
}

/// Writes the record at `%report_at`, and then seals it with `%report_seal`.
fn write_record(site: &str, values: &[impl AsRef<str>]) -> String {
    assert!(values.len() <= VALUES, "a record holds {VALUES} values");
    let store = |bits: u32, offset: usize, from: &str| {
        format!("\tst.volatile.global.b{bits} [%report_at+{offset}], {from};\n")
    };
    let mut text = String::new();
    for (index, value) in values.iter().enumerate() {
        text += &store(64, record::VALUES + index * 8, value.as_ref());
    }
    text += &store(32, record::SITE, site);
    for (index, offset) in [(param::LAUNCH, record::LAUNCH), (param::KERNEL, record::KERNEL)] {
        text += &(load("%report_wide", index) + &store(64, offset, "%report_wide"));
    }
    for (special, offset) in [("%ctaid", record::BLOCK), ("%tid", record::THREAD)] {
        for (index, axis) in ["x", "y", "z"].into_iter().enumerate() {
            let _ = writeln!(text, "\tmov.u32 %report_word, {special}.{axis};");
            text += &store(32, offset + index * 4, "%report_word");
        }
    }
    // The host may be looking while the kernel runs.
    text + "\tmembar.sys;\n" + &store(32, record::SEAL, "%report_seal")
}
