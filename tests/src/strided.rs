//! Copies random arrays with strides, and compares each result with a loop on the host.

use std::ops::DerefMut;

use cudarun::{Gpu, Result, Slice};

use crate::random::Random;

/// Three bytes, so that no pitch is a round number.
type Element = [u8; 3];

/// Where an array lies in a slice of `len` elements.
#[derive(Clone, Copy, Debug)]
struct Layout<const D: usize> {
    offset: usize,
    strides: [usize; D],
    len: usize,
}

impl<const D: usize> Layout<D> {
    /// The axes are in any order, with or without gaps. If it `may_overlap`, some repeat or slide.
    fn random(random: &mut Random, shape: [usize; D], may_overlap: bool) -> Self {
        let mut outer = Vec::from_iter(0..D - 1);
        let (mut strides, mut reach) = ([1; D], shape[D - 1]);
        while !outer.is_empty() {
            let next =
                if random.below(3) == 0 { random.below(outer.len()) } else { outer.len() - 1 };
            let axis = outer.remove(next);
            strides[axis] = reach + random.pick(&[0, 0, 1, reach]);
            reach = strides[axis] * shape[axis];
            if may_overlap && random.below(4) == 0 {
                strides[axis] = random.below(3);
            }
        }
        Self::with(random, shape, strides)
    }

    fn with(random: &mut Random, shape: [usize; D], strides: [usize; D]) -> Self {
        let reach: usize = (0..D).map(|axis| shape[axis].saturating_sub(1) * strides[axis]).sum();
        let offset = random.below(3);
        Self { offset, strides, len: offset + reach + 1 + random.below(2) }
    }

    /// Where each element is, row by row.
    fn places(self, shape: [usize; D]) -> Vec<usize> {
        (0..D).fold(vec![self.offset], |places, axis| {
            let along = |at| (0..shape[axis]).map(move |index| at + index * self.strides[axis]);
            places.into_iter().flat_map(along).collect()
        })
    }

    fn values(self, random: &mut Random) -> Vec<Element> {
        (0..self.len).map(|_| [(); 3].map(|()| random.bits() as u8)).collect()
    }
}

/// `to`, after each element has been copied into it.
fn copied(from: (&[Element], &[usize]), to: (&[Element], &[usize])) -> Vec<Element> {
    let mut result = to.0.to_vec();
    from.1.iter().zip(to.1).for_each(|(&source, &target)| result[target] = from.0[source]);
    result
}

/// On the device, or now and then in pinned memory.
fn place(
    gpu: &Gpu,
    random: &mut Random,
    values: &[Element],
) -> Result<Box<dyn DerefMut<Target = Slice<Element>>>> {
    if random.below(4) > 0 {
        return Ok(Box::new(gpu.upload(values)?));
    }
    let mut pinned = gpu.pinned(values.len())?;
    pinned.host_mut()?.copy_from_slice(values);
    Ok(Box::new(pinned))
}

/// Copies from view to view, to the host and from the host, `rounds` times.
pub fn check_random_copies<const D: usize>(gpu: &Gpu, rounds: u64) -> Result<()> {
    for seed in 0..rounds {
        let random = &mut Random(seed);
        let shape = [(); D].map(|()| if random.below(40) == 0 { 0 } else { 1 + random.below(5) });
        let [from, to] =
            [true, false].map(|may_overlap| Layout::random(random, shape, may_overlap));
        let any_strides = [(); D].map(|()| random.below(9));
        let host = if random.below(2) == 0 {
            Layout::with(random, shape, any_strides)
        } else {
            Layout::random(random, shape, false)
        };
        let case = format!("shape {shape:?} from {from:?} to {to:?} with host {host:?}");
        let [from_places, to_places, host_places] = [from, to, host].map(|it| it.places(shape));
        let [from_values, to_values, mut host_values] =
            [from, to, host].map(|it| it.values(random));

        let (source, mut target) =
            (place(gpu, random, &from_values)?, place(gpu, random, &to_values)?);
        let view = source.slice(from.offset..).strided(shape, from.strides);
        let packed: Vec<_> = from_places.iter().map(|&at| from_values[at]).collect();
        assert_eq!(view.to_vec()?, packed, "{case}");

        gpu.copy_shaped(view, target.slice_mut(to.offset..).into_strided(shape, to.strides))?;
        let expected = copied((&from_values, &from_places), (&to_values, &to_places));
        assert_eq!(target.to_vec()?, expected, "{case}");

        let mut written = target.slice_mut(to.offset..).into_strided(shape, to.strides);
        written.write_strided(&host_values[host.offset..], host.strides)?;
        let expected = copied((&host_values, &host_places), (&to_values, &to_places));
        assert_eq!(target.to_vec()?, expected, "{case}");

        let expected = copied((&from_values, &from_places), (&host_values, &host_places));
        view.read_strided(&mut host_values[host.offset..], host.strides)?;
        assert_eq!(host_values, expected, "{case}");
    }
    Ok(())
}
