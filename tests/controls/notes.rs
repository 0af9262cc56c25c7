//! What the compiler notes for `cargo cudarun report`.

use cudarun::prelude::*;
use cudarun_ptx::notes::{Cause, Note};

use crate::general_ptx;

#[kernels]
mod slow {
    #[kernel]
    pub fn gather(index: &[u32], x: &[u32], out: &mut [u32], n: u32) {
        let (mut at, mut sum) = (index[thread::index()], 0);
        while at != n {
            at = x[at as usize];
            sum += 1;
        }
        for i in 0..n as usize {
            sum += index[i];
        }
        if let Some(first) = out.first_mut() {
            *first = sum;
        }
    }

    #[kernel]
    pub unsafe fn arrays(x: &mut [u32]) {
        let mut small = [0u32; 100];
        let mut large = [0u8; 2000];
        let mut free = [0u32; 4];
        for &value in x.iter() {
            small[value as usize] += 1;
            large[value as usize] += 1;
            free[2] += value;
        }
        x[0] = small[1] + large[2] as u32 + free[2];
    }
}

fn notes(kernel: &str) -> impl Iterator<Item = Note> {
    general_ptx(kernel).lines().filter_map(Note::parse)
}

/// The text from a place to the end of its line.
fn text([_, line, column]: [u32; 3]) -> &'static str {
    &include_str!("notes.rs").lines().nth(line as usize - 1).unwrap()[column as usize - 1..]
}

#[test]
fn a_check_is_in_a_loop_only_if_its_test_is() {
    let checks = notes("gather").map(|note| match note {
        Note::Check(place, in_loop) => (text(place), in_loop),
        other => panic!("{other:?}"),
    });
    let checks: Vec<_> = checks.collect();
    assert_eq!(checks.iter().filter(|it| it.1).collect::<Vec<_>>(), [&("x[at as usize];", true)]);
    assert!(checks.contains(&("index[i];", false)), "{checks:?}");
}

#[test]
fn a_variable_in_local_memory_has_its_origin_and_its_cause() {
    let locals = notes("arrays").map(|note| match note {
        Note::Local { bytes, cause, origin, culprit } => (bytes, cause, origin[1], text(culprit)),
        other => panic!("{other:?}"),
    });
    let line = |text| {
        include_str!("notes.rs").lines().position(|it| it.contains(text)).unwrap() as u32 + 1
    };
    let mut locals: Vec<_> = locals.collect();
    locals.sort_by_key(|it| it.0);
    assert_eq!(
        locals,
        [
            (400, Cause::Index, line("let mut small"), "small[value as usize] += 1;"),
            (2000, Cause::Size, line("let mut large"), "large[value as usize] += 1;"),
        ]
    );
}
