//! The edges that a capture gives the driver.

use cudarun::prelude::*;
use cudarun::{ErrorKind, Result};
use cudarun_tests::assert_fails;
use cudarun_tests::plain::{saxpy, square};

use crate::harness::*;

const EDGES: &str = "cuStreamUpdateCaptureDependencies";
const TAIL: &str = "cuStreamGetCaptureInfo_v2";

fn diamond(s: &Stream, [a, b, c]: &mut [Buffer<f32>; 3]) -> Result<()> {
    s.zero(a)?;
    square(s.over(1), a, b)?;
    square(s.over(1), a, c)?;
    saxpy(s.over(1), 1.0, b, c)
}

fn three(gpu: &Gpu) -> Result<[Buffer<f32>; 3]> {
    Ok([gpu.zeros(1)?, gpu.zeros(1)?, gpu.zeros(1)?])
}

#[test]
fn only_a_fork_or_a_join_changes_the_edges_and_the_oldest_driver_can() {
    with_stand_in("version=11040", || {
        let gpu = Gpu::open(0)?;
        let mut buffers = three(&gpu)?;
        let graph = gpu.capture(|s| diamond(s, &mut buffers))?;
        assert_eq!(calls_about(&[EDGES]), [format!("{EDGES} [1]"), format!("{EDGES} [2, 3]")]);
        graph.launch()?;
        assert_eq!(calls(), ["cuGraphLaunch s1"]);

        let [x, y, _] = &mut buffers;
        gpu.capture(|s| (0..9).try_for_each(|_| saxpy(s.over(1), 1.0, x, y)))?;
        assert_eq!(calls_about(&[EDGES]), [""; 0]);
        gpu.capture_in_order(|s| diamond(s, &mut buffers))?;
        assert_eq!(calls_about(&[EDGES, TAIL]), [""; 0]);
        Ok(())
    });
}

#[test]
fn other_code_follows_every_branch_and_what_it_calls_stays_in_order() {
    with_stand_in("", || {
        let gpu = Gpu::open(0)?;
        let [mut a, mut b, mut c] = three(&gpu)?;
        gpu.capture(|s| {
            s.zero(&mut a).and_then(|()| s.zero(&mut b))?;
            s.with_raw([], |_, []| s.zero(&mut c).and_then(|()| s.zero(&mut a)))?;
            s.zero(&mut b).and_then(|()| s.zero(&mut c))
        })?;
        assert_eq!(
            calls_about(&[EDGES]),
            ["[]", "[1, 2]", "[4]"].map(|it| format!("{EDGES} {it}"))
        );
        Ok(())
    });
}

#[test]
fn a_lost_edge_spoils_the_capture_even_if_the_closure_goes_on() {
    with_stand_in("", || {
        let gpu = Gpu::open(0)?;
        let [mut a, mut b, _] = three(&gpu)?;
        let mut careless = |s: &Stream| {
            let outcomes = [s.zero(&mut a), s.zero(&mut b), square(s.over(1), &a, &mut b)];
            assert_eq!(outcomes.map(|it| it.is_ok()), [true, false, true]);
            Ok(())
        };
        fail_next(EDGES, 999);
        assert_fails(gpu.capture(&mut careless), ErrorKind::Driver, &[EDGES]);
        // This one fails before anything has changed.
        fail_next(TAIL, 999);
        gpu.capture(&mut careless)?.launch()
    });
}

#[test]
fn a_step_stays_in_order_after_edges_that_cannot_be_read() {
    with_stand_in("", || {
        let gpu = Gpu::open(0)?;
        let [mut a, mut b, _] = three(&gpu)?;
        fail_next(TAIL, 402);
        gpu.capture(|s| {
            s.with_raw([], |_, []| Ok(()))?;
            s.zero(&mut a).and_then(|()| s.zero(&mut b))
        })?;
        assert_eq!(calls_about(&[EDGES]), [""; 0]);
        Ok(())
    });
}
