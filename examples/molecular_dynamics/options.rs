//! The command line.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use cudarun_examples::Outcome;
use lexopt::Arg::{Long, Short};
use lexopt::Parser;

use crate::fluid::Settings;

pub const USAGE: &str = "\
Usage: molecular_dynamics [OPTIONS]

  --particles N        1000000 on a GPU, and 256 on the emulator
  --steps N            1000 on a GPU, and 100 on the emulator
  --temperature T      at the start, and of the thermostat: 1.44
  --thermostat on|off  on
  --friction RATE      how fast the thermostat acts: 2
  --density D          0.8442
  --dt TIME            the length of a step: 0.005
  --seed N             1
  --plot FILE          where to write the plot, as SVG: energy.svg";

#[derive(Debug)]
pub struct Options {
    pub settings: Settings,
    pub steps: u32,
    pub plot: PathBuf,
}

impl Options {
    /// It is `None` if the arguments ask for help.
    pub fn parse(mut parser: Parser, is_software: bool) -> Outcome<Option<Self>> {
        let (particles, mut steps) = if is_software { (256, 100) } else { (1_000_000, 1000) };
        let mut settings = Settings { particles, ..Settings::default() };
        let mut plot = PathBuf::from("energy.svg");
        while let Some(argument) = parser.next()? {
            match argument {
                Long("particles") => settings.particles = value(&mut parser, "particles", WHOLE)?,
                Long("steps") => {
                    steps = NonZero::get(value(&mut parser, "steps", "a whole number above 0")?);
                }
                Long("temperature") => {
                    settings.temperature = value(&mut parser, "temperature", REAL)?
                }
                Long("thermostat") => {
                    settings.has_thermostat = match &*parser.value()?.to_string_lossy() {
                        "on" => true,
                        "off" => false,
                        other => return Err(refusal("thermostat", "on or off", other).into()),
                    }
                }
                Long("friction") => settings.friction = value(&mut parser, "friction", REAL)?,
                Long("density") => settings.density = value(&mut parser, "density", REAL)?,
                Long("dt") => settings.dt = value(&mut parser, "dt", REAL)?,
                Long("seed") => settings.seed = value(&mut parser, "seed", WHOLE)?,
                Long("plot") => plot = parser.value()?.into(),
                Long("help") | Short('h') => return Ok(None),
                other => return Err(format!("{}\n\n{USAGE}", other.unexpected()).into()),
            }
        }
        // Better now than after a long run.
        if plot.is_dir() || !Path::new(".").join(&plot).parent().is_some_and(Path::is_dir) {
            let wanted = "a file in a folder that exists";
            return Err(refusal("plot", wanted, &plot.to_string_lossy()).into());
        }
        Ok(Some(Self { settings, steps, plot }))
    }
}

const WHOLE: &str = "a whole number";
const REAL: &str = "a number";

fn value<T: FromStr>(parser: &mut Parser, name: &str, wanted: &str) -> Outcome<T> {
    let text = parser.value()?.to_string_lossy().into_owned();
    Ok(text.parse().map_err(|_| refusal(name, wanted, &text))?)
}

fn refusal(name: &str, wanted: &str, found: &str) -> String {
    format!("--{name} must be {wanted}, and not {found:?}")
}
