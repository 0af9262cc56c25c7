//! Our work on cudarc's slices.

use std::panic::{AssertUnwindSafe, catch_unwind};

use cudarc::driver::CudaContext;
use cudarun::ErrorKind::{InvalidArgument, InvalidLaunch};
use cudarun::{Error, Gpu};
use cudarun_cudarc::Bridge;
use cudarun_tests::assert_fails;

use crate::harness::{calls, fail_next};
use crate::{after, begin_capture, call, default_bridge, end_capture, order, with_stand_in};

#[test]
fn work_comes_between_cudarcs_with_no_wait() {
    with_stand_in(|| {
        let (stream, bridge) = default_bridge()?;
        let (x, mut y) = (stream.clone_htod(&[1u8, 2]).unwrap(), stream.alloc_zeros(2).unwrap());
        calls();
        bridge.borrow((&x, &mut y), |gpu, (x, y)| gpu.copy(x, y))?;
        drop(x);
        let expected =
            [after(0, 1), call("cuMemcpyAsync", 1), after(1, 0), call("cuMemFreeAsync", 0)];
        assert_eq!(order(), expected.concat());
        assert_eq!(stream.clone_dtoh(&y).unwrap(), [1, 2]);
        Ok(())
    });
}

#[test]
fn views_lists_and_empty_slices_have_their_own_elements() {
    with_stand_in(|| {
        let (stream, bridge) = default_bridge()?;
        let (x, mut y) =
            (stream.clone_htod(&[1u16, 2, 3]).unwrap(), stream.alloc_zeros(5).unwrap());
        let (mut front, mut back) = y.split_at_mut(2);
        let slices = (vec![&mut front, &mut back], (&x.slice(1..), &x, &x.slice(3..)));
        bridge.borrow(slices, |gpu, (mut halves, (tail, all, none))| {
            assert!(none.to_vec()?.is_empty());
            gpu.copy(tail, halves[0])?;
            gpu.copy(all, halves[1])
        })?;
        assert_eq!(bridge.borrow(&back, |_, back| back.to_vec())?, [1, 2, 3]);
        assert_eq!(stream.clone_dtoh(&y).unwrap(), [2, 3, 1, 2, 3]);
        Ok(())
    });
}

#[test]
fn work_on_another_stream_is_ordered_however_the_closure_ends() {
    with_stand_in(|| {
        let (stream, bridge) = default_bridge()?;
        let (mut x, other) = (stream.alloc_zeros::<u8>(2).unwrap(), bridge.gpu().stream()?);
        let endings: [fn() -> cudarun::Result<()>; 3] =
            [|| Ok(()), || Err(Error::other("no luck")), || panic!("on purpose")];
        for (index, ending) in endings.into_iter().enumerate() {
            calls();
            let borrow = || bridge.borrow(&mut x, |_, x| other.zero(x).and(ending()));
            let outcome = catch_unwind(AssertUnwindSafe(borrow)).map(|it| it.is_ok()).ok();
            assert_eq!(outcome, [Some(true), Some(false), None][index]);
            let memset = call("cuMemsetD8Async", 2);
            assert_eq!(
                order(),
                [after(0, 1), after(1, 2), memset, after(2, 1), after(1, 0)].concat()
            );
        }
        Ok(())
    });
}

#[test]
fn a_slices_own_stream_is_ordered_though_cudarc_tracks_nothing() {
    with_stand_in(|| {
        let (_, bridge) = default_bridge()?;
        let context = CudaContext::new(0).unwrap();
        // SAFETY: cudarc uses the slice on one stream.
        unsafe { context.disable_event_tracking() };
        // To the stand-in, the second stream has the per-thread stream's handle.
        let _second = bridge.gpu().stream()?;
        let x = context.new_stream().unwrap().alloc_zeros::<u8>(2).unwrap();
        calls();
        bridge.borrow((&x, &x), |_, _| Ok(()))?;
        assert_eq!(order(), [after(0, 1), after(3, 1), after(1, 0), after(1, 3)].concat());
        Ok(())
    });
}

#[test]
fn the_default_stream_stands_for_every_threads_own() {
    with_stand_in(|| {
        let stream = CudaContext::new(0).unwrap().per_thread_stream();
        let bridge = Bridge::new(&stream)?;
        // The stand-in numbers its streams, so this one has the per-thread stream's handle.
        let _theirs = bridge.gpu().stream()?;
        let x = stream.alloc_zeros::<u8>(2).unwrap();
        calls();
        bridge.borrow(&x, |_, _| Ok(()))?;
        assert_eq!(order(), [after(0, 1), after(1, 0)].concat());
        Ok(())
    });
}

#[test]
fn cudarcs_own_events_are_awaited_first_and_recorded_last() {
    with_stand_in(|| {
        let stream = CudaContext::new(0).unwrap().new_stream().unwrap();
        let (bridge, x) = (Bridge::new(&stream)?, stream.alloc_zeros::<u8>(2).unwrap());
        calls();
        bridge.borrow(&x, |_, _| Ok(()))?;
        let (written, read) = (call("cuStreamWaitEvent", 1), call("cuEventRecord", 1));
        assert_eq!(order(), [written.clone(), after(1, 2), after(2, 1), written, read].concat());
        Ok(())
    });
}

#[test]
fn the_host_waits_if_cudarcs_stream_cannot() {
    with_stand_in(|| {
        let (stream, bridge) = default_bridge()?;
        let mut x = stream.alloc_zeros::<u8>(2).unwrap();
        let failed = bridge.borrow(&mut x, |gpu, x| {
            fail_next("cuStreamWaitEvent", 999);
            gpu.zero(x)
        });
        assert_fails(failed, cudarun::ErrorKind::Driver, &["cuStreamWaitEvent"]);
        assert_eq!(order().last().unwrap(), "cuStreamSynchronize s1");
        Ok(())
    });
}

#[test]
fn a_graph_is_launched_only_inside_the_borrow() {
    with_stand_in(|| {
        let (stream, bridge) = default_bridge()?;
        let mut x = stream.alloc_zeros::<u8>(2).unwrap();
        let graph = bridge.borrow(&mut x, |gpu, x| {
            let graph = gpu.capture(|stream| stream.zero(x))?;
            graph.launch().and(graph.launch()).map(|()| graph)
        })?;
        calls();
        assert_fails(graph.launch(), InvalidLaunch, &["borrowed", "has it back"]);
        assert_eq!(order(), [""; 0]);

        let inside = bridge.gpu().capture(|_| bridge.borrow(&mut x, |gpu, x| gpu.zero(x)));
        assert_fails(inside, InvalidArgument, &["cannot borrow", "in a capture"]);
        Ok(())
    });
}

#[test]
fn nothing_of_ours_goes_into_cudarcs_capture() {
    with_stand_in(|| {
        let context = CudaContext::new(0).unwrap();
        // SAFETY: there is one stream.
        unsafe { context.disable_event_tracking() };
        let stream = context.new_stream().unwrap();
        let (bridge, mut x) = (Bridge::new(&stream)?, stream.alloc_zeros::<u8>(2).unwrap());
        calls();
        let begun_inside = bridge.borrow(&mut x, |gpu, x| {
            begin_capture(&stream);
            gpu.zero(x)
        });
        assert_fails(begun_inside, InvalidArgument, &["capturing"]);
        assert_fails(bridge.borrow(&mut x, |gpu, x| gpu.zero(x)), InvalidArgument, &["capturing"]);
        let expected = [after(1, 2), call("cuMemsetD8Async", 2), call("cuStreamSynchronize", 2)];
        assert_eq!(order(), expected.concat());
        end_capture(&stream);
        bridge.borrow(&mut x, |gpu, x| gpu.zero(x))
    });
}

#[test]
fn other_devices_and_contexts_are_refused() {
    with_stand_in(|| {
        let (_, bridge) = default_bridge()?;
        let there = CudaContext::new(1).unwrap().default_stream();
        let mut x = there.alloc_zeros::<u8>(2).unwrap();
        assert_fails(bridge.borrow(&x, |_, _| Ok(())), InvalidArgument, &["GPU 1", "GPU 0"]);
        Bridge::new(&there)?.borrow(&mut x, |gpu, x| gpu.fill(x, 3))?;
        assert_eq!(there.clone_dtoh(&x).unwrap(), [3, 3]);
        let ours = Gpu::open(1)?.zeros::<u8>(2)?;
        assert_fails(bridge.lend(&ours, |_| ()), InvalidArgument, &["another device"]);

        let own = CudaContext::new_non_primary(0, 0).unwrap().default_stream();
        assert_fails(Bridge::new(&own), InvalidArgument, &["not the primary context"]);
        Ok(())
    });
}

#[test]
fn an_adopted_slice_lives_as_long_as_a_graph_has_it() {
    with_stand_in(|| {
        let (stream, bridge) = default_bridge()?;
        let (mut x, gpu) = (bridge.adopt(stream.clone_htod(&[1u8, 2]).unwrap())?, bridge.gpu());
        assert_eq!(x.to_vec()?, [1, 2]);
        let graph = gpu.capture(|stream| stream.zero(&mut x))?;
        drop(x);
        let is_freed = || {
            bridge.sync().and(gpu.memory()).map(|_| order().contains(&"cuMemFreeAsync s0".into()))
        };
        graph.launch()?;
        assert!(!is_freed()?);
        drop(graph);
        assert!(is_freed()?);
        Ok(())
    });
}
