//! Sums, scans, selections and histograms, in the forms that leave their results on the device.

use cudarun::algorithms::{self, Binned, Summable};
use cudarun::raw::Use;
use cudarun::{Buffer, DeviceCopy, Result, Slice, Stream};
use cudarun_examples::Outcome;
use cudarun_tests::random::Random;

use crate::contest::Bench;
use crate::peer::Peer;

const LARGE: usize = 1 << 26;
const LENGTHS: [usize; 4] = [1 << 10, 1 << 16, 1 << 21, LARGE];

struct Suite<'a> {
    bench: &'a Bench,
    peer: &'a Peer,
    /// Random bytes, from which each input is made.
    bytes: Vec<u8>,
}

fn agree<T: DeviceCopy + PartialEq>(case: &str, ours: &Slice<T>, cubs: &Slice<T>) -> Outcome {
    if ours.to_vec()? == cubs.to_vec()? { Ok(()) } else { Err(format!("{case} differs").into()) }
}

impl Suite<'_> {
    fn input<T: DeviceCopy>(&self, convert: impl Fn(u8) -> T) -> Result<Buffer<T>> {
        self.bench.gpu.upload(&Vec::from_iter(self.bytes.iter().copied().map(convert)))
    }

    /// For work with one input and one output, which has `results` elements.
    fn simple<T: DeviceCopy, U: DeviceCopy + PartialEq>(
        &self,
        name: &str,
        (x, results): (&Slice<T>, usize),
        ours: impl Fn(&Stream, &Slice<T>, &mut Slice<U>) -> Result<()>,
    ) -> Outcome {
        let (gpu, len) = (&self.bench.gpu, x.len());
        let Some(case) = self.bench.case(name, len) else { return Ok(()) };
        let (cub, mut out, mut cubs) =
            (self.peer.call(gpu, name, len)?, gpu.zeros(results)?, gpu.zeros(results)?);
        // SAFETY: the function's name has the type.
        let mut theirs =
            |s: &Stream| unsafe { cub.queue(s, [Use::read(x), Use::write(&mut cubs)]) };
        self.bench.compare(&case, len, &mut |s| ours(s, x, &mut out), &mut theirs)?;
        agree(&case, &out, &cubs)
    }

    /// It keeps `percent` of the elements.
    fn select<T: DeviceCopy + PartialEq>(&self, name: &str, x: &Slice<T>, percent: u32) -> Outcome {
        let (gpu, len) = (&self.bench.gpu, x.len());
        let Some(case) = self.bench.case(&format!("{name} {percent}%"), len) else { return Ok(()) };
        let flag = |&byte: &u8| u8::from(u32::from(byte.rotate_left(3)) * 100 < percent * 256);
        let flags = gpu.upload(&Vec::from_iter(self.bytes[..len].iter().map(flag)))?;
        let (cub, mut out, mut cubs) =
            (self.peer.call(gpu, name, len)?, gpu.zeros(len)?, gpu.zeros(len)?);
        let (mut count, mut cubs_count) = (gpu.zeros(1)?, gpu.zeros(1)?);
        let mut theirs = |s: &Stream| {
            let uses = [
                Use::read(x),
                Use::read(&flags),
                Use::write(&mut cubs),
                Use::write(&mut cubs_count),
            ];
            // SAFETY: the function's name has the type, and the output has room for all.
            unsafe { cub.queue(s, uses) }
        };
        let mut ours = |s: &Stream| algorithms::select_into(s, x, &flags, &mut out, &mut count);
        self.bench.compare(&case, len, &mut ours, &mut theirs)?;
        agree(&case, &count, &cubs_count).and(agree(&case, &out, &cubs))
    }

    /// The elements are small integers, so that floats do not round.
    fn sums<T: Summable + PartialEq>(
        &self,
        ty: &str,
        lengths: &[usize],
        convert: fn(u8) -> T,
    ) -> Outcome {
        let x = self.input(convert)?;
        for x in lengths.iter().map(|&len| x.slice(..len)) {
            self.simple(&format!("sum_{ty}"), (&x, 1), algorithms::sum_into)?;
            self.simple(&format!("prefix_sum_{ty}"), (&x, x.len()), algorithms::prefix_sum)?;
            let shares: &[u32] =
                if ty == "u32" && x.len() == LARGE { &[50, 5, 100] } else { &[50] };
            shares
                .iter()
                .try_for_each(|&percent| self.select(&format!("select_{ty}"), &x, percent))?;
        }
        Ok(())
    }

    fn extremes(&self) -> Outcome {
        let (gpu, x) = (&self.bench.gpu, self.input(f32::from)?);
        self.simple("max_f32", (&x, 1), algorithms::max_into)?;
        let Some(case) = self.bench.case("argmax_f32", LARGE) else { return Ok(()) };
        let (cub, mut value) = (self.peer.call(gpu, "argmax_f32", LARGE)?, gpu.zeros::<f32>(1)?);
        let (mut index, mut cubs) = (gpu.zeros(1)?, gpu.zeros(1)?);
        let mut theirs = |s: &Stream| {
            // SAFETY: it writes one value and one index of 64 bits.
            unsafe { cub.queue(s, [Use::read(&x), Use::write(&mut value), Use::write(&mut cubs)]) }
        };
        self.bench.compare(
            &case,
            LARGE,
            &mut |s| algorithms::argmax_into(s, &x, &mut index),
            &mut theirs,
        )?;
        agree(&case, &index, &cubs)
    }

    fn unique(&self) -> Outcome {
        let Some(case) = self.bench.case("unique_u32", LARGE) else { return Ok(()) };
        let (gpu, x) = (&self.bench.gpu, self.input(|byte| u32::from(byte % 2))?);
        let (cub, mut out, mut cubs) =
            (self.peer.call(gpu, "unique_u32", LARGE)?, gpu.zeros(LARGE)?, gpu.zeros(LARGE)?);
        let (mut count, mut cubs_count) = (gpu.zeros(1)?, gpu.zeros(1)?);
        let mut theirs = |s: &Stream| {
            // SAFETY: the output has room for all.
            unsafe {
                cub.queue(s, [Use::read(&x), Use::write(&mut cubs), Use::write(&mut cubs_count)])
            }
        };
        let mut ours = |s: &Stream| algorithms::unique_into(s, &x, &mut out, &mut count);
        self.bench.compare(&case, LARGE, &mut ours, &mut theirs)?;
        agree(&case, &count, &cubs_count).and(agree(&case, &out, &cubs))
    }

    fn histogram<T: Binned>(
        &self,
        name: &str,
        convert: fn(u8) -> T,
        end: std::ops::Bound<T>,
    ) -> Outcome {
        let range = (std::ops::Bound::Included(convert(0)), end);
        let ours = |s: &Stream, x: &Slice<T>, counts: &mut Slice<u32>| {
            algorithms::histogram(s, x, range, counts)
        };
        self.simple(name, (&*self.input(convert)?, 256), ours)
    }

    /// The segments' lengths are random, with this mean.
    fn segments(&self, x: &Slice<u32>, mean: usize) -> Outcome {
        let Some(case) = self.bench.case(&format!("segmented_sum of {mean}"), LARGE) else {
            return Ok(());
        };
        let (gpu, mut random) = (&self.bench.gpu, Random(1));
        let next = |&at: &usize| (at < LARGE).then(|| LARGE.min(at + random.below(2 * mean + 1)));
        let offsets = Vec::from_iter(std::iter::successors(Some(0), next).map(|at| at as i32));
        let (count, offsets) = (offsets.len() - 1, gpu.upload(&offsets)?);
        let (cub, mut sums, mut cubs) =
            (self.peer.call(gpu, "segmented_sum", count)?, gpu.zeros(count)?, gpu.zeros(count)?);
        let mut theirs = |s: &Stream| {
            // SAFETY: the offsets ascend within `x`, and there is a sum for each segment.
            unsafe { cub.queue(s, [Use::read(x), Use::read(&offsets), Use::write(&mut cubs)]) }
        };
        let mut ours = |s: &Stream| algorithms::segmented_sum(s, x, &offsets, &mut sums);
        // CUB is slow at some of these, so a turn has one call.
        self.bench.compare(&case, 4 * LARGE, &mut ours, &mut theirs)?;
        agree(&case, &sums, &cubs)
    }
}

pub fn run(bench: &Bench, peer: &Peer) -> Outcome {
    let mut random = Random(0);
    let bytes = (0..LARGE / 8).flat_map(|_| random.bits().to_le_bytes()).collect();
    let suite = Suite { bench, peer, bytes };
    suite.sums("u32", &LENGTHS, u32::from)?;
    suite.sums("f32", &LENGTHS, |byte| f32::from(byte % 16) - 7.5)?;
    suite.sums("f64", &[LARGE], f64::from)?;
    suite.sums("u8", &[LARGE], |byte| byte)?;
    suite.extremes()?;
    suite.unique()?;
    suite.histogram("histogram_u8", |byte| byte, std::ops::Bound::Unbounded)?;
    suite.histogram("histogram_f32", f32::from, std::ops::Bound::Excluded(256.0))?;
    let x = suite.input(u32::from)?;
    [16, 1 << 10, 1 << 22].into_iter().try_for_each(|mean| suite.segments(&x, mean))
}
