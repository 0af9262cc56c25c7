//! Graphs of 100 small kernels, replayed by cudarun and by the bare driver: a chain, which cudarc also launches one by
//! one, then shapes with branches, and then the chain under a profile. It needs a GPU.

use std::ffi::CString;
use std::ptr::null_mut;

use cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg, result, sys};
use cudarun::Graph;
use cudarun::prelude::*;
use cudarun::profile::{Entry, Profiler};
use cudarun_examples::{Outcome, median, median_ratio, take_turns};

#[kernels(ptx = "kernels/vector.ptx")]
unsafe extern "C" {
    safe fn saxpy(#[len(x, y)] n: u32, a: f32, x: &[f32], y: &mut [f32]);
}

const PTX: &str = include_str!("../kernels/vector.ptx");
const BLOCK: u32 = 256;
const STEPS: usize = 100;
const REPLAYS: usize = 20;
const ROUNDS: usize = 51;

/// The buffers that each step's saxpy reads and writes.
type Plan = Vec<[usize; 2]>;

/// One saxpy after another on each of `width` buffers.
fn chains(width: usize) -> Plan {
    (0..STEPS).map(|step| [0, 1 + step % width]).collect()
}

/// One saxpy, then two side by side, and so on.
fn diamonds() -> Plan {
    [[1, 0], [0, 1], [0, 2]].into_iter().cycle().take(STEPS).collect()
}

/// A chain, every step of which reads what a short branch of its own has made.
fn comb() -> Plan {
    (0..STEPS / 2).flat_map(|tooth| [[0, 2 + tooth], [2 + tooth, 1]]).collect()
}

fn buffer_count(plan: &Plan) -> usize {
    plan.iter().flatten().max().map_or(0, |last| last + 1)
}

/// A graph of the driver's, and the stream for it.
struct Bare(sys::CUgraphExec, sys::CUstream);

impl Bare {
    /// As it is done by hand: a stream for each buffer that is written, and an event wherever two conflict.
    fn new(plan: &Plan, len: u32) -> Outcome<Self> {
        let new_stream = || result::stream::create(result::stream::StreamKind::NonBlocking);
        let (count, origin, mut exec) = (buffer_count(plan), new_stream()?, null_mut());
        let mut streams = vec![None; count];
        // Each buffer's last write, and the reads since.
        let (mut writes, mut reads) = (vec![None; count], vec![Vec::new(); count]);
        // SAFETY: each call follows `cuda.h`, the arguments are the kernel's, and nothing is ever freed.
        unsafe {
            let module = result::module::load_data(CString::new(PTX)?.as_ptr().cast())?;
            let function = result::module::get_function(module, c"saxpy".into())?;
            let bytes = len as usize * 4;
            let zeros = |_| {
                result::malloc_sync(bytes)
                    .and_then(|it| result::memset_d8_async(it, 0, bytes, origin).map(|()| it))
            };
            let buffers = (0..count).map(zeros).collect::<Result<Vec<_>, _>>()?;
            let mark = |stream| {
                let event = result::event::create(sys::CUevent_flags::CU_EVENT_DISABLE_TIMING)?;
                result::event::record(event, stream).map(|()| (stream, event))
            };
            let wait = |stream, (other, event)| match stream == other {
                true => Ok(()),
                false => result::stream::wait_event(
                    stream,
                    event,
                    sys::CUevent_wait_flags::CU_EVENT_WAIT_DEFAULT,
                ),
            };
            result::stream::begin_capture(
                origin,
                sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED,
            )?;
            let start = mark(origin)?;
            for &[from, to] in plan {
                let stream = match streams[to] {
                    Some(stream) => stream,
                    None => *streams[to]
                        .insert(new_stream().and_then(|it| wait(it, start).map(|()| it))?),
                };
                writes[from]
                    .into_iter()
                    .chain(reads[to].drain(..))
                    .try_for_each(|it| wait(stream, it))?;
                let (mut n, mut a, mut x, mut y) = (len, 0.5f32, buffers[from], buffers[to]);
                let mut values = [
                    (&raw mut n).cast(),
                    (&raw mut a).cast(),
                    (&raw mut x).cast(),
                    (&raw mut y).cast(),
                ];
                result::launch_kernel(
                    function,
                    (len / BLOCK, 1, 1),
                    (BLOCK, 1, 1),
                    0,
                    stream,
                    &mut values,
                )?;
                reads[from].push(*writes[to].insert(mark(stream)?));
            }
            writes.into_iter().flatten().try_for_each(|last| wait(origin, last))?;
            sys::cuGraphInstantiateWithFlags(&mut exec, result::stream::end_capture(origin)?, 0)
                .result()?;
        }
        Ok(Self(exec, origin))
    }

    fn round(&self) -> Outcome {
        // SAFETY: both handles are live.
        unsafe {
            (0..REPLAYS).try_for_each(|_| sys::cuGraphLaunch(self.0, self.1).result())?;
            Ok(result::stream::synchronize(self.1)?)
        }
    }
}

fn queue(s: &Stream, plan: &Plan, buffers: &mut [Buffer<f32>]) -> cudarun::Result<()> {
    plan.iter().try_for_each(|&pair| {
        let [x, y] = buffers.get_disjoint_mut(pair).expect("two buffers");
        saxpy(s.grid(x.len() / BLOCK as usize, BLOCK), 0.5, x, y)
    })
}

fn round(gpu: &Gpu, graph: &Graph) -> Outcome {
    Ok((0..REPLAYS).try_for_each(|_| graph.launch()).and_then(|()| gpu.sync())?)
}

fn nanos_a_kernel(times: &[f64]) -> f64 {
    median(times) * 1e9 / (REPLAYS * STEPS) as f64
}

fn chain(gpu: &Gpu) -> Outcome {
    let (plan, len) = (chains(1), BLOCK as usize);
    let mut buffers = [gpu.filled(len, 2.0)?, gpu.zeros(len)?];
    let mut chain = |s: &Stream| queue(s, &plan, &mut buffers);
    let (mut graph, bare) = (gpu.capture(&mut chain)?, Bare::new(&plan, BLOCK)?);

    let context = CudaContext::new(0)?;
    let (function, stream) =
        (context.load_module(PTX.into())?.load_function("saxpy")?, context.new_stream()?);
    let (u, mut v) = (stream.alloc_zeros::<f32>(len)?, stream.alloc_zeros::<f32>(len)?);
    let config =
        LaunchConfig { grid_dim: (1, 1, 1), block_dim: (BLOCK, 1, 1), shared_mem_bytes: 0 };
    let mut launches = || -> Outcome {
        for _ in 0..REPLAYS * STEPS {
            let mut launch = stream.launch_builder(&function);
            // SAFETY: the arguments are the kernel's, and the buffers have `BLOCK` elements.
            unsafe { launch.arg(&BLOCK).arg(&0.5f32).arg(&u).arg(&mut v).launch(config) }?;
        }
        Ok(stream.synchronize()?)
    };

    let times =
        take_turns(ROUNDS, [&mut || bare.round(), &mut || round(gpu, &graph), &mut launches])?;
    for (name, own) in ["bare graph", "cudarun graph", "cudarc launches"].iter().zip(&times) {
        println!(
            "{name:<16} {:>6.0} ns a kernel {:>7.3}x",
            nanos_a_kernel(own),
            median_ratio(own, &times[0])
        );
    }
    let [built] = take_turns(ROUNDS, [&mut || Ok(gpu.capture(&mut chain).map(drop)?)])?;
    let [updated] = take_turns(ROUNDS, [&mut || Ok(graph.update(&mut chain).map(drop)?)])?;
    println!("capture {:.0} µs, update {:.0} µs", median(&built) * 1e6, median(&updated) * 1e6);
    assert_eq!(buffers[1].to_vec()?[0], ((ROUNDS + 1) * REPLAYS * STEPS) as f32);
    Ok(())
}

fn branches(gpu: &Gpu, name: &str, plan: &Plan, len: u32) -> Outcome {
    let ones = || {
        (0..buffer_count(plan))
            .map(|_| gpu.filled(len as usize, 1.0))
            .collect::<Result<Vec<_>, _>>()
    };
    let (mut ours, mut serial) = (ones()?, ones()?);
    let graph = gpu.capture(|s| queue(s, plan, &mut ours))?;
    let (in_order, bare) =
        (gpu.capture_in_order(|s| queue(s, plan, &mut serial))?, Bare::new(plan, len)?);
    graph.launch().and_then(|()| in_order.launch())?;
    for (ours, serial) in ours.iter().zip(&serial) {
        assert!(ours.to_vec()? == serial.to_vec()?);
    }
    let [own, serial, bare] = take_turns(
        ROUNDS / 3,
        [&mut || round(gpu, &graph), &mut || round(gpu, &in_order), &mut || bare.round()],
    )?;
    let [over_serial, over_bare] = [&serial, &bare].map(|other| median_ratio(&own, other));
    let nanos = nanos_a_kernel(&own);
    println!(
        "{name:<9} {len:>8} elements {nanos:>6.0} ns a kernel {over_serial:>6.3}x in order {over_bare:>6.3}x bare"
    );
    Ok(())
}

/// What the chain takes with and without a profile, and what the profile says that one of its kernels takes.
fn profiles(gpu: &Gpu) -> Outcome {
    let (plan, mut buffers) = (chains(1), [gpu.zeros(BLOCK as usize)?, gpu.zeros(BLOCK as usize)?]);
    for (is_graph, is_on) in [(false, false), (false, true), (true, false), (true, true)] {
        let profiler = is_on.then(Profiler::start);
        let graph = gpu.capture(|s| queue(s, &plan, &mut buffers))?;
        let [times] = take_turns(
            ROUNDS / 3,
            [&mut || match is_graph {
                true => round(gpu, &graph),
                false => Ok((0..REPLAYS)
                    .try_for_each(|_| queue(gpu, &plan, &mut buffers))
                    .and_then(|()| gpu.sync())?),
            }],
        )?;
        let said = profiler.and_then(|it| it.finish().entry("saxpy").map(Entry::mean));
        let said = said.map_or("no profile".into(), |mean| format!("a profile that says {mean:?}"));
        println!(
            "{:<8} {:>6.0} ns a kernel with {said}",
            if is_graph { "graph" } else { "launches" },
            nanos_a_kernel(&times)
        );
    }
    Ok(())
}

fn main() -> Outcome {
    let gpu = Gpu::open(0)?;
    println!(
        "{}, CUDA {:?}; medians of {ROUNDS} rounds, and of {} with branches",
        gpu.name(),
        gpu.driver_version(),
        ROUNDS / 3
    );
    chain(&gpu)?;
    for (name, plan) in [("4 chains", chains(4)), ("diamonds", diamonds()), ("comb", comb())] {
        [BLOCK, 1 << 20].into_iter().try_for_each(|len| branches(&gpu, name, &plan, len))?;
    }
    profiles(&gpu)
}
