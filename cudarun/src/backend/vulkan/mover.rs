//! Copies by a shader. A GPU's own copy engine is several times slower than its memory, and takes microseconds for each row.

use std::sync::{Arc, LazyLock};

use cudarun_ptx::spirv::{Shader, Traits, constant, header};
use spirv::{BuiltIn, Capability, Decoration, MemoryAccess, Op, StorageClass};

use super::Vulkan;
use super::command::{Command, Kind, Step};
use super::device::Device;
use super::pipelines::{Pipelines, Size};
use super::words::Words;
use crate::backend::Rows;
use crate::error::Result;

/// The sizes of what an invocation may move, each with a shader of its own.
const UNITS: [usize; 3] = [16, 4, 1];

pub(super) struct Mover([Pipelines; UNITS.len()]);

impl Mover {
    pub fn new(device: &Arc<Device>) -> Self {
        static CODE: LazyLock<[Vec<u8>; UNITS.len()]> = LazyLock::new(|| {
            UNITS.map(|unit| shader(unit).into_iter().flat_map(u32::to_le_bytes).collect())
        });
        static SHADERS: LazyLock<[Shader<'static>; UNITS.len()]> = LazyLock::new(|| {
            CODE.each_ref().map(|code| Shader { code, tables: &[], traits: Traits::default() })
        });
        Self(SHADERS.each_ref().map(|shader| Pipelines::new(device, shader)))
    }
}

impl Vulkan {
    /// `None` if the copy can be cut only into units that are smaller than `least`, or than the device can move.
    pub(super) fn mover_step(&self, rows: Rows, least: usize) -> Result<Option<Step>> {
        let Rows { from, to, width, height } = rows;
        let physical = &self.device.physical;
        let has_bytes = physical.features.v12.storage_buffer8_bit_access != 0;
        let all = (from.0 | to.0) as usize | from.1 | to.1 | width;
        let suits =
            |&unit: &usize| all.is_multiple_of(unit) && unit >= least && (unit > 1 || has_bytes);
        let Some(which) = UNITS.iter().position(suits) else { return Ok(None) };
        let (unit, invocations) = (UNITS[which], physical.max_block_threads().min(256));
        let size = Size { block: [invocations, 1, 1], invocations, shared_room: 0 };
        let pipeline = self.mover.0[which].get(self, size, &[])?;

        // A dispatch takes some whole rows, or a part of one.
        let most =
            (physical.limits.max_compute_work_group_count[0].min(65535) * invocations) as usize;
        let (row_units, mut step) = (width / unit, Step::new(Kind::Copy));
        let most_rows = (most / row_units).max(1);
        for row in (0..height).step_by(most_rows) {
            for column in (0..row_units).step_by(most) {
                let columns = most.min(row_units - column);
                let count = columns * most_rows.min(height - row);
                let [source, target] =
                    [from, to].map(|(first, pitch)| first + (row * pitch + column * unit) as u64);
                let fields =
                    [source, from.1 as u64, target, to.1 as u64, columns as u64, count as u64];
                let (fields, mut pushed) = (fields.map(u64::to_ne_bytes), [0; header::PUSHED]);
                pushed[..size_of_val(&fields)].copy_from_slice(fields.as_flattened());
                step.commands.push(Command::dispatch(
                    pipeline,
                    pushed,
                    (count as u32).div_ceil(invocations),
                ));
            }
        }
        Ok(Some(step))
    }
}

/// Each invocation moves one unit. Its push constants are six `u64`s: the source and its pitch, the target and its
/// pitch, the units in a row, and the units in all.
fn shader(unit: usize) -> Vec<u32> {
    const FIELDS: usize = 6;
    let out = &mut Words::start((unit == 1).then_some(Capability::StorageBuffer8BitAccess), []);
    let [main, pushed, block, place, invocations, size, inside, end] = [(); 8].map(|()| out.id());
    out.entry_point(main, &[pushed, place]);
    out.put(Op::Decorate, &[place, Decoration::BuiltIn as u32, BuiltIn::GlobalInvocationId as u32]);
    out.put(Op::Decorate, &[size, Decoration::BuiltIn as u32, BuiltIn::WorkgroupSize as u32]);
    out.put(Op::Decorate, &[invocations, Decoration::SpecId as u32, constant::INVOCATIONS]);
    out.put(Op::Decorate, &[block, Decoration::Block as u32]);
    for field in 0..FIELDS as u32 {
        out.put(Op::MemberDecorate, &[block, field, Decoration::Offset as u32, 8 * field]);
    }

    let [void, truth] = [Op::TypeVoid, Op::TypeBool].map(|op| out.make(op, None, &[]));
    let signature = out.make(Op::TypeFunction, None, &[void]);
    let [word, long] = [32, 64].map(|bits| out.make(Op::TypeInt, None, &[bits, 0]));
    let triple = out.make(Op::TypeVector, None, &[word, 3]);
    let moved = match unit {
        1 => out.make(Op::TypeInt, None, &[8, 0]),
        4 => word,
        _ => out.make(Op::TypeVector, None, &[word, 4]),
    };
    let pointer =
        out.make(Op::TypePointer, None, &[StorageClass::PhysicalStorageBuffer as u32, moved]);
    out.put(Op::TypeStruct, &[&[block][..], &[long; FIELDS]].concat());
    out.variable(pushed, StorageClass::PushConstant, block);
    out.variable(place, StorageClass::Input, triple);
    let one = out.make(Op::Constant, Some(word), &[1]);
    let unit_bytes = out.make(Op::Constant, Some(long), &[unit as u32, 0]);
    out.put(Op::SpecConstant, &[word, invocations, 1]);
    out.put(Op::SpecConstantComposite, &[triple, size, invocations, one, one]);

    out.put(Op::Function, &[void, main, 0, signature]);
    out.make(Op::Label, None, &[]);
    let fields = out.make(Op::Load, Some(block), &[pushed]);
    let [from, from_pitch, to, to_pitch, columns, count] = std::array::from_fn(|field| {
        out.make(Op::CompositeExtract, Some(long), &[fields, field as u32])
    });
    let [columns, count] = [columns, count].map(|it| out.make(Op::UConvert, Some(word), &[it]));
    let place = out.make(Op::Load, Some(triple), &[place]);
    let index = out.make(Op::CompositeExtract, Some(word), &[place, 0]);
    let is_inside = out.make(Op::ULessThan, Some(truth), &[index, count]);
    out.put(Op::SelectionMerge, &[end, 0]);
    out.put(Op::BranchConditional, &[is_inside, inside, end]);

    out.put(Op::Label, &[inside]);
    let [row, column] = [Op::UDiv, Op::UMod].map(|op| {
        let narrow = out.make(op, Some(word), &[index, columns]);
        out.make(Op::UConvert, Some(long), &[narrow])
    });
    let along = out.make(Op::IMul, Some(long), &[column, unit_bytes]);
    let [from, to] = [(from, from_pitch), (to, to_pitch)].map(|(first, pitch)| {
        let down = out.make(Op::IMul, Some(long), &[row, pitch]);
        let start = out.make(Op::IAdd, Some(long), &[first, down]);
        let address = out.make(Op::IAdd, Some(long), &[start, along]);
        out.make(Op::ConvertUToPtr, Some(pointer), &[address])
    });
    let access = (MemoryAccess::ALIGNED | MemoryAccess::NON_PRIVATE_POINTER).bits();
    let value = out.make(Op::Load, Some(moved), &[from, access, unit as u32]);
    out.put(Op::Store, &[to, value, access, unit as u32]);
    out.put(Op::Branch, &[end]);
    out.put(Op::Label, &[end]);
    out.finish()
}
