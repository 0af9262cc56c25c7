//! The instructions for tiles whose operands no template can hold.

use cudarun_ptx::tiles;

use super::Writer;
use super::operand::Register;
use crate::rust::analysis::Space;
use crate::rust::ir::{Call, GroupProduct, Type, Value};

/// For each format of factors: its depth, and the types of the sums and of the factors.
const FORMATS: [(u32, &str, &str); 6] = [
    (16, "f32", "f16"),
    (16, "f32", "bf16"),
    (8, "f32", "tf32"),
    (32, "s32", "s8"),
    (32, "f32", "e4m3"),
    (32, "f32", "e5m2"),
];

fn list(registers: &[Register]) -> String {
    registers.iter().map(Register::to_string).collect::<Vec<_>>().join(", ")
}

impl Writer<'_> {
    /// `at` as an address in shared or in global memory, where it is known to lead.
    pub fn pointer_into(&mut self, space: Space, at: Value) -> Register {
        let own = self.points_to.space(at);
        if own == space || (own, space) == (Space::ReadOnly, Space::Global) {
            return self.pointer(at, own);
        }
        let (generic, wide) = (self.pointer(at, Space::Generic), self.temporary(Type::I64));
        put!(self, "cvta.to{}.u64 {wide}, {generic}", super::memory::modifier(space));
        if space == Space::Global {
            return wide;
        }
        let narrow = self.temporary(Type::I32);
        put!(self, "cvt.u32.u64 {narrow}, {wide}");
        narrow
    }

    fn map_name(&self, index: usize) -> String {
        format!("{}_map_{index}", self.function.name)
    }

    pub fn map_params(&self) -> impl Iterator<Item = String> {
        (0..self.function.maps.len()).map(|index| {
            let (align, name, size) =
                (tiles::MAP_ALIGNMENT, self.map_name(index), tiles::MAP_BYTES);
            format!(".param .align {align} .b8 {name}[{size}]")
        })
    }

    pub fn tensor_copy(&mut self, operands: &[Value]) {
        let index = operands[2].bits().expect("`tensor_maps` has numbered the map") as usize;
        let (rank, map) = (self.function.maps[index].rank, self.temporary(Type::I64));
        let [to, barrier] = [0, 1].map(|at| self.pointer_into(Space::Shared, operands[at]));
        let coordinates: Vec<_> =
            operands[3..][..rank.into()].iter().map(|&value| self.in_register(value)).collect();
        put!(self, "mov.b64 {map}, {}", self.map_name(index));
        put!(self, "cvta.param.u64 {map}, {map}");
        put!(
            self,
            "cp.async.bulk.tensor.{rank}d.shared::cluster.global.mbarrier::complete_tx::bytes [{to}], [{map}, {{{}}}], [{barrier}]",
            list(&coordinates)
        );
    }

    fn descriptor(&mut self, low: Value, high: u32) -> String {
        let (low, high) = (self.in_register(low), self.in_register(Value::i32(high)));
        let whole = self.temporary(Type::I64);
        put!(self, "mov.b64 {whole}, {{{low}, {high}}}");
        whole.to_string()
    }

    /// All registers are set before the fence, so that nothing stands between the steps.
    pub fn group_product(&mut self, call: &Call) {
        let product = GroupProduct::of(call);
        let (depth, sum, factor) = FORMATS[product.format as usize];
        let [(left_high, left_flag), (right_high, right_flag)] = product.sides;
        let sums: Vec<_> = call.results.iter().map(|&to| self.register(to)).collect();
        let is_first = product.sums.iter().all(|value| value.bits() == Some(0));
        if !is_first {
            self.assign(&call.results, product.sums);
        }
        let mut steps = Vec::new();
        for (left, right) in product.steps() {
            let left = match *left {
                [low] => self.descriptor(low, left_high),
                _ => {
                    let words: Vec<_> = left.iter().map(|&word| self.in_register(word)).collect();
                    format!("{{{}}}", list(&words))
                }
            };
            steps.push(format!("{left}, {}", self.descriptor(right, right_high)));
        }
        let mut options = if sum == "f32" { ", 1, 1" } else { "" }.to_owned();
        let flags = [left_flag, right_flag];
        for &flag in &flags[if depth != 16 { 2 } else { product.is_left_in_registers().into() }..] {
            options += if flag { ", 1" } else { ", 0" };
        }
        let (width, sums) = (2 * sums.len(), list(&sums));
        self.put("wgmma.fence.sync.aligned");
        for (index, sides) in steps.iter().enumerate() {
            let adds = u32::from(index > 0 || !is_first);
            put!(
                self,
                "wgmma.mma_async.sync.aligned.m64n{width}k{depth}.{sum}.{factor}.{factor} {{{sums}}}, {sides}, {adds}{options}"
            );
        }
        self.put("wgmma.commit_group.sync.aligned");
    }
}
