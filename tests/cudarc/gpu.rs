//! Slow kernels of both libraries in a row. Any that did not wait for the one before it would copy old numbers.

use std::sync::Arc;

use cudarc::driver::{CudaContext, CudaFunction, CudaStream, LaunchConfig, PushKernelArg};
use cudarun::Result;
use cudarun_cudarc::Bridge;
use cudarun_tests::plain::slow_copy;

/// One kernel takes longer than all that follow it.
const MICROS: [u32; 3] = [80_000, 20_000, 0];

/// Has cudarc launch `slow_copy` of two elements.
macro_rules! their_copy {
    ($stream:expr, $kernel:expr, $from:expr, $to:expr, $micros:expr) => {{
        let mut launch = $stream.launch_builder($kernel);
        launch.arg(&2u32).arg($from).arg($to).arg(&$micros);
        // SAFETY: those are its parameters, and each slice has two elements.
        unsafe {
            launch.launch(LaunchConfig { block_dim: (2, 1, 1), ..LaunchConfig::for_num_elems(2) })
        }
        .unwrap();
    }};
}

/// Runs `check` on each kind of stream, with a number that is new each time.
fn on_each_stream(check: impl Fn(&Bridge, &CudaFunction, u32) -> Result<()>) -> Result<()> {
    type Kind = fn(&Arc<CudaContext>) -> Arc<CudaStream>;
    let kinds: [Kind; 4] = [
        CudaContext::default_stream,
        CudaContext::per_thread_stream,
        |context| context.new_stream().unwrap(),
        |context| {
            // SAFETY: cudarc has one stream.
            unsafe { context.disable_event_tracking() };
            context.new_stream().unwrap()
        },
    ];
    (1..).zip(kinds).try_for_each(|(value, kind)| {
        let context = CudaContext::new(0).unwrap();
        let module = context.load_module(include_str!("../kernels/plain.ptx").into()).unwrap();
        let bridge = Bridge::new(&kind(&context))?;
        // Loading a kernel may wait for the device.
        let gpu = bridge.gpu();
        slow_copy(gpu.over(2), &gpu.zeros(2)?, &mut gpu.zeros(2)?, 0)?;
        check(&bridge, &module.load_function("slow_copy").unwrap(), value)?;
        bridge.sync()
    })
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_our_kernel_runs_between_two_of_cudarcs_with_no_wait() -> Result<()> {
    on_each_stream(|bridge, kernel, value| {
        let (stream, other) = (bridge.stream(), bridge.gpu().stream()?);
        for (ours, value) in [(&**bridge.gpu(), value), (&other, value + 10)] {
            let [a, mut b, mut c, mut d] =
                [value, 0, 0, 0].map(|it| stream.clone_htod(&[it; 2]).unwrap());
            their_copy!(stream, kernel, &a, &mut b, MICROS[0]);
            bridge.borrow((&b, &mut c), |_, (b, c)| slow_copy(ours.over(2), b, c, MICROS[1]))?;
            // Its memory is free for the next slice.
            drop(b);
            let _next = stream.alloc_zeros::<u32>(2).unwrap();
            their_copy!(stream, kernel, &c, &mut d, MICROS[2]);
            assert!(!stream.record_event(None).unwrap().is_complete(), "the host has waited");
            assert_eq!(stream.clone_dtoh(&d).unwrap(), [value; 2]);
        }
        Ok(())
    })
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_cudarcs_kernel_runs_between_two_of_ours_with_no_wait() -> Result<()> {
    on_each_stream(|bridge, kernel, value| {
        let ours = bridge.gpu().stream()?;
        let [a, mut b, mut c, mut d] = [value, 0, 0, 0].map(|it| ours.upload(&[it; 2]).unwrap());
        slow_copy(ours.over(2), &a, &mut b, MICROS[0])?;
        bridge.lend((&b, &mut c), |(b, mut c)| {
            their_copy!(bridge.stream(), kernel, &b, &mut c, MICROS[1])
        })?;
        slow_copy(ours.over(2), &c, &mut d, MICROS[2])?;
        assert!(!ours.is_done()?, "the host has waited");
        assert_eq!(d.to_vec()?, [value; 2]);
        Ok(())
    })
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_work_on_a_third_stream_is_ordered_by_cudarcs_events() -> Result<()> {
    on_each_stream(|bridge, kernel, value| {
        let (stream, context) = (bridge.stream(), bridge.stream().context());
        if !context.is_event_tracking() {
            return Ok(());
        }
        let third = context.new_stream().unwrap();
        let [a, mut b, mut c, mut d] =
            [value, 0, 0, 0].map(|it| stream.clone_htod(&[it; 2]).unwrap());
        their_copy!(third, kernel, &a, &mut b, MICROS[0]);
        bridge.borrow((&b, &mut c), |gpu, (b, c)| slow_copy(gpu.over(2), b, c, MICROS[1]))?;
        their_copy!(third, kernel, &c, &mut d, MICROS[2]);
        assert_eq!(bridge.adopt(d)?.to_vec()?, [value; 2]);
        Ok(())
    })
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_slices_may_come_from_one_thread_and_go_to_another() -> Result<()> {
    fn elsewhere<T: Send>(work: impl FnOnce() -> T + Send) -> T {
        std::thread::scope(|scope| scope.spawn(work).join().unwrap())
    }
    on_each_stream(|bridge, kernel, value| {
        let stream = bridge.stream();
        let [a, mut b, mut c] = [value, 0, 0].map(|it| stream.clone_htod(&[it; 2]).unwrap());
        their_copy!(stream, kernel, &a, &mut b, MICROS[0]);
        elsewhere(|| {
            bridge.borrow((&b, &mut c), |gpu, (b, c)| slow_copy(gpu.over(2), b, c, MICROS[1]))
        })?;
        assert_eq!(elsewhere(|| stream.clone_dtoh(&c)).unwrap(), [value; 2]);

        // This thread goes on, so its end cannot be what orders the work.
        bridge.borrow((&a, &mut b), |gpu, (a, b)| {
            gpu.zero(b).and_then(|()| slow_copy(gpu.over(2), a, b, MICROS[0]))
        })?;
        assert_eq!(elsewhere(|| stream.clone_dtoh(&b)).unwrap(), [value; 2]);
        Ok(())
    })
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_the_algorithms_take_borrowed_slices() -> Result<()> {
    use cudarun::algorithms::{prefix_sum, sort};

    let (stream, bridge) = crate::default_bridge()?;
    let numbers = Vec::from_iter((0..50_001u32).map(|i| i * 7919 % 1000));
    let (mut x, mut sums) =
        (stream.clone_htod(&numbers).unwrap(), stream.alloc_zeros(50_000).unwrap());
    bridge.borrow((&mut x.slice_mut(1..), &mut sums), |gpu, (x, sums)| {
        sort(gpu, x).and_then(|()| prefix_sum(gpu, x, sums))
    })?;
    let mut sorted = numbers[1..].to_vec();
    sorted.sort();
    let expected = sorted.iter().scan(0, |sum, x| Some(std::mem::replace(sum, *sum + x)));
    assert!(stream.clone_dtoh(&sums).unwrap().into_iter().eq(expected));
    bridge.sync()
}
