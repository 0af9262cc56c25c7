//! Runs a test's body in a process of its own, since a process loads one driver and keeps its faults.

use std::any::type_name;
use std::process::Command;

use crate::project::Outcome;

const MARK: &str = "CUDARUN_TEST_CHILD";

pub fn is_child() -> bool {
    std::env::var_os(MARK).is_some()
}

/// Runs the calling test again in a child, which `prepare` sets up and which runs `body`. `body` must
/// be a closure written in the test itself, as its type is what names the test.
pub fn isolated<F: FnOnce() -> cudarun::Result<()>>(prepare: impl FnOnce(&mut Command), body: F) {
    in_child(prepare, body);
}

/// Like [`isolated`], and returns what the child wrote. The child itself gets `None`.
pub fn output_of<F: FnOnce() -> cudarun::Result<()>>(body: F) -> Option<String> {
    in_child(|_| {}, body)
}

/// Like [`output_of`], with a child that `prepare` sets up.
pub fn in_child<F: FnOnce() -> cudarun::Result<()>>(
    prepare: impl FnOnce(&mut Command),
    body: F,
) -> Option<String> {
    if is_child() {
        body().unwrap();
        return None;
    }
    let (_binary, test) =
        type_name::<F>().trim_end_matches("::{{closure}}").split_once("::").unwrap();
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([test, "--exact", "--include-ignored", "--nocapture"]).env(MARK, "1");
    prepare(&mut command);
    let text = Outcome::of(&mut command).succeeded();
    assert!(text.contains("1 passed"), "{text}");
    Some(text)
}
