//! The corpus's comparison of outputs finds the differences that it should.

use cudarun::DeviceCopy;

use crate::corpus::agreement::Agreement::{self, Exact, Mostly, Within};

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Row {
    value: f32,
    count: u32,
}

/// Whether 200 rows still agree once the last `changed` have this value and count in place of 2 and 1000.
fn agree(agreement: Agreement, changed: usize, value: f32, count: u32) -> bool {
    let row = |value: f32, count: u32| [value.to_le_bytes(), count.to_le_bytes()].concat();
    let found = [row(2.0, 1000).repeat(200 - changed), row(value, count).repeat(changed)].concat();
    agreement.difference(Row::LAYOUT, &found, &row(2.0, 1000).repeat(200)).is_none()
}

#[test]
fn exact_outputs_have_the_same_bits() {
    assert!(agree(Exact, 1, 2.0, 1000));
    assert!(!agree(Exact, 1, 2f32.next_up(), 1000));
}

#[test]
fn a_tolerance_is_only_for_floats() {
    assert!(agree(Within(0.01), 200, 2.01, 1000));
    assert!(!agree(Within(0.01), 1, 2.03, 1000));
    assert!(!agree(Within(0.01), 1, f32::NAN, 1000));
    assert!(!agree(Within(0.01), 1, 2.0, 1001));
}

#[test]
fn mostly_allows_one_number_in_a_hundred() {
    assert!(agree(Mostly(0.0), 4, 9.0, 1000));
    assert!(!agree(Mostly(0.0), 5, 9.0, 1000));
}
