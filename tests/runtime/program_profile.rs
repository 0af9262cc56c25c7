//! `CUDARUN_PROFILE`, however the program ends.

use std::path::{Path, PathBuf};
use std::process::Command;

use cudarun::Result;
use cudarun::prelude::*;
use cudarun_tests::project::Outcome;

use crate::profile::read_trace;
use crate::twins::square;

const ENDING: &str = "CUDARUN_TEST_ENDING";

/// The program that the other tests start. Its last launch is never waited for.
#[test]
fn program() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (x, mut y) = (gpu.filled(4, 3.0)?, gpu.zeros(4)?);
    square(gpu.over(4), &x, &mut y)?;
    assert_eq!(y.to_vec()?, [9.0; 4]);
    square(gpu.over(4), &x, &mut y)?;
    match std::env::var(ENDING).as_deref() {
        Ok("exit") => {
            let _locks = (std::io::stdout().lock(), std::io::stderr().lock());
            std::env::set_current_dir("..").unwrap();
            std::process::exit(3)
        }
        Ok("error") => Err(cudarun::Error::other("the end")),
        Ok("panic") => panic!("the end"),
        _ => Ok(()),
    }
}

fn folder(name: &str) -> PathBuf {
    let folder = std::env::temp_dir().join(format!("cudarun {name} {}", std::process::id()));
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

fn run(value: &str, ending: &str, folder: &Path) -> Outcome {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["program_profile::program", "--exact"]).current_dir(folder);
    Outcome::of(command.env("CUDARUN_PROFILE", value).env(ENDING, ending))
}

#[test]
fn every_ending_gives_the_table_and_the_trace() {
    let folder = folder("endings");
    for ending in ["return", "error", "panic", "exit"] {
        std::fs::write(folder.join("my trace.JSON"), [b'x'; 10_000]).unwrap();
        let Outcome { is_success, text } = run("my trace.JSON", ending, &folder);
        assert_eq!(
            (is_success, text.matches("cudarun: profile").count()),
            (ending == "return", 1),
            "{text}"
        );
        let row = text.lines().find(|line| line.ends_with("kernel   square")).expect(&text);
        assert!(row.split_whitespace().nth(2) == Some("2") && !row.contains('~'), "{text}");
        let trace = read_trace(&folder.join("my trace.JSON"));
        assert_eq!(trace.iter().filter(|event| event["name"] == "square").count(), 2);
    }
    std::fs::remove_dir(folder).unwrap();
}

#[test]
fn other_values_write_no_file_and_a_bad_one_fails_at_the_start() {
    let folder = folder("values");
    for (value, has_table) in [("1", true), (" 1\r", true), ("0", false), ("", false)] {
        assert_eq!(run(value, "", &folder).succeeded().contains("square"), has_table, "{value:?}");
    }
    for (value, phrase) in
        [("yes", "set it to `1`"), ("main.rs", "ends in `.json`"), ("no/t.json", "no/t.json")]
    {
        let Outcome { is_success, text } = run(value, "", &folder);
        assert!(!is_success && text.contains("CUDARUN_PROFILE") && text.contains(phrase), "{text}");
    }
    std::fs::remove_dir(folder).unwrap();
}
