//! What the integration tests share.

pub mod accuracy;
pub mod allocator;
pub mod compare;
pub mod cost;
pub mod cpp;
pub mod executor;
pub mod exported;
pub mod handle;
pub mod isolate;
pub mod mangled;
pub mod plain;
pub mod project;
pub mod ptx;
pub mod random;
pub mod reporting;
pub mod strided;
pub mod toolkit;

use cudarun::{ErrorKind, Result};

/// Asserts that `result` is an error of `kind` whose message has all of `phrases`.
#[track_caller]
pub fn assert_fails<T>(result: Result<T>, kind: ErrorKind, phrases: &[&str]) {
    let Err(error) = result else { panic!("expected {kind:?}, and it succeeded") };
    assert_eq!(error.kind(), kind, "{error}");
    for phrase in phrases {
        assert!(error.to_string().contains(phrase), "{phrase:?} is not in: {error}");
    }
}
