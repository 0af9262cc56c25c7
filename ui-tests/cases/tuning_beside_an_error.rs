use cudarun::prelude::*;

#[kernel(N = [2, 4], tune(N), block = 5000)]
pub fn k<const N: usize>(x: &mut [f32]) {
    x[0] = x[N];
}

pub fn run(gpu: &Gpu, x: &mut Slice<f32>) -> cudarun::Result<k> {
    gpu.run_tuned((), k::CANDIDATES, |stream, it| it.launch(stream.over(it.N), x))
}

fn main() {}
