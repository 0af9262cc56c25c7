//! Where a kernel's panic turns up.

use cudarc::driver::{CudaSlice, CudaStream};
use cudarun::ErrorKind::KernelPanic;
use cudarun::{Result, Stream};
use cudarun_cudarc::Bridge;
use cudarun_tests::assert_fails;
use cudarun_tests::reporting::increment;

use crate::harness::{calls, panic_in_last_launch};
use crate::{default_bridge, order, output_with_stand_in, with_stand_in};

/// Launches a kernel that can panic, on `on`.
fn launch(bridge: &Bridge, on: &Stream) -> Result<CudaSlice<u32>> {
    let zeros = || CudaStream::alloc_zeros::<u32>(bridge.stream(), 2).unwrap();
    let (x, mut y) = (zeros(), zeros());
    bridge.borrow((&x, &mut y), |_, (x, y)| increment(on.over(2), x, y)).map(|()| y)
}

#[test]
fn the_next_call_or_a_sync_returns_it_once() {
    with_stand_in(|| {
        let (_, bridge) = default_bridge()?;
        let x = bridge.gpu().zeros::<u8>(1)?;
        for is_on_another_stream in [false, true] {
            let launch = || match is_on_another_stream {
                true => launch(&bridge, &bridge.gpu().stream()?),
                false => launch(&bridge, bridge.gpu()),
            };
            let y = launch()?;
            panic_in_last_launch();
            calls();
            assert_fails(
                bridge.borrow(&y, |_, _| Ok(())),
                KernelPanic,
                &["earlier call", "`increment`"],
            );
            assert_eq!(order(), [""; 0]);

            launch()?;
            panic_in_last_launch();
            assert_fails(bridge.lend(&x, |_| ()), KernelPanic, &["`increment`"]);

            launch()?;
            panic_in_last_launch();
            assert_fails(bridge.sync(), KernelPanic, &["`increment`"]);
            launch()?;
            bridge.sync()?;
        }
        Ok(())
    });
}

#[test]
fn one_that_the_closure_returns_does_not_come_again() {
    with_stand_in(|| {
        let (stream, bridge) = default_bridge()?;
        let (x, mut y) = (bridge.gpu().zeros(2)?, stream.alloc_zeros(2).unwrap());
        let read = bridge.borrow(&mut y, |gpu, y| {
            increment(gpu.over(2), &x, y)?;
            panic_in_last_launch();
            y.to_vec()
        });
        assert_fails(read, KernelPanic, &["`increment`"]);
        bridge.sync()
    });
}

#[test]
fn it_follows_a_buffer_that_is_lent() {
    with_stand_in(|| {
        let (stream, bridge) = default_bridge()?;
        let other = bridge.gpu().stream()?;
        let (x, mut y) = (other.zeros(2)?, other.zeros(2)?);
        increment(other.over(2), &x, &mut y)?;
        bridge.lend(&y, |y| stream.clone_dtod(&y))?.unwrap();
        panic_in_last_launch();
        assert_fails(bridge.sync(), KernelPanic, &["`increment`"]);
        Ok(())
    });
}

#[test]
fn a_bridge_that_is_dropped_first_prints_it() {
    let told = output_with_stand_in(|| {
        let (_, bridge) = default_bridge()?;
        launch(&bridge, bridge.gpu())?;
        panic_in_last_launch();
        Ok(())
    });
    if let Some(told) = told {
        assert_eq!(
            told.matches("no call has returned this error: kernel `increment`").count(),
            1,
            "{told}"
        );
    }
}
