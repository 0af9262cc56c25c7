//! Which of a graph's steps wait for which.

use cudarun::prelude::*;
use cudarun::{ErrorKind, Graph, Result};
use cudarun_tests::assert_fails;

use crate::twins::{next_ticket, poke, saxpy, square};

#[kernels]
pub mod steps {
    use cudarun::prelude::*;

    /// It panics if `from` has a 13.
    #[kernel]
    pub fn mix(from: &[u32], to: &mut [u32]) {
        for (i, out) in grid::each(to) {
            assert!(from[i] != 13, "unlucky");
            *out = out.wrapping_mul(31).wrapping_add(from[i]) | 16;
        }
    }

    #[kernel]
    pub fn clear(to: ShapedMut<u32, 2>) {
        for (_, out) in grid::each(to) {
            *out = 0;
        }
    }

    #[kernel(block = 1)]
    pub fn say(word: u32) {
        println!("word {word}");
    }

    #[kernel(block = 32)]
    pub fn meet(out: &mut [u32]) {
        grid::sync();
        out[thread::index()] = 1;
    }

    /// Adds 1 to the word at `address`.
    #[kernel(block = 1)]
    pub fn reach(address: &[u64]) {
        // SAFETY: the tests pass the address of a live buffer.
        unsafe { *(address[0] as *mut u32) += 1 };
    }
}

use steps::*;

#[kernels(ptx = "kernels/statics.ptx")]
unsafe extern "C" {
    #[requires(!out.is_empty())]
    safe fn take_ticket(out: &mut [u32]);
}

#[kernels(ptx = "kernels/plain.ptx")]
unsafe extern "C" {
    /// This is a lie, as it writes `y`.
    #[link_name = "square"]
    safe fn square_unseen(#[len(x, y)] n: u32, x: &[f32], #[read_only] y: &[f32]);
}

/// Each step, after one that it waits for.
pub fn edges(graph: &Graph) -> Vec<(usize, usize)> {
    let edge = |line: &str| {
        let (from, to) = line.trim().strip_suffix(" [style=bold];")?.split_once(" -> ")?;
        Some((from[4..].parse().ok()?, to[4..].parse().ok()?))
    };
    graph.to_dot().lines().filter_map(edge).collect()
}

fn buffers<T: DeviceCopy, const N: usize>(gpu: &Gpu, len: usize) -> [Buffer<T>; N] {
    std::array::from_fn(|_| gpu.zeros(len).unwrap())
}

#[test]
fn readers_run_side_by_side_and_the_next_writer_waits_for_all() -> Result<()> {
    let gpu = Gpu::auto()?;
    let [mut x, mut a, mut b] = buffers(&gpu, 4);
    let mut work = |s: &Stream| {
        s.fill(&mut x, 3.0)?;
        square(s.over(4), &x, &mut a)?;
        s.copy(&x, &mut b)?;
        s.zero(&mut x)?;
        saxpy(s.over(4), 2.0, &a, &mut b)
    };
    let (graph, serial) = (gpu.capture(&mut work)?, gpu.capture_in_order(&mut work)?);
    assert_eq!(edges(&graph), [(0, 1), (0, 2), (1, 3), (2, 3), (1, 4), (2, 4)]);
    assert_eq!(edges(&serial), [(0, 1), (1, 2), (2, 3), (3, 4)]);
    for graph in [&graph, &graph, &graph, &serial] {
        graph.launch()?;
        assert_eq!([x.to_vec()?, b.to_vec()?], [[0.0; 4], [21.0; 4]]);
    }
    Ok(())
}

#[test]
fn views_conflict_only_where_they_may_overlap() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (mut x, mut pinned) = (gpu.zeros::<u32>(16)?, gpu.pinned(2)?);
    let graph = gpu.capture(|s| {
        s.fill(&mut x.slice_mut(..8), 1)?;
        s.fill(&mut x.slice_mut(8..), 2)?;
        s.copy(&x.slice(7..9), &mut pinned)?;
        // Elements 9, 10, 13 and 14.
        clear(s.fitted(), x.shaped_mut([4, 4]).slice([2..4, 1..3]))?;
        s.fill(&mut x.slice_mut(14..15), 3)?;
        s.fill(&mut x.slice_mut(15..), 4)
    })?;
    assert_eq!(edges(&graph), [(0, 2), (1, 2), (1, 3), (3, 4), (1, 5)]);
    graph.launch()?;
    assert_eq!(x.to_vec()?[7..], [1, 2, 0, 0, 2, 2, 0, 3, 4]);
    assert_eq!(pinned.host()?[..], [1, 2]);
    Ok(())
}

#[test]
fn scratch_memory_that_is_reused_waits_for_its_last_user() -> Result<()> {
    let gpu = Gpu::auto()?;
    let [mut a, mut b] = buffers(&gpu, 4);
    let graph = gpu.capture(|s| {
        square(s.over(4), &s.filled(4, 2.0)?, &mut a)?;
        square(s.over(4), &s.filled(4, 3.0)?, &mut b)
    })?;
    assert_eq!(edges(&graph), [(0, 1), (1, 2), (2, 3)]);
    graph.launch()?;
    assert_eq!([a.to_vec()?, b.to_vec()?], [[4.0; 4], [9.0; 4]]);
    Ok(())
}

fn assert_runs_alone(gpu: &Gpu, step: impl FnOnce(&Stream) -> Result<()>) -> Result<()> {
    let [mut a, mut b] = buffers::<u32, 2>(gpu, 32);
    let graph = gpu.capture(|s| {
        s.zero(&mut a).and_then(|()| s.zero(&mut b))?;
        step(s)?;
        s.zero(&mut a).and_then(|()| s.zero(&mut b))
    })?;
    assert_eq!(edges(&graph), [(0, 2), (1, 2), (2, 3), (2, 4)]);
    graph.launch().and_then(|()| gpu.sync())
}

#[test]
fn a_step_with_effects_that_cannot_be_seen_runs_alone() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (mut own, mut spare) = (gpu.zeros(32)?, gpu.zeros(1)?);
    let address = gpu.upload(&[own.as_ptr().address()])?;
    assert_runs_alone(&gpu, |s| say(s.over(1), 1))?;
    assert_runs_alone(&gpu, |s| meet(s.grid(1, 32), &mut own))?;
    assert_runs_alone(&gpu, |s| reach(s.over(1), &address))?;
    assert_runs_alone(&gpu, |s| mix(s.grid(1, 32).cooperative(), &own.slice(..1), &mut spare))
}

#[test]
fn a_foreign_step_with_a_variable_or_a_pointer_runs_alone() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (own, mut spare) = (gpu.zeros(32)?, gpu.zeros(1)?);
    assert_runs_alone(&gpu, |s| next_ticket(s.grid(1, 1), &mut spare))?;
    assert_runs_alone(&gpu, |s| take_ticket(s.grid(1, 1), &mut spare))?;
    // SAFETY: it points into `own`.
    assert_runs_alone(&gpu, |s| unsafe { poke(s.grid(1, 1), own.as_ptr()) })
}

#[test]
fn a_buffer_behind_a_loaded_pointer_keeps_its_order() -> Result<()> {
    let gpu = Gpu::auto()?;
    let [mut hidden, mut seen] = buffers::<u32, 2>(&gpu, 1);
    let address = gpu.upload(&[hidden.as_ptr().address()])?;
    let graph = gpu.capture(|s| {
        s.fill(&mut hidden, 5)?;
        reach(s.over(1), &address)?;
        s.copy(&hidden, &mut seen)
    })?;
    for _ in 0..4 {
        graph.launch()?;
        assert_eq!(seen.to_vec()?, [6]);
    }
    Ok(())
}

#[test]
fn the_emulator_shows_a_missing_edge() -> Result<()> {
    let gpu = Gpu::emulated()?;
    let (x, mut y, mut z) = (gpu.upload(&[3.0])?, gpu.zeros(1)?, gpu.zeros(1)?);
    let graph =
        gpu.capture(|s| square_unseen(s.over(1), &x, &y).and_then(|()| s.copy(&y, &mut z)))?;
    let replay =
        |_| gpu.zero(&mut y).and_then(|()| graph.launch()).and_then(|()| Ok(z.to_vec()?[0]));
    let results = (0..16).map(replay).collect::<Result<Vec<_>>>()?;
    assert!(results[0] == 0.0 && results.contains(&9.0), "{results:?}");
    Ok(())
}

#[test]
fn an_update_that_needs_a_new_edge_gets_it_and_keeps_it() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (x, [mut a, mut b]) = (gpu.upload(&[2.0])?, buffers(&gpu, 1));
    let work = |s: &Stream, is_chain: bool, [a, b]: [&mut Buffer<f32>; 2]| {
        square(s.over(1), &x, a)?;
        square(s.over(1), if is_chain { a } else { &x }, b)
    };
    let mut graph = gpu.capture(|s| work(s, false, [&mut a, &mut b]))?;
    for (is_chain, edge_count, result) in [(false, 0, 4.0), (true, 1, 16.0), (false, 1, 4.0)] {
        assert!(graph.update(|s| work(s, is_chain, [&mut a, &mut b]))?);
        gpu.zero(&mut a).and_then(|()| graph.launch())?;
        assert_eq!((edges(&graph).len(), b.to_vec()?), (edge_count, vec![result]));
    }
    Ok(())
}

/// If two such launches shared a gate, each would let the other's threads in again, until the board was full.
#[test]
fn branches_that_all_panic_at_once_reach_only_their_own_results() -> Result<()> {
    let gpu = Gpu::auto()?;
    let len = if gpu.is_emulated() { 32 } else { 1 << 20 };
    let (mut inputs, mut outputs) = (buffers::<u32, 40>(&gpu, len), buffers::<u32, 40>(&gpu, len));
    let graph = gpu.capture(|s| {
        inputs.iter().zip(&mut outputs).try_for_each(|(x, y)| mix(s.fitted(), x, y))
    })?;
    assert_eq!(edges(&graph), Vec::from_iter((0..8).map(|first| (first, first + 32))));
    for round in 0..3 {
        let is_unlucky = |index: usize| index % 3 != round;
        for (index, (x, y)) in inputs.iter_mut().zip(&mut outputs).enumerate() {
            gpu.fill(x, if is_unlucky(index) { 13 } else { 1 }).and_then(|()| gpu.zero(y))?;
        }
        graph.launch()?;
        assert_fails(gpu.sync(), ErrorKind::KernelPanic, &["unlucky"]);
        for (index, y) in outputs.iter().enumerate() {
            match is_unlucky(index) {
                true => assert_fails(y.slice(..1).to_vec(), ErrorKind::KernelPanic, &["unlucky"]),
                false => assert_eq!(y.slice(..1).to_vec()?, [17]),
            }
        }
    }
    Ok(())
}

#[test]
fn several_threads_may_record_at_once() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (one, mut sums) = (gpu.upload(&[1.0])?, buffers::<f32, 4>(&gpu, 1));
    let graph = gpu.capture(|s| {
        std::thread::scope(|scope| {
            for sum in &mut sums {
                scope.spawn(|| (0..20).for_each(|_| saxpy(s.over(1), 1.0, &one, sum).unwrap()));
            }
        });
        Ok(())
    })?;
    assert_eq!(edges(&graph).len(), 4 * 19);
    graph.launch()?;
    sums.iter().try_for_each(|sum| sum.to_vec().map(|sum| assert_eq!(sum, [20.0])))
}
