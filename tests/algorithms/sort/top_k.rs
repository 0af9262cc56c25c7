//! The greatest few.

use cudarun::{Result, algorithms};

use super::records::Entry;
use super::{Key, LONG, WINDOW, assert_gathered, gpu, mixed, same_key, skewed, sorted_indices};
use crate::inputs::around;

fn check<K: Key>(x: &[K], counts: &[usize]) -> Result<()> {
    let (gpu, wanted) = (gpu(), sorted_indices(x, true));
    // A view that starts at its second element.
    let buffer = gpu.upload(&[&[K::from_bits(1)], x].concat())?;
    for &k in counts {
        let (mut values, mut indices) = (gpu.zeros(k)?, gpu.zeros::<usize>(k)?);
        algorithms::top_k(&gpu, &buffer.slice(1..), &mut values, &mut indices)?;
        assert_eq!(indices.to_vec()?, wanted[..k], "of {}", x.len());
        assert_gathered(&values.to_vec()?, x, &wanted[..k], same_key);
    }
    Ok(())
}

#[test]
fn any_number_of_any_type() -> Result<()> {
    check::<f32>(&[], &[0])?;
    check(&mixed::<f32>(100, 1), &[0, 1, 7, 100])?;
    around(&[WINDOW]).try_for_each(|len| check(&mixed::<f64>(len, 2), &[3]))?;
    check(&mixed::<i16>(LONG, 3), &[1, 10, LONG / 64, LONG / 64 + 1, LONG])?;
    check(&mixed::<u8>(LONG, 4), &[40])?;
    check(&mixed::<i128>(300, 5), &[9])?;
    check(&mixed::<Entry>(300, 6), &[9])
}

#[test]
fn ties_go_to_the_lowest_index() -> Result<()> {
    skewed::<f32>(LONG).iter().try_for_each(|x| check(x, &[1, 35]))
}

#[test]
fn each_replay_finds_the_best_of_what_the_buffer_then_holds() -> Result<()> {
    let gpu = gpu();
    let (mut x, mut values, mut indices) = (gpu.zeros(LONG)?, gpu.zeros(5)?, gpu.zeros::<u32>(5)?);
    let graph = gpu.capture(|stream| algorithms::top_k(stream, &x, &mut values, &mut indices))?;
    for seed in 0..2 {
        let given = mixed::<i32>(LONG, seed);
        x.write(&given)?;
        graph.launch()?;
        let found: Vec<_> = indices.to_vec()?.iter().map(|&index| index as usize).collect();
        assert_eq!(found, sorted_indices(&given, true)[..5]);
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_a_few_of_very_many() -> Result<()> {
    check(&mixed::<f32>(1_000_003, 7), &[1, 100, 15_000, 16_000])?;
    skewed::<i64>(300_001).iter().try_for_each(|x| check(x, &[1000]))
}
