//! Runs a test's launches on each device and in each form, with random sizes and grids.

use cudarun::__private::compiled_images;
use cudarun::tile::Form;
use cudarun::{DeviceKind, EmulatorOptions, Gpu, Kernel, Launch, Result};
use cudarun_tests::random::Random;

const FORMS: [Form; 3] = [Form::Plain, Form::Mma, Form::Wgmma];
const SOFTWARE_ROUNDS: u64 = 6;
const REAL_ROUNDS: u64 = 24;

pub struct Trial<'a> {
    pub gpu: &'a Gpu,
    pub random: Random,
    /// Whether TMA can read every array.
    pub is_aligned: bool,
    /// Whether inputs are small integers, whose products every form adds up exactly.
    pub is_exact: bool,
    /// In the first round no size is 0 or within one tile, so the best form must run.
    is_first: bool,
    pub form: Form,
    block: (u32, u32),
}

impl<'a> Trial<'a> {
    /// From 0 to `most` tiles, and often beside a tile's edge.
    pub fn size(&mut self, tile: usize, most: usize) -> usize {
        let whole = (1 + self.random.below(most)) * tile;
        match self.random.below(16) {
            _ if self.is_first => most * tile - self.random.below(tile.min(8)),
            0 => 0,
            1..=4 => whole,
            5 => whole - 1,
            6 => whole - tile + 1,
            _ => whole - self.random.below(tile),
        }
    }

    /// The library's grid, or one with too few blocks or too many.
    pub fn launch(&mut self) -> Launch<'a> {
        let launch = match self.random.below(4) {
            0 => self.gpu.grid(1, self.block),
            1 => self.gpu.grid((1 + self.random.below(3), 2, 1 + self.random.below(2)), self.block),
            _ => self.gpu.fitted(),
        };
        launch.tile_form(self.form)
    }
}

/// Each device, with the best form that it is to run.
pub fn devices() -> Result<Vec<(Gpu, Form)>> {
    let gpu = Gpu::auto()?;
    if !gpu.is_emulated() {
        let best = match gpu.compute_capability() {
            (9, 0) => Form::Wgmma,
            (8.., _) => Form::Mma,
            _ if has_matrices(&gpu) => Form::Mma,
            _ => Form::Plain,
        };
        return Ok(FORMS
            .into_iter()
            .filter(|&form| form <= best)
            .map(|form| (gpu.clone(), form))
            .collect());
    }
    let posing = |((major, minor), form)| {
        Ok((EmulatorOptions::new().compute_capability(major, minor).open()?, form))
    };
    [(7, 5), (8, 6), (9, 0)].into_iter().zip(FORMS).map(posing).collect()
}

/// Whether it is one of NVIDIA's GPUs under Vulkan, with all the cooperative matrices that we can use.
fn has_matrices(gpu: &Gpu) -> bool {
    let is_about = |lack: &&str| lack.contains("cooperative") || lack.contains("subgroups of 32");
    gpu.vulkan_device()
        .is_some_and(|it| it.vendor == 0x10de && !it.lacks_optional.iter().any(is_about))
}

/// The form that a launch takes, if `best` is allowed. Vulkan has no cooperative matrices of `f32`.
fn taken(gpu: &Gpu, kernel: &Kernel, best: Form) -> Form {
    let has = |text| compiled_images(kernel).any(|image| image.1.contains(text));
    let is_plain = gpu.kind() == DeviceKind::Vulkan && (has(".tf32.") || !has("mma.sync"));
    if is_plain { Form::Plain } else { best }
}

/// Calls `test`, which launches the kernel `name` once and checks its results.
pub fn trials(
    name: &str,
    block: (u32, u32),
    test: impl Fn(&mut Trial) -> Result<()>,
) -> Result<()> {
    let kernel = Kernel::named(name)?;
    let counts = || FORMS.map(|form| kernel.tile_launches(form));
    for (gpu, form) in devices()? {
        for round in 0..if gpu.is_software() { SOFTWARE_ROUNDS } else { REAL_ROUNDS } {
            let seed = name
                .bytes()
                .fold(round << 8 | form as u64, |seed, byte| Random(seed ^ u64::from(byte)).bits());
            let (is_aligned, is_exact, is_first) = (round % 3 != 2, round % 2 == 0, round == 0);
            // An emulated GPU has to find its form by itself.
            let bound = if gpu.is_emulated() { Form::Wgmma } else { form };
            let mut trial = Trial {
                gpu: &gpu,
                random: Random(seed),
                is_aligned,
                is_exact,
                is_first,
                form: bound,
                block,
            };
            println!("{name}: round {round} for {form:?}");
            let mut wanted = counts();
            test(&mut trial)?;
            if is_first {
                wanted[taken(&gpu, kernel, form) as usize] += 1;
                assert_eq!(counts(), wanted, "the launches of {FORMS:?}");
            }
        }
    }
    Ok(())
}
