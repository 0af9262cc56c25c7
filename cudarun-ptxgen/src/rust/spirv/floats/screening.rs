//! Tests numbers as they go into shared memory, on a device whose `mul_add` [takes subnormals for
//! zero](quirk::FLUSHING_FMA). A product of tiles loads each many times, so that costs far less than [runs](super::runs) do.
//!
//! ```text
//! before                   after
//! tile[t] = x              tile[t] = x;  if 0 < |x| < 2^-40 { alarm = 1 }
//! barrier                  barrier
//! s = fma(tile[0], ..)     if alarm { s = careful_fma(tile[0], ..) } else { s = fma(tile[0], ..) }
//! ```
//!
//! The alarm is one more word of shared memory. It is never cleared, since a sum may have kept a tiny number's bits.

use std::collections::HashSet;
use std::slice::from_ref;

use cudarun_ptx::spirv::quirk;
use spirv::GlslStd450Op as Glsl;

use super::stretches::{FACTOR, Stretches, first_output};
use crate::rust::ir::{Function, Kind, Node, Reg, Storage, Type};
use crate::rust::limits;
use crate::rust::spirv::Profile;
use crate::rust::spirv::memory::Layout;
use crate::rust::spirv::value::Val;
use crate::rust::spirv::writer::Writer;

/// What NVIDIA's driver gives a block. The alarm must not push a kernel over that.
const ROOM: u32 = 48 << 10;

pub struct Screen {
    stretches: Stretches,
    /// Where the alarm is in shared memory.
    alarm: u32,
}

impl Screen {
    /// What it adds to shared memory.
    pub const BYTES: u32 = 16;

    pub fn of(function: &Function, profile: Profile, layout: &mut Layout) -> Option<Self> {
        let is_dynamic =
            limits::declared(function).iter().any(|it| it.1.storage == Storage::DynamicShared);
        if profile != Profile::Native || is_dynamic || !(1..ROOM).contains(&layout.shared_bytes) {
            return None;
        }
        let stretches = Some(Stretches::of(function)).filter(|it| !it.all.is_empty())?;
        layout.shared_bytes += Self::BYTES;
        Some(Self { stretches, alarm: layout.shared_bytes - Self::BYTES })
    }
}

/// It orders floats by their size, with zero last: doubling drops the sign, and then zero wraps around.
fn size_key(value: Val<'_>) -> Val<'_> {
    (value.bits() << 1) - 1
}

impl<'a> Writer<'a> {
    fn screen(&self) -> Option<&'a Screen> {
        self.shader.screen.as_ref().filter(|_| !self.floats.is_routine)
    }

    /// It comes first, while the whole workgroup is there.
    pub fn clear_alarm(&self) {
        let Some(screen) = self.screen() else { return };
        self.out.when(self.has_quirk(quirk::FLUSHING_FMA), || {
            self.set_shared_word(screen.alarm, 0);
            self.barrier();
        });
    }

    /// Raises the alarm if a store since the last call calls for it.
    pub fn test_stores(&self) {
        let (Some(screen), Some(least)) = (self.screen(), self.floats.least_stored.take()) else {
            return;
        };
        let is_tiny = least.below(size_key(self.float(Type::F32, 2f64.powi(FACTOR + 23))));
        self.out.when(is_tiny & self.has_quirk(quirk::FLUSHING_FMA), || {
            self.set_shared_word(screen.alarm, 1);
        });
    }

    /// It is offered the rest of a region before each node, and gives how many nodes it has written.
    pub fn write_screened(&self, nodes: &[Node]) -> usize {
        let (Some(Screen { stretches, alarm }), kind) = (self.screen(), &nodes[0].kind) else {
            return 0;
        };
        let (at, values) = match kind {
            Kind::Store { at, value, .. } => (at, from_ref(value)),
            Kind::StoreMany { at, values, .. } => (at, &values[..]),
            _ => {
                let first = first_output(kind);
                let stretch = first.and_then(|reg| stretches.all.get(&reg));
                if first.is_none() || stretch.is_some() {
                    self.test_stores();
                }
                let Some(stretch) = stretch else { return 0 };
                self.fork(&nodes[..stretch.len], &stretch.results, *alarm);
                return stretch.len;
            }
        };
        if !self.points_to.object(*at).is_some_and(|it| stretches.objects.contains(&it)) {
            return 0;
        }
        // A run may still have to mend the values.
        self.end_runs();
        self.statement(kind);
        let keys = values.iter().map(|&value| size_key(self.operand(value)));
        let least = &self.floats.least_stored;
        least.set(keys.chain(least.get()).reduce(|a, b| self.out.glsl(Glsl::UMin, &[a, b])));
        1
    }

    /// Writes a stretch twice, but for the integers that need nothing that it loads.
    fn fork(&self, nodes: &[Node], results: &HashSet<Reg>, alarm: u32) {
        self.end_runs();
        let (mut inside, mut defined, mut kept) = (Vec::new(), HashSet::new(), Vec::new());
        let is_float = |reg: Reg| self.function.regs[reg.index()].is_float();
        for Node { kind, .. } in nodes {
            let mut stays = !matches!(*kind, Kind::Let(to, _) if !is_float(to));
            kind.inputs(&mut |it| stays |= it.reg().is_some_and(|reg| defined.contains(&reg)));
            if !stays {
                self.statement(kind);
                continue;
            }
            inside.push(kind);
            kind.outputs(&mut |&reg| {
                defined.insert(reg);
                // The writer may look through an address to the integers that it was made of.
                kept.extend((results.contains(&reg) || !is_float(reg)).then_some(reg));
            });
        }
        let side = |may_flush: bool| {
            self.floats.may_flush.set(may_flush);
            inside.iter().for_each(|kind| self.statement(kind));
            kept.iter().map(|&reg| self.register(reg)).collect()
        };
        let raised = || vec![self.shared_word(alarm).differs(0)];
        let quiet = || vec![self.out.constant(Type::Bool, 0)];
        let is_raised = self.out.choose(self.has_quirk(quirk::FLUSHING_FMA), raised, quiet)[0];
        let values = self.out.choose(is_raised, || side(false), || side(true));
        kept.iter().zip(values).for_each(|(&reg, value)| self.define(reg, value));
    }
}
