//! Profiles that a program takes of itself. A profile sees the whole process, so each test has one of its own.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use cudarun::prelude::*;
use cudarun::profile::{Kind, Profile, Profiler, record};
use cudarun::{ErrorKind, nvtx};
use cudarun_tests::assert_fails;
use cudarun_tests::isolate::isolated;
use serde_json::Value;

use crate::branches::steps::mix;
use crate::twins::{fill, plain, saxpy, slow_copy, square};

#[kernels]
mod other {
    #[kernel]
    pub fn square() {}
}

/// A trace's slices and instants, each with its thread's name as `track`. No two slices of a device's thread overlap.
pub fn read_trace(path: &Path) -> Vec<Value> {
    let json: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    std::fs::remove_file(path).unwrap();
    let (mut names, mut ends, mut events) = (HashMap::new(), HashMap::new(), Vec::new());
    for mut event in json["traceEvents"].as_array().unwrap().iter().cloned() {
        let thread = event["tid"].as_u64().unwrap();
        if event["ph"] == "M" {
            assert_eq!(names.insert(thread, event["args"]["name"].clone()), None);
            continue;
        }
        let [start, length] =
            ["ts", "dur"].map(|key| (event[key].as_f64().unwrap_or(0.0) * 1e3).round());
        let last_end = ends.insert(thread, start + length).unwrap_or(0.0);
        assert!(start >= last_end || event["cat"] == "nvtx", "{event}");
        event["track"] = names[&thread].clone();
        events.push(event);
    }
    events
}

fn trace_of(profile: &Profile) -> Vec<Value> {
    let path = std::env::temp_dir().join(format!("cudarun trace é {}.json", std::process::id()));
    profile.write_trace(&path).unwrap();
    read_trace(&path)
}

fn counts(profile: &Profile, name: &str) -> [u64; 2] {
    profile.entry(name).map_or([0; 2], |entry| [entry.count, entry.timed])
}

#[test]
fn each_kernel_is_counted_under_its_own_name() {
    isolated(
        |_| {},
        || {
            let gpu = Gpu::auto()?;
            let (mut x, mut y) = (gpu.zeros(64)?, gpu.zeros(64)?);
            square(gpu.over(64), &x, &mut y)?;
            let outer = Profiler::start();
            let profile = record(|| {
                fill(gpu.over(64), &mut x, 2.0f32)?;
                (0..3).try_for_each(|_| square(gpu.grid(2, 32), &x, &mut y))?;
                other::square(gpu.over(1))?;
                gpu.copy(&y, &mut x)?;
                square(gpu.grid(1, 5000), &x, &mut y).unwrap_err();
                x.to_vec().map(drop)
            })?;
            gpu.zero(&mut x)?;
            let names = ["fill<f32>", "plain::square", "other::square", "copy", "read", "zero"];
            assert_eq!(
                names.map(|name| counts(&profile, name)),
                [1, 3, 1, 1, 1, 0].map(|it| [it; 2])
            );
            let outer = outer.finish();
            assert_eq!(
                ["plain::square", "zero"].map(|name| counts(&outer, name)),
                [[3; 2], [1; 2]]
            );

            assert!(profile.entries().is_sorted_by_key(|entry| std::cmp::Reverse(entry.total)));
            let entry = profile.entry("plain::square").unwrap();
            assert!(
                entry.kind == Kind::Kernel
                    && entry.shortest <= entry.mean()
                    && entry.mean() <= entry.longest
            );
            assert_eq!(profile.to_string().lines().count(), 6, "{profile}");
            let trace = trace_of(&profile);
            let args = |name: &str| {
                trace.iter().find(|it| it["name"] == name).unwrap()["args"].to_string()
            };
            assert_eq!(args(&entry.name), r#"{"block":[32,1,1],"grid":[2,1,1]}"#);
            assert_eq!((args("copy").as_str(), trace.len()), (r#"{"bytes":256}"#, 7));
            let nowhere = profile.write_trace("no such folder/trace.json");
            assert_fails(nowhere, ErrorKind::InvalidArgument, &["no such folder", "name a file"]);
            Ok(())
        },
    );
}

#[test]
fn threads_streams_and_devices_each_keep_their_work() {
    isolated(
        |_| {},
        || {
            let (gpu, second) = (Gpu::auto()?, Gpu::emulated()?);
            let work = |stream: &Stream, launches| {
                let (x, mut y) = (stream.zeros(4)?, stream.zeros(4)?);
                // It is one kernel on every kind of device.
                (0..launches).try_for_each(|_| plain::square(stream.grid(1, 4), &x, &mut y))
            };
            let profile = record(|| {
                std::thread::scope(|scope| {
                    for stream in [&*gpu, &*gpu, &*gpu, &*second] {
                        scope.spawn(|| work(stream, 1200).unwrap());
                    }
                    (0..200).try_for_each(|_| work(&gpu.stream()?, 1))
                })
            })?;
            assert_eq!(counts(&profile, "square"), [5000; 2]);
            let mut tracks = HashMap::<_, u32>::new();
            for event in trace_of(&profile).iter().filter(|it| it["name"] == "square") {
                *tracks
                    .entry((event["pid"].to_string(), event["track"].to_string()))
                    .or_default() += 1;
            }
            let mut sizes = Vec::from_iter(tracks.values().copied());
            sizes.sort();
            assert_eq!(sizes, [&[1; 200][..], &[1200, 3600]].concat());
            let device = |size| &tracks.iter().find(|it| *it.1 == size).unwrap().0.0;
            assert!(device(1) == device(3600) && device(1) != device(1200));
            Ok(())
        },
    );
}

#[test]
fn a_graphs_steps_are_always_counted_and_timed_where_they_can_be() {
    isolated(
        |_| {},
        || {
            let gpu = Gpu::auto()?;
            let (x, mut y, mut z) = (gpu.zeros(4)?, gpu.zeros(4)?, gpu.zeros::<u32>(4)?);
            let mut work = |s: &Stream| mix(s.fitted(), &x, &mut y).and_then(|()| s.zero(&mut z));
            let mut graph = gpu.capture(&mut work)?;
            let profile = record(|| (0..3).try_for_each(|_| graph.launch()))?;
            assert_eq!(["replay", "mix"].map(|it| counts(&profile, it)), [[3, 3], [3, 0]]);
            assert!(profile.to_string().contains("Some work has no time"), "{profile}");

            let profile = record(|| {
                assert!(graph.update(&mut work)?);
                (0..3).try_for_each(|_| graph.launch().and_then(|()| gpu.sync()))
            })?;
            assert_eq!(["replay", "mix", "zero"].map(|it| counts(&profile, it)), [[3; 2]; 3]);
            let trace = trace_of(&profile);
            let times = |name: &str| {
                let own = trace.iter().filter(|it| it["name"] == name);
                Vec::from_iter(own.map(|it| ["ts", "dur"].map(|key| it[key].as_f64().unwrap())))
            };
            for (replay, step) in times("replay").iter().zip(times("mix")) {
                assert!(
                    replay[0] <= step[0] + 0.5 && step[0] + step[1] <= replay[0] + replay[1] + 0.5,
                    "{trace:?}"
                );
            }

            let [count, timed] =
                counts(&record(|| (0..50).try_for_each(|_| graph.launch()))?, "mix");
            assert!(count == 50 && (1..=50).contains(&timed));
            Ok(())
        },
    );
}

#[test]
fn names_stay_text_in_the_trace() {
    isolated(
        |_| {},
        || {
            let name = "a \"b\"\\ \n\u{1}\u{7f} é \u{1F980}\"},{";
            let _earlier = nvtx::range("earlier");
            let profile = record(|| {
                let _range = nvtx::range(name);
                nvtx::mark(&"é".repeat(1000));
                Ok(())
            })?;
            assert_eq!(profile.to_string(), "No work was queued.");
            let trace = trace_of(&profile);
            let seen = trace.iter().map(|it| ["ph", "name"].map(|key| it[key].as_str().unwrap()));
            assert_eq!(Vec::from_iter(seen), [["i", &"é".repeat(200)], ["X", name]]);
            Ok(())
        },
    );
}

#[test]
fn a_kernels_failure_is_left_for_its_stream() {
    isolated(
        |_| {},
        || {
            let gpu = Gpu::auto()?;
            let (x, mut y) = (gpu.filled(4, 13)?, gpu.zeros(4)?);
            assert_eq!(counts(&record(|| mix(gpu.fitted(), &x, &mut y))?, "mix"), [1, 1]);
            assert_fails(gpu.sync(), ErrorKind::KernelPanic, &["unlucky"]);

            // The emulator stops the stream at this race.
            let gpu = Gpu::emulated()?;
            let (x, mut y) = (gpu.filled(4, 1.0)?, gpu.zeros(4)?);
            let profile = record(|| saxpy(gpu.grid((1, 2), 4), 1.0, &x, &mut y))?;
            assert_eq!(counts(&profile, "saxpy"), [1, 0]);
            assert_fails(gpu.sync(), ErrorKind::Sanitizer, &["race"]);
            Ok(())
        },
    );
}

/// The emulator runs nothing until the host waits, and that pause is no part of the kernel.
#[test]
fn the_emulators_times_leave_out_the_hosts() {
    isolated(
        |_| {},
        || {
            let (gpu, pause) = (Gpu::emulated()?, Duration::from_millis(5));
            let mut x = gpu.zeros::<u8>(1)?;
            let profile = record(|| {
                gpu.zero(&mut x)?;
                std::thread::sleep(pause);
                nvtx::mark("awake");
                Ok(())
            })?;
            let trace = trace_of(&profile);
            let [awake, zero] = [0, 1].map(|index| trace[index]["ts"].as_f64().unwrap());
            assert!(trace[1]["name"] == "zero" && zero >= awake, "{trace:?}");
            Ok(())
        },
    );
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_times_agree_with_events() {
    isolated(
        |_| {},
        || {
            let gpu = Gpu::open(0)?;
            let (x, mut y) = (gpu.zeros(32)?, gpu.zeros(32)?);
            let mut work =
                |s: &Stream| (0..10).try_for_each(|_| slow_copy(s.grid(1, 32), &x, &mut y, 2000));
            work(&gpu)?;
            let mut expected = Duration::ZERO;
            let direct = record(|| gpu.time(&mut work).map(|time| expected = time))?;
            let replayed = record(|| gpu.capture(&mut work)?.launch())?;
            for (profile, name) in
                [(&direct, "slow_copy"), (&replayed, "slow_copy"), (&replayed, "replay")]
            {
                let ratio = profile.entry(name).unwrap().total.div_duration_f64(expected);
                println!("{name}: {ratio:.4} of {expected:?}");
                assert!((0.9..1.1).contains(&ratio), "{profile}");
            }
            Ok(())
        },
    );
}
