//! Delay-and-sum imaging for ultrasound. Each pixel adds every element's echo, read between two samples.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct Probe {
        pub elements: u32,
        pub samples: u32,
        pub pitch: f32,
        pub pixel: f32,
        pub samples_per_metre: f32,
    }

    fn between(trace: &[i16], time: f32) -> f32 {
        let whole = time as usize;
        match trace.get(whole..whole + 2) {
            Some(&[a, b]) => (time - whole as f32).mul_add(f32::from(b) - f32::from(a), a.into()),
            _ => 0.0,
        }
    }

    #[kernel(block = (32, 4))]
    pub fn beamform(probe: Probe, width: u32, weights: &[f32], echoes: &[i16], image: &mut [f32]) {
        let (column, row) =
            (block::idx().x * 32 + thread::idx().x, block::idx().y * 4 + thread::idx().y);
        let (x, depth) = (column as f32 * probe.pixel, (row + 1) as f32 * probe.pixel);
        let mut sum = 0.0f32;
        for element in 0..probe.elements {
            let across = (element as f32).mul_add(-probe.pitch, x);
            let path = depth + across.mul_add(across, depth * depth).sqrt();
            let trace = &echoes[(element * probe.samples) as usize..][..probe.samples as usize];
            sum = weights[element as usize]
                .mul_add(between(trace, path * probe.samples_per_metre), sum);
        }
        image[(row * width + column) as usize] = sum;
    }
}

impl Plain for device::Probe {}

pub fn setup(bench: &Bench) -> Made {
    let (width, height, elements, samples) =
        bench.size((32usize, 8usize, 6, 40), (1024, 1024, 128, 4096));
    let probe =
        device::Probe { elements, samples, pitch: 3e-4, pixel: 4e-5, samples_per_metre: 4e4 };
    let echoes = bench.repeating((elements * samples) as usize, |random| random.bits() as i16)?;
    let (weights, mut image) = (bench.floats(elements as usize)?, bench.zeros(width * height)?);
    pair!(
        bench,
        grid((width / 32, height / 4), (32, 4)),
        beamform(probe, width as u32, &weights, &echoes, &mut image),
        [],
        Mostly(2e-3)
    )
}
