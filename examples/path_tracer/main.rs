//! Traces paths through a scene of spheres with kernels in Rust, and writes the picture as a PNG.
//!
//! Usage: `path_tracer [FILE [PATHS_A_PIXEL]]`. The picture is small on a CPU, and large on a GPU.

mod scene;

use std::io::{BufWriter, Write};
use std::num::NonZero;
use std::time::Instant;

use cudarun::prelude::*;
use cudarun_examples::{Outcome, Progress};
use scene::tracing::{Random, Sphere, Vec3, develop, trace};

/// The paths are traced in up to so many launches, each a step of the progress bar.
const PASSES: u32 = 32;

fn spheres(pebbles: usize) -> Vec<Sphere> {
    let resting = |x: f32, z: f32, radius, colour, roughness, refraction| Sphere {
        centre: Vec3(x, radius - (x * x + z * z) / 600.0, z),
        radius,
        colour,
        roughness,
        refraction,
    };
    let mut all = vec![
        Sphere {
            centre: Vec3(0.0, -300.0, 0.0),
            ..resting(0.0, 0.0, 300.0, Vec3(0.5, 0.5, 0.5), 1.0, 0.0)
        },
        resting(-2.2, 0.0, 1.0, Vec3(0.75, 0.16, 0.06), 1.0, 0.0),
        resting(0.0, 0.6, 1.0, Vec3(0.97, 0.99, 0.98), 0.0, 1.5),
        resting(2.2, 0.0, 1.0, Vec3(0.85, 0.7, 0.42), 0.04, 0.0),
    ];
    let (mut random, count) = (Random(7), all.len() + pebbles);
    while all.len() < count {
        let [x, z, red, green, blue, finish] = [(); 6].map(|()| random.next());
        let colour = Vec3(red * red, green * green, blue * blue) * 0.85 + Vec3(0.04, 0.04, 0.04);
        let pebble = resting(
            12.0 * x - 6.0,
            10.0 * z - 6.0,
            0.22,
            colour,
            if finish < 0.7 { 1.0 } else { 0.1 },
            0.0,
        );
        let is_clear_of = |other: &Sphere| {
            let gap = other.centre - pebble.centre;
            gap.dot(gap).sqrt() > other.radius + pebble.radius
        };
        if all[1..].iter().all(is_clear_of) {
            all.push(pebble);
        }
    }
    all
}

fn main() -> Outcome {
    let mut arguments = std::env::args().skip(1);
    let path = arguments.next().unwrap_or("spheres.png".into());
    let paths = arguments.next().map(|text| {
        let count = text.parse().map(NonZero::<u16>::get);
        count.map_err(|_| format!("give the paths for a pixel, from 1 to 65535, and not {text}"))
    });

    let gpu = Gpu::auto()?;
    let (width, height, usual_paths, pebbles) =
        if gpu.is_software() { (144, 60, 4, 3) } else { (1200, 500, 8192, 70) };
    let paths = u32::from(paths.unwrap_or(Ok(usual_paths))?);
    let (spheres, mut sums) = (gpu.upload(&spheres(pebbles))?, gpu.zeros(width * height)?);

    let mut progress = Progress::new("tracing", paths.into());
    let (start, passes) = (Instant::now(), PASSES.min(paths));
    for pass in 0..passes {
        let samples = paths * (pass + 1) / passes - paths * pass / passes;
        trace(gpu.fitted(), &spheres, pass.into(), samples, sums.shaped_mut([height, width]))?;
        progress.advance_after(&gpu, samples.into())?;
    }
    let mut pixels = gpu.zeros(sums.len())?;
    develop(gpu.fitted(), &sums, paths, &mut pixels)?;
    let (pixels, time) = (pixels.to_vec()?, start.elapsed());
    drop(progress);

    let mut file = BufWriter::new(
        std::fs::File::create(&path).map_err(|error| format!("cannot write {path}: {error}"))?,
    );
    let mut encoder = png::Encoder::new(&mut file, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.as_flattened())?;
    writer.finish()?;
    file.flush()?;
    println!(
        "wrote {path}: {width}×{height}, {} paths a pixel, in {time:.1?} on {}",
        paths,
        gpu.name()
    );
    Ok(())
}
