//! Each family is one computation in many spellings. All must give the same result, and cost about the same.

#![allow(
    clippy::needless_range_loop,
    clippy::explicit_counter_loop,
    clippy::manual_memcpy,
    reason = "it is one of the spellings"
)]

mod arrays;
mod choices;
mod loops;
mod nests;
mod outputs;

use cudarun::{Buffer, Gpu, Kernel, Launch, Result};
use cudarun_tests::cost::{Cost, Profiler};
use cudarun_tests::random::Random;

const THREADS: usize = 64;
/// The length of a row.
const N: usize = 256;

type Launcher = fn(Launch<'_>, &Buffer<u32>, &mut Buffer<u32>) -> Result<()>;

macro_rules! families {
    ($($file:ident::$family:ident: $($name:ident)*;)*) => {
        const FAMILIES: &[&[(&str, Launcher)]] = &[$(&[$((
            concat!(stringify!($family), "::", stringify!($name)),
            |launch, x, y| $file::$family::$name(launch, x, y, N),
        )),*]),*];
    };
}

families! {
    arrays::weighted: indices counter borrowed by_value by_value_backwards helper own_iterator
        flattened flat_mapped chained chunked shrinking filtered peeked copied_in in_options;
    arrays::greatest: values references helper keyed in_an_option;
    arrays::rows: assigned swapped folded;
    loops::row: indices unsigned signed inclusive backwards cursor tested_last sliced reversed
        skipped chunked windowed in_chunks_of_one shrinking in_a_struct in_an_option by_get
        into_the_output;
    loops::column: indices stepped stepped_unsigned stepped_signed stepped_backwards cursor elements
        skipped taken taken_range taken_pairs taken_apart mapped_first rows ragged_rows;
    loops::search: position broken_off condition helper counted;
    nests::parts: nested flat_mapped flattened chained folded;
    nests::prefix: exclusive from_one short signed unsigned backwards;
    nests::windows: indices zipped offsets rows;
    outputs::elementwise: indices zipped own_chunk numbered;
    outputs::grid_stride: cursor numbered zipped stepped_apart;
    outputs::running: indices scanned;
    outputs::moves: indices methods from_both_ends;
    choices::argmax: variables folded partly_ordered;
    choices::argmax: asserted unwrapped;
    choices::argmax: by_bits totally_ordered;
    choices::runs: numbers machine;
    choices::median: exchanges sorted swapped;
}

fn buffers(gpu: &Gpu) -> Result<(Buffer<u32>, Buffer<u32>)> {
    let mut random = Random(7);
    let x: Vec<_> = (0..(THREADS + 1) * N).map(|_| random.below(1000) as u32).collect();
    Ok((gpu.upload(&x)?, gpu.zeros(THREADS * N)?))
}

#[test]
fn spellings_give_the_same_without_falling_back() -> Result<()> {
    let gpu = Gpu::auto()?;
    for family in FAMILIES {
        let mut first = None;
        for (name, launch) in *family {
            let (x, mut y) = buffers(&gpu)?;
            launch(gpu.over(THREADS), &x, &mut y)?;
            let found = y.to_vec()?;
            assert_eq!(*first.get_or_insert(found.clone()), found, "{name}");
            assert_eq!(Kernel::named(name)?.general_launches(), 0, "{name}");
        }
        assert!(first.is_some_and(|first| first.iter().any(|&it| it != first[0])));
    }
    Ok(())
}

#[test]
#[ignore = "needs the CUDA toolkit"]
fn toolkit_spellings_cost_the_same() -> Result<()> {
    let (profiler, mut faults) = (Profiler::new()?, Vec::new());
    let (x, mut y) = buffers(&profiler.gpu)?;
    for family in FAMILIES {
        let mut profiles = Vec::new();
        for (_, launch) in *family {
            profiles.push(profiler.profile(|gpu| launch(gpu.over(THREADS), &x, &mut y))?);
        }
        let costs = Cost::of(&profiles);
        let plain = costs[0].instructions();
        for ((name, _), cost) in family.iter().zip(&costs) {
            let (instructions, local) = (cost.instructions(), cost.sass.local_bytes);
            println!("{name:<32} {instructions:>8.0} {:>6.2}", instructions / plain);
            if instructions > 1.2 * plain + 12.0 || local > 0 {
                faults.push(format!("{name} runs {instructions:.0} instructions for {plain:.0}, with {local} local bytes"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
    Ok(())
}
