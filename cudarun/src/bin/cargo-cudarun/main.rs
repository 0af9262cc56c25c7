//! `cargo cudarun`.

mod bind;
mod cargo;
mod doctor;
mod embedded;
mod prepare;
mod report;
mod shaders;

use std::io::Write;
use std::process::ExitCode;

use lexopt::{Arg, Parser};

const USAGE: &str = "\
Usage: cargo cudarun COMMAND

  doctor                  Check the driver, devices, compilers and libraries, and say what to fix
  bind FILE               Print Rust declarations for a .cu, .ptx, .cubin or .fatbin
      -I FOLDER             Search FOLDER for headers
      -D NAME[=VALUE]       Define a macro
      --flag FLAG           Pass FLAG to the compiler
      --arch sm_XX          Compile for this architecture
      --instance NAME       Instantiate a template, such as 'scale<float, 4>'
      --half                Use `f16` and `bf16`, which need cudarun's `half` feature
  prepare [--check]       Save compiled kernels beside their sources, to be committed;
                          with --check, only fail if any are missing or stale
  ptx [--list] [PROGRAM]...
                          Print the PTX that programs embed, building this package if none is named;
                          with --list, only name each file
  spirv [PROGRAM]...      List the shaders that programs embed for Vulkan, building this package if none is named
      --out FOLDER          Save each as a file there
  report [PROGRAM]...     Show each Rust kernel's registers, local memory and remaining checks,
                          building this package if no program is named
      --kernel TEXT         Only the kernels whose names contain TEXT
      --arch sm_XX          For this architecture, and not the first GPU's or else sm_90
  -h, --help              Print this
  -V, --version           Print the version

`prepare`, `ptx`, `spirv` and `report` pass what follows `--` to Cargo, as in `-- --workspace --features big`.
The exit code is 0 for success, 2 for a wrong command line, and 1 for any other failure.
";

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// Unlike `print!`, it takes a closed pipe calmly.
fn print(text: &str) -> Outcome {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// A mistake in the command line, which gets the usage and an exit code of its own.
fn misuse(message: impl Into<String>) -> Box<dyn std::error::Error> {
    lexopt::Error::from(message.into()).into()
}

fn run() -> Outcome {
    // Cargo passes its subcommand's name first.
    let mut words: Vec<_> =
        std::env::args_os().skip(1).skip_while(|word| word == "cudarun").collect();
    let for_cargo =
        words.iter().position(|word| word == "--").map(|at| words.split_off(at).split_off(1));
    let for_cargo = for_cargo.unwrap_or_default();
    if words.is_empty() || words.iter().any(|word| word == "--help" || word == "-h") {
        return print(USAGE);
    }
    let mut parser = Parser::from_args(words);
    match parser.next()? {
        Some(Arg::Long("version") | Arg::Short('V')) => {
            print(&format!("cargo-cudarun {}\n", env!("CARGO_PKG_VERSION")))
        }
        Some(Arg::Value(command)) => match command.to_str() {
            Some("help") => print(USAGE),
            Some(name @ ("doctor" | "bind")) if !for_cargo.is_empty() => {
                Err(misuse(format!("`{name}` does not run Cargo, so it takes nothing after `--`")))
            }
            Some("doctor") => doctor::run(parser),
            Some("bind") => bind::run(parser),
            Some("prepare") => prepare::run(parser, &for_cargo),
            Some("ptx") => embedded::run(parser, &for_cargo),
            Some("spirv") => shaders::run(parser, &for_cargo),
            Some("report") => report::run(parser, &for_cargo),
            _ => Err(misuse(format!("there is no command {command:?}"))),
        },
        other => Err(other.map_or("name a command".into(), Arg::unexpected).into()),
    }
}

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    let (usage, code) =
        if error.is::<lexopt::Error>() { (format!("\n{USAGE}"), 2) } else { (String::new(), 1) };
    // `eprint!` would panic on a closed pipe.
    let _ = write!(std::io::stderr(), "error: {error}\n{usage}");
    ExitCode::from(code)
}
