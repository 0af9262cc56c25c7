use cudarun::prelude::*;

#[kernel]
pub fn k(x: &mut [u32]) {
    x.sort_by_cached_key(|it| it / 2);
}

fn main() {}
