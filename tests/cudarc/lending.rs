//! cudarc's work on our slices.

use std::panic::{AssertUnwindSafe, catch_unwind};

use cudarc::driver::CudaContext;
use cudarun::ErrorKind::InvalidArgument;
use cudarun_cudarc::Bridge;
use cudarun_tests::assert_fails;

use crate::harness::calls;
use crate::{after, begin_capture, call, default_bridge, end_capture, order, with_stand_in};

#[test]
fn cudarcs_work_is_ordered_like_a_launch() {
    with_stand_in(|| {
        let (stream, bridge) = default_bridge()?;
        let other = bridge.gpu().stream()?;
        let (x, mut y) = (other.filled(2, 7u8)?, other.zeros::<u8>(3)?);
        calls();
        let slices = (&x, &mut y.slice_mut(1..));
        bridge.lend(slices, |(x, mut y)| stream.memcpy_dtod(&x, &mut y))?.unwrap();
        other.zero(&mut y.slice_mut(2..))?;
        let (copy, zero) = (call("cuMemcpyAsync", 0), call("cuMemsetD8Async", 2));
        assert_eq!(
            order(),
            [after(2, 1), after(1, 0), copy, after(0, 1), after(1, 2), zero].concat()
        );
        assert_eq!(y.to_vec()?, [0, 7, 0]);
        Ok(())
    });
}

#[test]
fn work_on_another_of_cudarcs_streams_ends_inside_the_call() {
    with_stand_in(|| {
        let (stream, bridge) = default_bridge()?;
        let (other, mut x) = (stream.context().new_stream().unwrap(), bridge.gpu().zeros::<u8>(2)?);
        calls();
        bridge.lend(&mut x, |mut x| other.memset_zeros(&mut x))?.unwrap();
        let (zero, wait) = (call("cuMemsetD8Async", 2), call("cuStreamSynchronize", 2));
        assert_eq!(order(), [after(1, 0), after(0, 2), zero, wait, after(0, 1)].concat());
        Ok(())
    });
}

#[test]
fn cudarcs_graph_cannot_keep_a_buffer() {
    with_stand_in(|| {
        let stream = CudaContext::new(0).unwrap().new_stream().unwrap();
        let bridge = Bridge::new(&stream)?;
        let mut x = bridge.gpu().zeros::<u8>(2)?;
        bridge.lend(&mut x, |mut x| {
            begin_capture(&stream);
            assert!(catch_unwind(AssertUnwindSafe(|| stream.memset_zeros(&mut x))).is_err());
            end_capture(&stream);
        })?;

        let address = x.as_ptr().address();
        assert_fails(
            bridge.lend(&mut x, |_| begin_capture(&stream)),
            InvalidArgument,
            &["capturing"],
        );
        end_capture(&stream);
        assert_fails(bridge.gpu().zero(&mut x), InvalidArgument, &["was lent", "a new buffer"]);
        assert_fails(x.to_vec(), InvalidArgument, &["was lent"]);
        drop(x);
        assert_ne!(bridge.gpu().zeros::<u8>(2)?.as_ptr().address(), address);
        Ok(())
    });
}
