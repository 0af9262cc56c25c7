//! Gives each reservation of memory for tiles its place in dynamic shared memory. Those that are never needed at
//! the same time share one. A pipeline's stages come last, and take what the launch has room for.
//!
//! ```text
//! before                            after
//! q = reserve_tile 32768            q = 0
//! ring, n = reserve_stages 65536    ring = 32768;  n = min((dynamic_shared_bytes - 32768) / 65536, most)
//! use_tile q;  use_tile ring
//! out = reserve_tile 16384          out = 0
//! ```

use std::collections::HashMap;
use std::ops::Range;

use cudarun_ptx::tiles::{MEMORY_ALIGNMENT, Memory};

use super::builder::edit;
use crate::rust::analysis::Defs;
use crate::rust::ir::{
    Binary, End, Function, Intrinsic, Kind, Loc, Op, Reg, Region, Storage, Value,
};
use crate::rust::limits;

struct Reservation {
    reg: Reg,
    loc: Loc,
    bytes: u64,
    /// The least and the most copies of those bytes.
    stages: (u64, u64),
    /// The positions at which it is needed, counted in nodes.
    life: Range<usize>,
    offset: u64,
}

#[derive(Default)]
struct Scan {
    position: usize,
    reservations: Vec<Reservation>,
    /// The position and the place of each use, with what it uses and whether that lasts.
    uses: Vec<(usize, Loc, Value, bool)>,
    /// Each loop's positions and its parameters, inner ones first.
    loops: Vec<(Range<usize>, Vec<Reg>)>,
}

/// An error has a message for the kernel's author.
pub fn run(function: &mut Function) -> Result<Memory, (Loc, String)> {
    let mut scan = Scan::default();
    scan.region(&function.body);
    scan.find_lives(function)?;
    let memory = place(&mut scan.reservations, function)?;
    edit(function, Defs::of(function), |builder, body| {
        body.regions_mut(&mut |region| {
            builder.refill(region, |builder, nodes, _| {
                for node in nodes {
                    builder.loc = node.loc;
                    let Kind::Call(call) = &node.kind else {
                        builder.nodes.push(node);
                        continue;
                    };
                    let found =
                        scan.reservations.iter().find(|it| Some(&it.reg) == call.results.first());
                    match (found, call.intrinsic) {
                        (None, Intrinsic::UseTile) => {}
                        (None, _) => builder.nodes.push(node),
                        (Some(it), _) => {
                            let [offset, bytes, least, most] =
                                [it.offset, it.bytes, it.stages.0, it.stages.1]
                                    .map(|it| Value::i32(it as u32));
                            builder.define(it.reg, Op::copy(offset));
                            let Some(&stages) = call.results.get(1) else { continue };
                            let all = builder.op(Op::intrinsic(Intrinsic::DynamicSharedBytes, &[]));
                            let room = builder.binary(Binary::Sub, all, offset);
                            let fit = builder.binary(Binary::UnsignedDiv, room, bytes);
                            let fit = builder.binary(Binary::UnsignedMin, fit, most);
                            let fit = builder.binary(Binary::UnsignedMax, fit, least);
                            builder
                                .define(stages, Op::copy(if least == most { most } else { fit }));
                        }
                    }
                }
            });
        });
    });
    Ok(memory)
}

impl Scan {
    fn region(&mut self, region: &Region) {
        for node in &region.nodes {
            self.position += 1;
            node.kind.body().inspect(|body| self.region(body));
            let Kind::Call(call) = &node.kind else { continue };
            let constant =
                |index: usize| call.operands.get(index).and_then(|it| it.bits()).unwrap_or(1);
            match call.intrinsic {
                Intrinsic::UseTile => {
                    self.uses.push((self.position, node.loc, call.operands[0], constant(1) != 0))
                }
                Intrinsic::ReserveTile | Intrinsic::ReserveStages => {
                    self.reservations.push(Reservation {
                        reg: call.results[0],
                        loc: node.loc,
                        bytes: constant(0).next_multiple_of(MEMORY_ALIGNMENT.into()),
                        stages: (constant(1), constant(2)),
                        life: self.position..self.position + 1,
                        offset: 0,
                    })
                }
                _ => {}
            }
        }
        if let End::Loop(repeat) = &region.end {
            let start = self.position + 1;
            self.region(&repeat.body);
            self.loops.push((
                start..self.position + 1,
                repeat.params.iter().map(|param| param.0).collect(),
            ));
        }
    }

    fn find_lives(&mut self, function: &Function) -> Result<(), (Loc, String)> {
        let mut sources = HashMap::<Reg, Vec<Reg>>::new();
        function.copies(&mut |from, to| sources.entry(to).or_default().extend(from.reg()));
        for &(position, loc, used, is_lasting) in &self.uses {
            let (mut reached, mut next) = (Vec::from_iter(used.reg()), 0);
            while let Some(reg) = reached.get(next) {
                next += 1;
                let more = sources.get(reg).into_iter().flatten();
                reached.extend(more.filter(|it| !reached.contains(it)).collect::<Vec<_>>());
            }
            for reg in reached.iter().filter(|reg| !sources.contains_key(reg)) {
                let Some(it) = self.reservations.iter_mut().find(|it| it.reg == *reg) else {
                    return Err((loc, "the compiler cannot tell which `Shared` this is, so it cannot keep its memory for it\n\
                        help: give each a variable of its own, or index an array of them only with constants".to_owned()));
                };
                let start = it.life.start;
                let homes = || self.loops.iter().filter(|each| each.0.contains(&start));
                if homes().any(|home| home.1.iter().any(|param| reached.contains(param))) {
                    return Err((loc, "this `Shared` may come from an earlier round of its loop, and each round writes the same memory\n\
                        help: keep its `load()` from round to round, or let `tile::pipeline` load ahead".to_owned()));
                }
                let later = self
                    .loops
                    .iter()
                    .filter(|each| each.0.contains(&position) && !each.0.contains(&start));
                let end = later.map(|each| each.0.end).max().unwrap_or(position + 1);
                // A pipeline only lends its stages, and says itself when it is done with them.
                let is_lasting = is_lasting && it.stages == (1, 1);
                let scope = homes().next().map_or(usize::MAX, |home| home.0.end);
                it.life.end = it.life.end.max(end).max(if is_lasting { scope } else { 0 });
            }
        }
        Ok(())
    }
}

impl Reservation {
    fn meets(&self, other: &Self) -> bool {
        self.life.start < other.life.end && other.life.start < self.life.end
    }

    fn least_end(&self) -> u64 {
        self.offset + self.bytes * self.stages.0
    }
}

/// The most bytes that any GPU has for the function's tiles.
fn tile_room(function: &Function) -> u64 {
    limits::MAX_TILE_BYTES
        - limits::total(function, &Storage::Shared).next_multiple_of(MEMORY_ALIGNMENT.into())
}

/// How many stages its largest pipeline has on such a GPU.
pub fn stages(function: &Function, memory: Memory) -> u64 {
    (tile_room(function) - u64::from(memory.base)).checked_div(memory.stage.into()).unwrap_or(0)
}

fn place(all: &mut [Reservation], function: &Function) -> Result<Memory, (Loc, String)> {
    // Of two pipelines, one inside the other, the inner one gets the spare memory.
    for index in 0..all.len() {
        if all[index + 1..]
            .iter()
            .any(|inner| inner.stages.0 < inner.stages.1 && inner.meets(&all[index]))
        {
            all[index].stages.1 = all[index].stages.0;
        }
    }
    all.sort_by_key(|it| it.stages.0 < it.stages.1);
    let fixed = limits::MAX_TILE_BYTES - tile_room(function);
    let mut memory = Memory::default();
    for index in 0..all.len() {
        let (placed, [it, ..]) = all.split_at_mut(index) else { break };
        let mut others: Vec<_> = placed.iter().filter(|other| other.meets(it)).collect();
        others.sort_by_key(|other| other.offset);
        let can_grow = it.stages.0 < it.stages.1;
        for other in others {
            if can_grow || other.offset < it.least_end() {
                it.offset = it.offset.max(other.least_end());
            }
        }
        if fixed + it.least_end() > limits::MAX_TILE_BYTES {
            let message = format!(
                "with this the kernel's tiles and `shared` memory take {} KiB at once, and no GPU gives a block over {} KiB\n\
                 help: make the windows smaller, or take fewer at a time",
                (fixed + it.least_end()) >> 10,
                limits::MAX_TILE_BYTES >> 10
            );
            return Err((it.loc, message));
        }
        memory.least = memory.least.max(it.least_end() as u32);
        if can_grow && it.bytes > memory.stage.into() {
            (memory.base, memory.stage, memory.most_stages) =
                (it.offset as u32, it.bytes as u32, it.stages.1 as u32);
        }
    }
    Ok(memory)
}
