//! Finds the parameter that each copy by TMA reads, and lists the maps that the host must make of them.

use cudarun_ptx::tiles::{MAX_RANK, TensorMap};

use super::rename::Renames;
use crate::rust::analysis::{Defs, KnownBits};
use crate::rust::ir::{Function, Intrinsic, Param, Value};

/// What every driver takes, less what is left for the kernel's other parameters.
const MAX_MAPS: usize = 16;

/// Whether each copy has a map. If not, the function is of no use.
pub fn run(function: &mut Function) -> bool {
    let (mut maps, mut numbers, mut has_all) = (Vec::new(), Renames::default(), true);
    let bits = KnownBits::of(function, &Defs::of(function));
    function.body.walk(&mut |node| {
        let Some(call) = node.kind.call_of(Intrinsic::TensorMap) else { return };
        let Some(map) = describe(function, &bits, &call.operands) else { return has_all = false };
        let number = maps.iter().position(|known| *known == map).unwrap_or_else(|| {
            maps.push(map);
            maps.len() - 1
        });
        numbers.set(call.results[0], Value::i32(number as u32));
    });
    function.body.regions_mut(&mut |region| {
        region.nodes.retain(|node| node.kind.call_of(Intrinsic::TensorMap).is_none());
    });
    numbers.region(&mut function.body);
    function.maps = maps;
    has_all && function.maps.len() <= MAX_MAPS
}

fn describe(function: &Function, bits: &KnownBits, operands: &[Value]) -> Option<TensorMap> {
    let &[start, rank, height, width, stride, column, rows, bytes] = operands else { return None };
    // What the kernel itself writes would need a fence of its own.
    let (param, size) =
        function.params.iter().enumerate().find_map(|(index, param)| match *param {
            Param::Pointer { reg, size, is_mutable: false, .. } if Value::Reg(reg) == start => {
                Some((index, size))
            }
            _ => None,
        })?;
    let axes = function.params[param + 1..].iter().map_while(|param| match *param {
        Param::Length { reg } => Some(Value::Reg(reg)),
        _ => None,
    });
    let (axes, rank) = (axes.collect::<Vec<_>>(), rank.bits()? as usize);
    // An array that the kernel has cut or shaped by itself is not the one that the host would map.
    let is_whole = axes.len() == 2 * rank - 1
        && [axes[rank - 2], axes[rank - 1], axes[2 * rank - 2]] == [height, width, stride];
    let is_aligned = bits.get(column).ones.wrapping_mul(size).is_multiple_of(16);
    (is_whole && is_aligned && rank <= MAX_RANK).then_some(TensorMap {
        param: param as u16,
        rank: rank as u8,
        element_bytes: size as u8,
        rows: rows.bits()? as u16,
        row_bytes: bytes.bits()? as u8,
    })
}
