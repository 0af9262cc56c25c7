use cudarun::prelude::*;

#[kernels]
mod copies {
    pub struct Job<'a> {
        pub from: &'a [f32],
        pub to: &'a mut [f32],
    }

    #[kernel]
    pub fn copy(job: Job) {
        job.to[0] = job.from[0];
    }
}

pub fn run(launch: Launch<'_>, mut x: Buffer<f32>) -> cudarun::Result<()> {
    copies::copy(launch, copies::JobArgs { from: &x, to: &mut x })
}

fn main() {}
