//! The examples' progress bar, in a pipe and on a terminal.

use cudarun::{Gpu, Result};
use cudarun_examples::Progress;
use cudarun_tests::isolate;

/// What an example does. A line of results has the bar drawn again, when only the first piece is known to be done.
fn work() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (mut progress, mut numbers) = (Progress::new("filling", 4), gpu.zeros(1000)?);
    for (value, units) in [(6u32, 1), (7, 3)] {
        gpu.fill(&mut numbers, value)?;
        progress.advance_after(&gpu, units)?;
    }
    progress.println("<first result>");
    drop(progress);
    println!("<second result: {}>", numbers.to_vec()?[999]);
    Ok(())
}

#[test]
fn a_pipe_gets_only_the_results() {
    #[expect(clippy::redundant_closure, reason = "its type names the test")]
    let Some(text) = isolate::output_of(|| work()) else { return };
    assert!(text.contains("<first result>\n<second result: 7>\n"), "{text:?}");
    assert!(!text.contains("filling") && !text.contains(['\r', '\x1b']), "{text:?}");
}

/// util-linux's `script` gives a command a terminal.
#[test]
#[cfg(target_os = "linux")]
fn a_terminal_gets_a_bar_that_is_cleared() -> Result<()> {
    if std::env::var_os("THIS_TEST").is_some() {
        return work();
    }
    let command = r#""$THIS_TEST" --exact --nocapture a_terminal_gets_a_bar_that_is_cleared"#;
    let mut script = std::process::Command::new("script");
    script.args(["--quiet", "--return", "--command", command, "/dev/null"]);
    script.env("THIS_TEST", std::env::current_exe().unwrap());
    script.envs([("TERM", "xterm"), ("SHELL", "/bin/sh")]).env_remove("NO_COLOR");
    let text = cudarun_tests::project::Outcome::of(&mut script).succeeded();
    assert!(text.contains("filling") && text.contains(" 25%"), "{text:?}");
    assert!(text.contains("\x1b[2K<second result: 7>"), "{text:?}");
    Ok(())
}
