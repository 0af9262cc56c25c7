use cudarun::prelude::*;

/// Two of these give another result in the other order.
#[kernel]
pub fn stir(salt: u32, x: &mut [u32]) {
    for (_, x) in grid::each(x) {
        *x = x.wrapping_mul(31).wrapping_add(salt);
    }
}

pub fn stirred(start: u32, salts: impl IntoIterator<Item = u32>) -> u32 {
    salts.into_iter().fold(start, |x, salt| x.wrapping_mul(31).wrapping_add(salt))
}

/// Its arguments do not fit in the push constants.
#[kernel]
pub fn pick(small: u8, table: [u32; 64], wide: u64, out: &mut [u64]) {
    for (i, out) in grid::each(out) {
        *out = u64::from(table[i % 64]) + u64::from(small) + wide;
    }
}

#[kernel]
pub fn note_places(out: &mut [u32]) {
    if thread::idx().x == 0 {
        let (at, size) = (block::idx(), grid::dim());
        atomic::add(&mut out[(at.y * size.x + at.x) as usize], at.x + 1);
    }
}

#[kernel(block = 32)]
pub fn last_shared_word(out: &mut [u32]) {
    let words = dynamic_shared::<u32>();
    let len = words.len();
    if thread::idx().x == 0 {
        words[len - 1] = len as u32;
    }
    block::sync();
    if thread::idx().x == 31 {
        out[0] = words[len - 1];
    }
}

/// Each element becomes the number of elements.
#[kernel(block = 32)]
pub fn count_together(x: &mut [u32], total: &mut [u32]) {
    for _ in grid::each(&mut *x) {
        atomic::add(&mut total[0], 1);
    }
    grid::sync();
    for (_, x) in grid::each(x) {
        *x = total[0];
    }
}

#[kernel]
pub fn halve(x: &mut [f64]) {
    for (_, x) in grid::each(x) {
        *x *= 0.5;
    }
}
