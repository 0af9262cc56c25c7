//! Arguments, grids and pipelines.

use cudarun::Result;

use crate::kernels::*;
use crate::open;
use crate::stand_in::{count, with_stand_in};

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_launches_each_keep_their_own_large_arguments() -> Result<()> {
    let gpu = open()?;
    let table = |round: usize| std::array::from_fn(|it| (round * 64 + it) as u32);
    let expected = |len: u64| (0..len).map(|it| it + 7 + (1 << 40)).collect::<Vec<_>>();
    let (mut out, mut replayed) = (gpu.zeros(64 * 3000)?, gpu.zeros(64)?);
    let graph = gpu.capture(|s| pick(s.fitted(), 7, table(0), 1 << 40, &mut replayed))?;
    for round in 0..3000 {
        pick(
            gpu.fitted(),
            7,
            table(round),
            1 << 40,
            &mut out.slice_mut(round * 64..(round + 1) * 64),
        )?;
    }
    graph.launch()?;
    assert!(out.to_vec()? == expected(64 * 3000));
    assert_eq!(replayed.to_vec()?, expected(64));
    Ok(())
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_splits_a_grid_that_is_too_wide() {
    with_stand_in("widest=100", || {
        let gpu = open()?;
        for width in [100, 101, 357] {
            let (mut out, before) = (gpu.zeros(2 * width as usize)?, count("vkCmdDispatch"));
            note_places(gpu.grid((width, 2), 4), &mut out)?;
            assert!(out.to_vec()?.into_iter().eq((1..=width).chain(1..=width)));
            assert!(count("vkCmdDispatch") - before >= u64::from(width.div_ceil(100)));
        }
        Ok(())
    });
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_shares_pipelines_among_close_sizes_of_shared_memory() {
    with_stand_in("", || {
        let gpu = open()?;
        let (mut out, before) = (gpu.zeros(1)?, count("vkCreateComputePipelines"));
        for words in (1..8).chain(2000..2100) {
            last_shared_word(gpu.grid(1, 32).shared_bytes(words * 4), &mut out)?;
            assert_eq!(out.to_vec()?, [words as u32]);
        }
        assert!(count("vkCreateComputePipelines") - before <= 3);
        Ok(())
    });
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_grid_barriers_start_afresh_on_any_stream_and_in_each_replay() -> Result<()> {
    let gpu = open()?;
    let mut all = Vec::new();
    for _ in 0..3 {
        let (stream, mut x, mut total) = (gpu.stream()?, gpu.zeros(20_000)?, gpu.zeros(1)?);
        count_together(stream.fitted(), &mut x, &mut total)?;
        let graph = stream.capture(|s| count_together(s.fitted(), &mut x, &mut total))?;
        (0..3).try_for_each(|_| graph.launch())?;
        all.push(x);
    }
    all.iter().try_for_each(|x| x.to_vec().map(|x| assert!(x == [80_000; 20_000])))
}
