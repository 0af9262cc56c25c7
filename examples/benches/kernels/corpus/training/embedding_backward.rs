//! Adds each token's gradient to its row of an embedding table, in `bf16`, skipping padding.

use cudarun::half::bf16;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::half::bf16;
    use cudarun::prelude::*;

    #[kernel(block = 256)]
    pub fn embedding_backward(
        width: usize,
        padding: i32,
        tokens: &[i32],
        grads: &[bf16],
        table: &mut [bf16],
    ) {
        let position = block::idx().x as usize;
        let token = tokens[position];
        if token == padding {
            return;
        }
        let from = &grads[position * width..][..width];
        let to = &mut table[token as usize * width..][..width];
        let mut column = thread::idx().x as usize;
        while column < width {
            atomic::add(&mut to[column], from[column]);
            column += 256;
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (n, width, vocabulary) = bench.size((9usize, 300usize, 5), (16_384, 2048, 16_000));
    let tokens = bench.input(n, |random| random.below(vocabulary) as i32)?;
    // Small whole numbers have the same sum in any order.
    let grads =
        bench.repeating(n * width, |random| bf16::from_f32(random.below(9) as f32 - 4.0))?;
    let mut table = bench.zeros(vocabulary * width)?;
    pair!(
        bench,
        grid(n, 256),
        embedding_backward(width, 0i32, &tokens, &grads, &mut table),
        [],
        Exact
    )
}
