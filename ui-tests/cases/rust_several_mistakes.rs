use cudarun::prelude::*;

#[kernels]
pub mod m {
    fn digits(v: u32) -> u32 { format!("{v}").len() as u32 }

    #[kernel]
    pub fn k(x: &mut [u32]) {
        let boxed = Box::new(x[0]);
        x[1] = *boxed + digits(x[1]);
        x[2] = c"a".count_bytes() as u32;
    }
}

fn main() {}
