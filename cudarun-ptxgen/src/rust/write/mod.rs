//! Writes a verified function as a PTX module. It is right for any IR, whichever passes have run.

/// Adds one instruction.
macro_rules! put {
    ($writer:expr, $($text:tt)*) => {{
        let text = format!($($text)*);
        $writer.put(&text)
    }};
}

mod arithmetic;
mod atomic;
mod coalescing;
mod control;
mod convert;
mod declare;
mod defaults;
mod grid_barrier;
mod half_atomic;
mod image;
mod intrinsic;
mod latch;
mod memory;
mod notes;
mod operand;
mod panic_print;
mod stopping;
mod sums;
mod tensor;
mod version;
mod zeroing;

use cudarun_ptx::{Target, Version};

use super::analysis::{Acquires, Defs, FloatBits, PointsTo, Uniformity, Zeroing};
use super::backend::{Emitted, Options};
use super::ir::{Architecture, Asm, Function, Kind, Loc, Location, Op, Reg, Value};
use latch::OpenLoop;
use operand::Register;
use zeroing::Phase;

struct Writer<'a> {
    function: &'a Function,
    locations: &'a [Location],
    architecture: &'a Architecture,
    defs: Defs,
    points_to: PointsTo,
    acquires: Acquires,
    float_bits: FloatBits,
    zeroing: &'a Zeroing,
    /// It is followed only if a thread that panics has something to zero.
    phase: Option<Phase>,
    /// The user's own PTX.
    asms: Vec<&'a Asm>,
    barriers_are_aligned: bool,
    syncs_grid: bool,
    /// The arrays of mbarriers whose copies are kept track of.
    barriers: Vec<Value>,
    /// A bit for each constant by which a signed 64-bit number is shifted right.
    signed_shifts: u64,
    /// Whether anything but an address operand needs each register.
    is_needed: Vec<bool>,
    /// What the results of some skipped loads are, in place of zero.
    defaults: Vec<Option<Value>>,
    registers: Vec<Option<Register>>,
    /// How many registers of each class there are.
    counts: [u32; 5],
    /// The registers that a jump to each label sets.
    targets: Vec<Vec<Reg>>,
    /// Those around the present node, the innermost last.
    open_loops: Vec<OpenLoop>,
    /// The number of the next label that is not the IR's.
    labels: u32,
    files: Vec<&'a str>,
    /// The place that the end of `text` is marked with.
    loc: Option<Loc>,
    text: String,
    /// What seldom runs. It goes after the rest, so that the usual path is straight.
    cold: String,
    /// The declarations of the writer's own tables.
    tables: String,
    /// Whether `text` is bound for `cold`.
    is_cold: bool,
    /// The most values of any check, if there is one.
    panic_values: Option<usize>,
    /// How many loops are around the present node.
    loops: u32,
    /// How many copies of the code that reports a panic there are, besides the first, and the one in use.
    panic_exits: (u32, u32),
    prints: bool,
    /// The oldest that have every instruction so far.
    target: Target,
    version: Version,
}

pub fn write(
    function: &Function,
    locations: &[Location],
    options: &Options,
    architecture: &Architecture,
) -> Emitted {
    let (defs, points_to) = (Defs::of(function), PointsTo::of(function));
    let uniformity = Uniformity::of(function, &defs, &points_to);
    let zeroing = Zeroing::of(function, &points_to, &uniformity);
    let mut asms = Vec::new();
    function.body.walk(&mut |node| {
        if let Kind::Asm(asm) = &node.kind {
            asms.push(&**asm);
        }
    });
    let mut writer = Writer {
        function,
        locations,
        architecture,
        barriers_are_aligned: uniformity.barriers_are_aligned,
        syncs_grid: function.syncs_grid(),
        barriers: stopping::barriers(function),
        acquires: Acquires::of(function, &points_to),
        float_bits: FloatBits::of(function),
        signed_shifts: arithmetic::signed_shifts(function),
        zeroing: &zeroing,
        phase: None,
        asms,
        defaults: defaults::of(function, &defs),
        is_needed: needed(function, &defs),
        defs,
        points_to,
        registers: vec![None; function.regs.len()],
        counts: [0; 5],
        targets: vec![Vec::new(); function.labels as usize],
        open_loops: Vec::new(),
        labels: function.labels,
        files: Vec::new(),
        loc: None,
        text: String::new(),
        cold: String::new(),
        tables: String::new(),
        is_cold: false,
        panic_values: None,
        loops: 0,
        panic_exits: (0, 0),
        prints: false,
        target: architecture.target,
        version: options.version.max(version::of_target(architecture.target)),
    };
    writer.share_sums();
    writer.load_params();
    writer.declare_copies();
    writer.open_grid();
    writer.zero_shared();
    writer.region(&function.body, None);
    writer.panic_exit();
    Emitted {
        reports: writer.reports(),
        syncs_grid: writer.syncs_grid,
        ptx: writer.module(),
        target: writer.target,
        version: writer.version,
        #[cfg(feature = "spirv")]
        shaders: None,
    }
}

fn needed(function: &Function, defs: &Defs) -> Vec<bool> {
    let mut is_needed = vec![false; function.regs.len()];
    let mut need =
        |value: &Value| value.reg().into_iter().for_each(|r| is_needed[r.index()] = true);
    function.body.regions(&mut |region| {
        for node in &region.nodes {
            match node.kind {
                Kind::Load { at, .. } => need(&defs.displaced(at).0),
                Kind::Store { at, value, .. } => {
                    [defs.displaced(at).0, value].iter().for_each(&mut need)
                }
                _ => node.kind.inputs(&mut need),
            }
        }
        region.end.inputs(&mut need);
    });
    is_needed
}

impl Writer<'_> {
    fn put(&mut self, instruction: &str) {
        self.text.push('\t');
        self.text.push_str(instruction);
        self.text.push_str(";\n");
    }

    fn locate(&mut self, loc: Loc) {
        let Some(location) = self.locations.get(loc.0 as usize) else { return };
        if self.loc.replace(loc) == Some(loc) || location.line == 0 {
            return;
        }
        let file =
            self.files.iter().position(|&file| *file == *location.file).unwrap_or_else(|| {
                self.files.push(&location.file);
                self.files.len() - 1
            });
        self.text += &format!("\t.loc {} {} {}\n", file + 1, location.line, location.column);
    }

    fn op(&mut self, to: Reg, op: Op) {
        match op {
            Op::Unary(op, a) => self.unary(to, op, a),
            Op::Binary(op, a, b) => self.binary(to, op, a, b),
            Op::Select(_, loaded @ Value::Reg(reg), _)
            | Op::Select(_, _, loaded @ Value::Reg(reg))
                if self.defaults[reg.index()].is_some() =>
            {
                let (to, loaded) = (self.register(to), self.operand(loaded));
                self.copy(to, loaded);
            }
            Op::Select(which, a, b) => self.select(to, which, a, b),
            Op::Offset(at, bytes) => self.offset(to, at, bytes),
            Op::Intrinsic(intrinsic, operands) => {
                self.intrinsic(intrinsic, &[to], &operands[..intrinsic.row().operands.len()]);
            }
        }
    }
}
