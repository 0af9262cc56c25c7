//! What a profile asks of the driver.

use cudarun::Result;
use cudarun::prelude::*;
use cudarun::profile::{Kind, Profile, record};
use cudarun_tests::plain::square;

use crate::harness::*;
use crate::injection::{fail_after, live};

fn everything(gpu: &Gpu) -> Result<Profile> {
    record(|| {
        let (x, mut y) = (gpu.upload(&[1.0])?, gpu.zeros(1)?);
        square(gpu.over(1), &x, &mut y)?;
        gpu.with_raw([], |_, []| Ok(()))?;
        gpu.capture(|s| square(s.over(1), &x, &mut y))?.launch()?;
        y.to_vec().map(drop)
    })
}

#[test]
fn a_launch_lies_between_two_events_only_during_a_profile() {
    with_stand_in("", || {
        let gpu = Gpu::open(0)?;
        let (x, mut y) = (gpu.zeros(1)?, gpu.zeros(1)?);
        let mut launch = || {
            calls();
            square(gpu.over(1), &x, &mut y)?;
            Result::<_>::Ok(Vec::from_iter(
                calls().iter().map(|it| it.split(' ').next().unwrap().to_owned()),
            ))
        };
        record(|| {
            launch()?;
            assert_eq!(launch()?[2..], ["cuEventRecord", "cuLaunchKernel", "cuEventRecord"]);
            Ok(())
        })?;
        assert_eq!(launch()?, ["cuLaunchKernel"]);
        Ok(())
    });
}

#[test]
fn every_kind_of_work_is_timed() {
    with_stand_in("version=11040", || {
        let profile = everything(&Gpu::open(0)?)?;
        for (name, kind, count) in [
            ("square", Kind::Kernel, 2),
            ("with_raw", Kind::Library, 1),
            ("replay", Kind::Graph, 1),
            ("write", Kind::Memory, 1),
            ("read", Kind::Memory, 1),
        ] {
            let entry = profile.entry(name).unwrap();
            assert_eq!((entry.kind, entry.count, entry.timed), (kind, count, count), "{name}");
        }
        assert_eq!(calls_about(&["RecordWithFlags"]).len(), 2);
        Ok(())
    });
}

#[test]
fn a_failure_in_timing_loses_a_time_and_never_the_work() {
    with_stand_in("", || {
        let gpu = Gpu::open(0)?;
        everything(&gpu)?;
        let (mut before, mut untimed) = (live(&gpu)?, 0);
        for successes in 0.. {
            calls();
            fail_after(successes);
            let outcome = everything(&gpu);
            fail_after(-1);
            let Some(failed) = calls().into_iter().find(|call| call.ends_with("(failed)")) else {
                break;
            };
            match outcome {
                Ok(profile) => {
                    assert_eq!(profile.entry("square").unwrap().count, 2, "{failed}");
                    untimed += usize::from(profile.entries().iter().any(|it| it.timed < it.count));
                }
                Err(error) => assert!(
                    !["WithFlags ", "Elapsed"]
                        .iter()
                        .any(|it| failed.starts_with("cuEvent") && failed.contains(it)),
                    "{error}"
                ),
            }
            let after = live(&gpu)?;
            assert!(
                after == before || failed.contains("Destroy") || failed.contains("Free"),
                "{failed}: {after:?}"
            );
            before = after;
        }
        assert!(untimed > 20, "{untimed}");
        Ok(())
    });
}

#[test]
fn a_stream_that_never_catches_up_has_a_limited_number_of_events() {
    with_stand_in("", || {
        let gpu = Gpu::open(0)?;
        let mut x = gpu.zeros::<u8>(1)?;
        let profile = record(|| {
            (0..3000).try_for_each(|_| gpu.zero(&mut x))?;
            let events = live(&gpu)?[1];
            assert!(events <= 2 * 1024 + 8, "{events}");
            Ok(())
        })?;
        assert_eq!(profile.entry("zero").map(|it| [it.count, it.timed]), Some([3000; 2]));
        Ok(())
    });
}
