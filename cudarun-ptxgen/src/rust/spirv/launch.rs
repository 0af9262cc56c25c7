//! What a shader gets from its launch: its arguments, its place in the grid, and its specialisation constants.

use cudarun_ptx::panic_print;
use cudarun_ptx::spirv::{constant, header};
use spirv::{BuiltIn, Capability, Decoration, Op as Code, StorageClass};

use super::assembler::Id;
use super::memory::{Order, unpack};
use super::value::Val;
use super::writer::Writer;
use crate::rust::ir::intrinsic::spirv::Launch;
use crate::rust::ir::{Cell, Function, Intrinsic, Kind, Param, Storage, Type, Value};
use crate::rust::limits;

/// The layout of the block of arguments.
pub struct Block {
    /// Where each parameter is.
    pub offsets: Vec<u32>,
    pub report: Option<u32>,
    pub bytes: u32,
    pub reports: bool,
    /// Whether the function has a loop, or something that the writer may make one of.
    pub has_loops: bool,
}

impl Block {
    pub fn of(function: &Function, syncs_grid: bool) -> Self {
        let mut end = 0u64;
        let mut place = |size: u64, align: u64| {
            let start = end.next_multiple_of(align.max(1));
            end = start + size;
            (header::BYTES as u64 + start) as u32
        };
        let own = &function.params[..function.params.len() - usize::from(syncs_grid)];
        let offsets = own.iter().map(|param| match *param {
            Param::Scalar { cell, .. } => place(cell.size(), cell.size()),
            Param::Pointer { .. } | Param::Length { .. } => place(8, 8),
            Param::Bytes { size, .. } => {
                place(size.max(1), header::alignment(size as usize) as u64)
            }
        });
        let mut offsets: Vec<_> = offsets.collect();
        let has_loops = function.body.has_loop()
            || function.body.has(|kind| matches!(kind, Kind::Call(call) if call.is_atomic() || call.intrinsic == Intrinsic::StoreHalf));
        let reports = function.body.has(|kind| {
            matches!(kind, Kind::Check(_) | Kind::Print { .. })
                || kind.call_of(Intrinsic::HasPanicked).is_some()
        });
        let report = (reports || has_loops).then(|| place(panic_print::PARAM_BYTES as u64, 8));
        let mut bytes = place(0, 8) + if syncs_grid { header::GRID_BARRIER as u32 } else { 0 };
        // Push constants take no index that differs between threads.
        if limits::declared(function).iter().any(|it| matches!(it.1.storage, Storage::Argument(_)))
        {
            bytes = bytes.max(header::PUSHED as u32 + 8);
        }
        offsets.extend(syncs_grid.then(|| bytes - header::GRID_BARRIER as u32));
        Self { offsets, report, bytes, reports, has_loops }
    }
}

impl<'a> Writer<'a> {
    /// A specialisation constant.
    pub fn setting(&self, number: u32, ty: Type) -> Val<'a> {
        let out = self.out;
        let id = out.once("setting", number.into(), || {
            // Validators take the default for the value, and a size must not be 0.
            let default = [u32::from(number < constant::SHARED_ROOM), 0];
            let default = &default[..ty.bits() as usize / 32];
            let id = out.declare(Code::SpecConstant, Some(out.ty(ty)), default);
            out.decorate(id, Decoration::SpecId, &[number]);
            id
        });
        out.val(id, ty)
    }

    /// The driver folds it.
    pub fn has_quirk(&self, quirk: u32) -> Val<'a> {
        (self.setting(constant::QUIRKS, Type::I32) & quirk).differs(0)
    }

    pub fn declare_workgroup(&self) {
        let (out, one) = (self.out, self.out.word(1).id);
        let size = [self.setting(constant::INVOCATIONS, Type::I32).id, one, one];
        let size = out.declare(Code::SpecConstantComposite, Some(out.vector(Type::I32, 3)), &size);
        out.decorate(size, Decoration::BuiltIn, &[BuiltIn::WorkgroupSize as u32]);
    }

    fn pushed(&self, offset: u32) -> Val<'a> {
        let (out, word) = (self.out, self.out.ty(Type::I32));
        let variable = out.once("push constants", 0, || {
            let words = out.strided(word, out.word(header::PUSHED as u32 / 4).id, 4);
            out.global(StorageClass::PushConstant, out.block(words, &[]))
        });
        let path = [variable, out.word(0).id, out.word(offset / 4).id];
        let at =
            out.compute(Code::AccessChain, out.pointer(StorageClass::PushConstant, word), &path);
        out.op(Code::Load, Type::I32, &[at])
    }

    /// Where the copy of a large block of arguments is.
    pub fn spilled(&self) -> Val<'a> {
        let [low, high] = [0, 4].map(|half| self.pushed(header::SPILLED as u32 + half));
        low.joined(high, Type::I64)
    }

    /// What is at this offset in the block of arguments.
    pub fn argument(&self, offset: u32, cell: Cell) -> Val<'a> {
        let is_large = self.shader.block.bytes as usize > header::PUSHED;
        let word = |offset: u32| match is_large && offset as usize >= header::SPILLED {
            true => self.read_global(self.spilled() + offset, 4, Order::Constant)[0],
            false => self.pushed(offset),
        };
        let words = match (cell.size(), offset % 4) {
            (8, _) => vec![word(offset), word(offset + 4)],
            (_, 0) => vec![word(offset)],
            (_, skipped) => vec![word(offset - skipped) >> (8 * skipped)],
        };
        unpack(&words, cell, 0, false)
    }

    /// A 0 that the driver's compiler cannot see through.
    pub fn opaque_zero(&self) -> Val<'a> {
        self.pushed(header::ZERO as u32)
    }

    pub fn load_params(&self) {
        for (param, &start) in self.function.params.iter().zip(&self.shader.block.offsets) {
            let fields = match *param {
                Param::Scalar { reg, cell } => &[(reg, 0, cell)][..],
                Param::Pointer { reg, .. } | Param::Length { reg } => &[(reg, 0, Cell::I64)],
                Param::Bytes { ref fields, .. } => fields,
            };
            for &(reg, offset, cell) in fields.iter().filter(|field| self.is_used[field.0.index()])
            {
                self.define(reg, self.argument(start + offset as u32, cell));
            }
        }
    }

    fn built_in(&self, which: BuiltIn, ty: Id) -> Id {
        let variable = self.out.once("built in", which as u64, || {
            let variable = self.out.global(StorageClass::Input, ty);
            self.out.decorate(variable, Decoration::BuiltIn, &[which as u32]);
            variable
        });
        self.out.compute(Code::Load, ty, &[variable])
    }

    fn built_in_word(&self, which: BuiltIn) -> Val<'a> {
        self.out.val(self.built_in(which, self.out.ty(Type::I32)), Type::I32)
    }

    fn along(&self, which: BuiltIn, axis: u32) -> Val<'a> {
        self.out.component(self.built_in(which, self.out.vector(Type::I32, 3)), axis)
    }

    /// The thread's number in its block. Vulkan does not say which invocations share a subgroup, so where warps are
    /// subgroups it is counted by those.
    pub fn rank(&self) -> Val<'a> {
        match self.shader.arranged.has_native_warps {
            true => (self.built_in_word(BuiltIn::SubgroupId) << 5) | self.lane(),
            false => self.along(BuiltIn::LocalInvocationId, 0),
        }
    }

    pub fn lane(&self) -> Val<'a> {
        if !self.shader.arranged.has_native_warps {
            return self.rank() & 31;
        }
        self.subgroup_lane()
    }

    pub fn subgroup_lane(&self) -> Val<'a> {
        self.out.require(Capability::GroupNonUniform);
        self.built_in_word(BuiltIn::SubgroupLocalInvocationId)
    }

    fn block_size(&self, axis: u32) -> Val<'a> {
        self.setting(constant::BLOCK + axis, Type::I32)
    }

    /// Whether this invocation only fills up the last subgroup. The driver folds it where there are none.
    pub fn is_filler(&self) -> Val<'a> {
        let threads = self.block_size(0) * self.block_size(1) * self.block_size(2);
        (threads & 31).differs(0) & !self.rank().below(threads)
    }

    pub fn of_launch(&self, what: Launch, operands: &[Value]) -> Val<'a> {
        match what {
            // The tests of the sizes are folded, and spare a division.
            Launch::Thread(axis) => {
                let within =
                    (0..axis).fold(self.rank(), |rank, inner| rank / self.block_size(inner));
                let outer =
                    (axis + 1..3).fold(self.out.word(1), |all, it| all * self.block_size(it));
                let size = self.block_size(axis);
                size.equals(1)
                    .select(self.out.word(0), outer.equals(1).select(within, within % size))
            }
            Launch::Threads(axis) => self.block_size(axis),
            Launch::Group(0) => {
                self.along(BuiltIn::WorkgroupId, 0) + self.pushed(header::FIRST_BLOCK as u32)
            }
            Launch::Group(axis) => self.along(BuiltIn::WorkgroupId, axis),
            Launch::Groups(0) => self.pushed(header::GRID_X as u32),
            Launch::Groups(axis) => self.along(BuiltIn::NumWorkgroups, axis),
            Launch::Lane => self.lane(),
            Launch::Handed => {
                let number = operands[0].bits().expect("the front end gives a constant");
                self.setting(constant::HANDED + number as u32, Type::I64)
            }
            Launch::DynamicBytes => self.pushed(header::SHARED_BYTES as u32),
        }
    }
}
