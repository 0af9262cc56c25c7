//! The process that times CubeCL, from the package in `cubecl/`. Cargo builds it, unless `CUBECL_PEER` names the program.

use std::env;
use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use cudarun_examples::Outcome;

/// The kernels that it has.
pub const KERNELS: [&str; 3] = ["saxpy", "reduce_sum", "matmul"];

const MANIFEST: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/kernels/cubecl/Cargo.toml");
const ENDED: &str = "CubeCL's process has ended; `--no-cubecl` leaves it out";

/// One kernel on CubeCL, with its inputs made and its results checked.
pub struct Peer {
    /// The ways in which it can launch the kernel.
    pub ways: Vec<String>,
    child: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Peer {
    pub fn start(kernel: &str) -> Outcome<Self> {
        let built = env::var_os("CUBECL_PEER");
        let mut command = Command::new(built.as_deref().unwrap_or("cargo".as_ref()));
        if built.is_none() {
            command.args(["run", "--manifest-path", MANIFEST]);
        }
        let child = command.arg(kernel).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = child.map_err(|error| {
            format!("cannot start CubeCL's process ({error}); `--no-cubecl` leaves it out")
        })?;
        let answers = BufReader::new(child.stdout.take().ok_or("no pipe")?).lines();
        let mut peer = Self { ways: Vec::new(), child, answers };
        peer.ways = peer.answer()?.split_whitespace().map(String::from).collect();
        Ok(peer)
    }

    /// The seconds that each of `count` launches takes.
    pub fn seconds(&mut self, way: &str, count: usize) -> Outcome<f64> {
        writeln!(self.child.stdin.as_ref().ok_or("no pipe")?, "{way} {count}").or(Err(ENDED))?;
        Ok(self.answer()?.parse::<f64>()? / count as f64)
    }

    fn answer(&mut self) -> Outcome<String> {
        Ok(self.answers.next().ok_or(ENDED)??)
    }
}

impl Drop for Peer {
    /// This closes its input, and so ends it before the next kernel is timed.
    fn drop(&mut self) {
        self.child.wait().ok();
    }
}
