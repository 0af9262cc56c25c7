//! Users' own types, as values and as keys.

use std::cmp::Ordering;
use std::fmt::Debug;

use cudarun::{DeviceCopy, Result, algorithms};

use super::{Key, WINDOW, assert_gathered, gpu, mixed, same_key, sorted_indices};
use crate::inputs::random;

#[derive(Clone, Copy, Debug, DeviceCopy, PartialEq)]
#[repr(C, align(32))]
struct Padded {
    tag: u8,
    id: u64,
}

#[derive(Clone, Copy, Debug, DeviceCopy, PartialEq)]
#[repr(C)]
struct Point(i8, f32);

#[derive(Clone, Copy, Debug, DeviceCopy, PartialEq)]
#[repr(C)]
pub struct Entry {
    id: u64,
    name: [u8; 2],
    at: Point,
}

algorithms::sort_key!(Entry: name, at.1 => descending, at.0 => ascending,);

impl Key for Entry {
    fn from_bits(id: u64) -> Self {
        let [a, b, c, d, ..] = id.to_le_bytes().map(|byte| byte % 3);
        Self { id, name: [a, b], at: Point(c as i8 - 1, f32::from(d) - 1.5) }
    }

    fn extremes() -> Vec<Self> {
        vec![Self::from_bits(0)]
    }

    fn order(&self, other: &Self) -> Ordering {
        let by_place = other.at.1.total_cmp(&self.at.1).then(self.at.0.cmp(&other.at.0));
        self.name.cmp(&other.name).then(by_place)
    }
}

fn check_values<V: DeviceCopy + Debug + PartialEq>(from_bits: fn(u64) -> V) -> Result<()> {
    let gpu = gpu();
    for len in [0, 1, 77, WINDOW + 5] {
        let (keys, values) = (mixed::<i8>(len, 1), random(len, 2, from_bits));
        let (mut sorted, mut moved) = (gpu.upload(&keys)?, gpu.upload(&values)?);
        algorithms::sort_pairs(&gpu, &mut sorted, &mut moved)?;
        let wanted = sorted_indices(&keys, false);
        assert_gathered(&sorted.to_vec()?, &keys, &wanted, same_key);
        assert_gathered(&moved.to_vec()?, &values, &wanted, V::eq);
    }
    Ok(())
}

#[test]
fn values_of_any_size() -> Result<()> {
    check_values(|_| [0u32; 0])?;
    check_values(|bits| bits as u8)?;
    check_values(|bits| [bits as u8, (bits >> 8) as u8, 3])?;
    check_values(|bits| Point(bits as i8, bits as f32))?;
    check_values(|bits| [bits as u32, 1, (bits >> 32) as u32])?;
    check_values(|id| Padded { tag: id as u8, id })
}

#[test]
fn keys_and_values_that_are_not_aligned_as_numbers() -> Result<()> {
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, packed)]
    struct Packed(u32);
    algorithms::sort_key!(Packed: 0);

    let (gpu, keys) = (gpu(), mixed::<u32>(200, 3));
    let bytes = |keys: &[u32]| [&[9], bytemuck::cast_slice::<_, u8>(keys)].concat();
    let (mut sorted, mut moved) = (gpu.upload(&bytes(&keys))?, gpu.upload(&bytes(&keys))?);
    let mut packed = sorted.slice_mut(1..).into_cast::<Packed>()?;
    algorithms::sort_pairs(&gpu, &mut packed, &mut moved.slice_mut(1..).into_cast::<[u8; 4]>()?)?;
    let wanted: Vec<_> = sorted_indices(&keys, false).iter().map(|&index| keys[index]).collect();
    assert_eq!([sorted.to_vec()?, moved.to_vec()?], [bytes(&wanted), bytes(&wanted)]);
    Ok(())
}

#[test]
fn a_struct_is_sorted_stably_by_its_named_fields() -> Result<()> {
    let gpu = gpu();
    for (len, is_descending) in [(400, false), (WINDOW + 1, true)] {
        let entries = mixed::<Entry>(len, 4);
        let sort = if is_descending { algorithms::sort_descending } else { algorithms::sort };
        let mut sorted = gpu.upload(&entries)?;
        sort(&gpu, &mut sorted)?;
        let wanted = sorted_indices(&entries, is_descending);
        assert_gathered(&sorted.to_vec()?, &entries, &wanted, Entry::eq);
    }
    Ok(())
}

/// Over 2^32 keys are moved by indices of this width.
#[test]
fn columns_are_gathered_by_wide_indices() -> Result<()> {
    let (gpu, entries) = (gpu(), mixed::<Entry>(WINDOW + 9, 5));
    let mut indices = gpu.zeros::<usize>(entries.len())?;
    algorithms::argsort(&gpu, &gpu.upload(&entries)?, &mut indices)?;
    assert_eq!(indices.to_vec()?, sorted_indices(&entries, false));
    Ok(())
}
