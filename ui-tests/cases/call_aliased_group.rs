use cudarun::prelude::*;

#[kernels]
mod copies {
    pub struct Job<'a> {
        pub from: &'a [f32],
        pub to: &'a mut [f32],
    }

    #[kernel]
    pub fn copy(a: &mut Job, b: &Job) {
        a.to[0] = b.to[0];
    }
}

pub fn run(launch: Launch<'_>, mut job: copies::JobArgs<'_>) -> cudarun::Result<()> {
    copies::copy(launch, &mut job, &job)
}

fn main() {}
