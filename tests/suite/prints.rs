//! What kernels print, as a child process's output shows it.

use cudarun::Result;
use cudarun::prelude::*;
use cudarun_ptx::panic_print::ring;
use cudarun_tests::executor::block_on;
use cudarun_tests::isolate::output_of;

use crate::twins::say;

fn say_one(stream: &Stream, number: u32) -> Result<Buffer<u32>> {
    let mut echo = stream.zeros(1)?;
    say(stream.over(1), &stream.filled(1, number)?, &mut echo)?;
    Ok(echo)
}

#[test]
fn each_kind_of_wait_prints_what_came_before_it() {
    let Some(text) = output_of(|| {
        let gpu = Gpu::auto()?;
        let other = gpu.stream()?;
        println!();
        say_one(&gpu, 1).and_then(|_| say_one(&gpu, 2))?;
        gpu.sync()?;
        println!("synced");
        other.duplicate(&say_one(&gpu, 3)?)?.to_vec()?;
        println!("read");
        say_one(&gpu, 4)?;
        block_on(gpu.done())?;
        println!("awaited");
        let graph = gpu.capture(|s| say_one(s, 5).map(drop))?;
        graph.launch().and_then(|()| graph.launch())?;
        gpu.event()?.sync()?;
        println!("replayed");
        gpu.sync()
    }) else {
        return;
    };
    let expected = "\nsaid 1 at 0\nsaid 2 at 0\nsynced\nsaid 3 at 0\nread\nsaid 4 at 0\nawaited\n\
                    said 5 at 0\nsaid 5 at 0\nreplayed\n";
    assert!(text.contains(expected) && text.matches("said").count() == 6, "{text}");
}

#[test]
fn a_full_log_says_so_and_then_has_room_again() {
    const ROOM: usize = ring::RECORDS as usize;
    let Some(text) = output_of(|| {
        let gpu = Gpu::auto()?;
        println!();
        for (number, len) in [(1, 100), (2, ROOM + 500), (3, ROOM), (4, ROOM + 1)] {
            let mut echo = gpu.zeros(len)?;
            say(gpu.over(len), &gpu.filled(len, number)?, &mut echo)?;
            assert_eq!(echo.to_vec()?, vec![number; len]);
        }
        Ok(())
    }) else {
        return;
    };
    let distinct = |number| {
        let start = format!("said {number} at ");
        let lines: std::collections::BTreeSet<_> =
            text.lines().filter(|it| it.starts_with(&start)).collect();
        lines.len()
    };
    assert_eq!([1, 2, 3, 4].map(distinct), [100, ROOM, ROOM, ROOM]);
    assert_eq!(text.matches("said").count(), 100 + 3 * ROOM);
    assert_eq!(text.matches("prints were dropped").count(), 2);
}

#[test]
fn a_width_or_precision_that_core_would_panic_on_spoils_only_its_own_message() {
    #[kernel(block = 1)]
    fn show(w: usize, p: usize) {
        println!("a {:w$}.", 7);
        println!("b {:.*e}.", p, 0.5);
        assert!(w < 9, "c {0:1$}", 7, w);
    }
    let Some(text) = output_of(|| {
        let gpu = Gpu::auto()?;
        show(gpu.over(1), usize::MAX, 65535)?;
        println!("{}", gpu.sync().unwrap_err());
        show(gpu.over(1), 3, 2).and_then(|()| gpu.sync())
    }) else {
        return;
    };
    let too_much =
        |count: usize| format!("[a width or precision is {count}, and the most is 65534]");
    let (width, precision) = (too_much(usize::MAX), too_much(65535));
    assert!(text.contains(&format!("{width} a {{:w$}}.\n{precision} b {{:.*e}}.\n")), "{text}");
    assert!(text.contains(&format!("{width} c {{0:1$}}\na   7.\nb 5.00e-1.\n")), "{text}");
}

#[test]
fn a_dropped_streams_prints_reach_a_reader_of_its_results() {
    let Some(text) = output_of(|| {
        let gpu = Gpu::auto()?;
        gpu.duplicate(&say_one(&gpu.stream()?, 6)?)?.to_vec().map(drop)
    }) else {
        return;
    };
    assert_eq!(text.matches("said 6 at 0").count(), 1, "{text}");
}
