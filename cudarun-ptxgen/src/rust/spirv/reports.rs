//! Checks and prints, in the protocol of [`cudarun_ptx::panic_print`].

use cudarun_ptx::panic_print::{VALUES, gate, param, record, ring};
use cudarun_ptx::spirv::CUT_SITE;
use spirv::Op as Code;

use super::assembler::Assembler;
use super::memory::Order;
use super::value::{Val, Variable};
use super::writer::Writer;
use crate::rust::ir::intrinsic::spirv::Launch;
use crate::rust::ir::{Cell, Check, Function, Kind, SiteId, Type, Value};

/// Where a failed check leaves what its thread reports at its end.
pub struct Panic<'a> {
    /// [`SiteId::QUIET`] while there is nothing to report.
    site: Variable<'a>,
    values: Vec<Variable<'a>>,
    /// How many times the thread has left a loop.
    loops_left: Variable<'a>,
}

impl<'a> Panic<'a> {
    pub fn new(out: &'a Assembler, function: &Function) -> Self {
        let mut most = 0;
        function.body.walk(&mut |node| {
            if let Kind::Check(check) = &node.kind {
                most = most.max(check.values.len());
            }
        });
        let values = (0..most).map(|_| out.variable(Type::I64)).collect();
        let [site, loops_left] = [(); 2].map(|()| out.variable(Type::I32));
        site.set(SiteId::QUIET.0);
        loops_left.set(0);
        Self { site, values, loops_left }
    }
}

impl<'a> Writer<'a> {
    pub fn check(&self, Check { holds, site, values }: &Check) {
        let panic = self.panic.as_ref().expect("only a kernel has checks");
        let fail = || {
            if *site != SiteId::QUIET {
                panic.site.set(site.0);
                panic.values.iter().zip(values).for_each(|(to, &it)| to.set(self.widened(it)));
            }
            self.leave();
        };
        match *holds {
            Value::FALSE => fail(),
            _ => self.out.when(!self.operand(*holds), fail),
        }
    }

    /// Its bits, with zeros above them.
    fn widened(&self, value: Value) -> Val<'a> {
        self.operand(value).bits().resize(Type::I64)
    }

    /// Follows each loop. After a cut the thread must not go on, since checks may have been removed on the strength of
    /// the loop's exit.
    pub fn stop_if_cut(&self) {
        let Some(panic) = &self.panic else { return };
        panic.loops_left.set(panic.loops_left.get() + 1);
        self.out.when(self.was_cut(panic.loops_left.get()), || {
            panic.site.set(CUT_SITE);
            self.leave();
        });
    }

    fn report_param(&self, index: usize) -> Val<'a> {
        let start = self.shader.block.report.expect("a kernel that reports has the parameter");
        self.argument(start + 8 * index as u32, Cell::I64)
    }

    fn peek(&self, base: Val<'a>, offset: usize) -> Val<'a> {
        self.global_atomic(Code::AtomicLoad, base + offset as u32, &[])
    }

    fn poke(&self, base: Val<'a>, offset: usize, words: &[Val<'a>]) {
        self.write_global(base + offset as u32, 4 * words.len() as u32, words, Order::Volatile);
    }

    /// What the gate holds once this launch has panicked. It is a word, since not every device has wider atomics. The
    /// gate's first values have the top bit clear.
    fn mark(&self) -> Val<'a> {
        self.report_param(param::LAUNCH).resize(Type::I32) | 1 << 31
    }

    pub fn has_panicked(&self) -> Val<'a> {
        self.peek(self.report_param(param::GATE), gate::PANICKED).equals(self.mark())
    }

    /// Sets a word of the gate to `mark`, and runs `body` in the one thread that finds it otherwise.
    fn only_first(&self, offset: usize, mark: Val<'a>, body: impl FnOnce()) {
        let gate = self.report_param(param::GATE);
        self.out.when(self.peek(gate, offset).differs(mark), || {
            let last = self.global_atomic(Code::AtomicExchange, gate + offset as u32, &[mark]);
            self.out.when(last.differs(mark), body);
        });
    }

    /// Records the thread's panic if it has noted one, unless another thread of the launch has.
    pub fn report_panic(&self) {
        let (out, Some(panic)) = (self.out, &self.panic) else { return };
        let site = panic.site.get();
        let record = || {
            let (board, number) = (self.report_param(param::BOARD), out.variable(Type::I32));
            let is_full =
                || !(number.get() - self.peek(board, ring::READ) - ring::RECORDS).is_negative();
            // Only one thread of a launch gets past the gate, so the loop contends only with other streams.
            let has_room = out.variable(Type::Bool);
            self.repeat_while(|| {
                let count = self.peek(board, ring::COUNT);
                number.set(count);
                has_room.set(!is_full());
                let next = has_room.get().select(count + 1, count);
                let at = board + ring::COUNT as u32;
                self.global_atomic(Code::AtomicCompareExchange, at, &[next, count]).differs(count)
            });
            let write = || {
                let round = self.peek(self.report_param(param::GATE), gate::ROUND);
                self.poke(find_record(board, number.get()), record::ROUND, &[round, out.word(0)]);
                let values: Vec<_> = panic.values.iter().map(|it| it.get()).collect();
                self.write_record(board, number.get(), site, &values);
            };
            out.either(has_room.get(), write, || self.poke(board, ring::DROPPED, &[out.word(1)]));
        };
        out.when(site.differs(SiteId::QUIET.0), || {
            self.only_first(gate::PANICKED, self.mark(), record)
        });
    }

    pub fn print(&self, site: SiteId, values: &[Value]) {
        let out = self.out;
        let types: Vec<_> = [Type::I32].into_iter().chain([Type::I64; VALUES]).collect();
        let types = &types[..=values.len()];
        let print = out.once("print", values.len() as u64, || {
            out.function(types, |params| {
                let params: Vec<_> =
                    params.iter().zip(types).map(|(&id, &ty)| out.val(id, ty)).collect();
                self.log(params[0], &params[1..]);
                None
            })
        });
        let values = values.iter().map(|&value| self.widened(value).id);
        let operands: Vec<_> = [print, out.word(site.0).id].into_iter().chain(values).collect();
        out.compute(Code::FunctionCall, out.void(), &operands);
    }

    /// The differences are signed, so that the counts may wrap. The first look spares a full log the atomics, and a
    /// thread that overshoots takes its step back, so the numbers have no gaps.
    fn log(&self, site: Val<'a>, values: &[Val<'a>]) {
        let (out, gate, log) =
            (self.out, self.report_param(param::GATE), self.report_param(param::LOG));
        let (limit, is_dropped) =
            (self.peek(gate, gate::READ) + ring::RECORDS, out.variable(Type::Bool));
        let step =
            |by| self.global_atomic(Code::AtomicIAdd, gate + gate::PRINTED as u32, &[out.word(by)]);
        is_dropped.set(1);
        out.when((self.peek(gate, gate::PRINTED) - limit).is_negative(), || {
            let number = step(1);
            let write = || {
                is_dropped.set(0);
                self.write_record(log, number, site, values);
            };
            out.either((number - limit).is_negative(), write, || _ = step(u32::MAX));
        });
        let tell = || self.poke(log, ring::DROPPED, &[out.word(1)]);
        out.when(is_dropped.get(), || self.only_first(gate::DROPPED, out.word(1), tell));
    }

    /// `number` counts from 0.
    fn write_record(&self, ring: Val<'a>, number: Val<'a>, site: Val<'a>, values: &[Val<'a>]) {
        let at = find_record(ring, number);
        for (index, value) in values.iter().enumerate() {
            self.poke(at, record::VALUES + 8 * index, &value.halves());
        }
        self.poke(at, record::SITE, &[site]);
        self.poke(at, record::LAUNCH, &self.report_param(param::LAUNCH).halves());
        self.poke(at, record::KERNEL, &self.report_param(param::KERNEL).halves());
        for axis in 0..3 {
            let offset = 4 * axis as usize;
            self.poke(at, record::BLOCK + offset, &[self.of_launch(Launch::Group(axis), &[])]);
            self.poke(at, record::THREAD + offset, &[self.of_launch(Launch::Thread(axis), &[])]);
        }
        // The host may be looking while the kernel runs.
        self.fence();
        self.poke(at, record::SEAL, &[number + 1]);
    }
}

fn find_record<'a>(ring: Val<'a>, number: Val<'a>) -> Val<'a> {
    let offset = (number & (ring::RECORDS - 1)) * record::BYTES as u32 + ring::START as u32;
    ring + offset.resize(Type::I64)
}
