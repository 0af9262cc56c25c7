//! The process that runs `peers.py`.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::{cell::RefCell, fs};

use cudarun_examples::Outcome;
use cudarun_tests::toolkit::with_file;

pub struct Python(RefCell<(ChildStdin, Lines<BufReader<ChildStdout>>)>);

impl Python {
    /// Runs `work` beside a Python, which meanwhile loads PyTorch.
    pub fn with(work: impl FnOnce(&Self) -> Outcome) -> Outcome {
        // Triton reads a kernel's source from its file.
        with_file("triton_linear.py", include_str!("triton_linear.py"), |folder: &Path| {
            fs::write(folder.join("peers.py"), include_str!("peers.py"))?;
            let mut command = Command::new("python3");
            command.arg(folder.join("peers.py")).stdin(Stdio::piped()).stdout(Stdio::piped());
            let mut child = command.spawn().map_err(|error| format!("python3: {error}"))?;
            let (input, output) = child.stdin.take().zip(child.stdout.take()).ok_or("no pipes")?;
            let outcome = work(&Self(RefCell::new((input, BufReader::new(output).lines()))));
            child.wait()?;
            outcome
        })
    }

    pub fn ask(&self, request: &str) -> Outcome<String> {
        let (input, answers) = &mut *self.0.borrow_mut();
        let answer = writeln!(input, "{request}").ok().and_then(|()| answers.next());
        Ok(answer.ok_or("Python has ended; `--no-python` leaves out its peers")??)
    }
}
