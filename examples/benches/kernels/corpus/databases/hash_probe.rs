//! The probe side of a hash join, in a table with linear probing.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    pub const EMPTY: u32 = u32::MAX;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(8))]
    pub struct Slot {
        pub key: u32,
        pub row: u32,
    }

    pub fn hash(mut key: u32) -> u32 {
        key = (key ^ (key >> 16)).wrapping_mul(0x85eb_ca6b);
        key = (key ^ (key >> 13)).wrapping_mul(0xc2b2_ae35);
        key ^ (key >> 16)
    }

    fn find(table: &[Slot], key: u32) -> Option<u32> {
        let mask = table.len() - 1;
        let mut at = hash(key) as usize & mask;
        loop {
            match table[at] {
                Slot { key: EMPTY, .. } => return None,
                slot if slot.key == key => return Some(slot.row),
                _ => at = (at + 1) & mask,
            }
        }
    }

    #[kernel]
    pub fn hash_probe(table: &[Slot], keys: &[u32], rows: &mut [i32]) {
        let i = thread::index();
        if i < keys.len() {
            rows[i] = find(table, keys[i]).map_or(-1, |row| row as i32);
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (n, slots) = bench.size((500usize, 256), (1 << 24, 1 << 19));
    let mut table = vec![device::Slot { key: device::EMPTY, row: 0 }; slots];
    for row in 0..slots as u32 * 5 / 8 {
        let mut at = device::hash(2 * row) as usize % slots;
        while table[at].key != device::EMPTY {
            at = (at + 1) % slots;
        }
        table[at] = device::Slot { key: 2 * row, row };
    }
    let (table, mut rows) = (bench.gpu.upload(&table)?, bench.zeros(n)?);
    let keys = bench.repeating(n, |random| random.below(slots) as u32)?;
    pair!(
        bench,
        grid(n.div_ceil(256), 256),
        hash_probe(&table, &keys, &mut rows),
        [slots, n],
        Exact
    )
}
