//! Which shared memory has to be zeroed when a block starts.
//!
//! No barrier opens until every thread has ended or come to one. So what each thread is sure to write before its
//! first barrier is there for all after it. An object needs no zeroing if only those bytes are read, and only
//! after a barrier or by the thread that wrote them.
//!
//! A thread that panics before its first barrier would leave a gap, so it zeroes its own bytes as it ends.

use super::thread_run::{Read, Runner};
use super::written::Span;
use super::{PointsTo, Space, Uniformity};
use crate::rust::ir::{Footprint, Function, Kind};
use crate::rust::limits;

#[derive(Default)]
pub struct Zeroing {
    /// The objects that the block zeroes at its start.
    pub objects: Vec<usize>,
    /// Whether that needs a barrier of its own.
    pub needs_barrier: bool,
    /// For each thread in order, what it zeroes if it panics before its first barrier. It is empty if none has to.
    pub on_panic: Vec<Vec<Span>>,
}

/// What the threads' openings do to an object that may need no zeroing.
struct Filling {
    is_written: Vec<bool>,
    is_full: bool,
}

impl Zeroing {
    pub fn of(function: &Function, points_to: &PointsTo, uniformity: &Uniformity) -> Self {
        let declared = limits::declared(function).into_iter().map(|(index, _)| index);
        let mut objects: Vec<_> = declared
            .filter(|&index| function.zeroed.iter().any(|id| id.index() == index))
            .collect();
        objects.retain(|&object| {
            function.body.has(|kind| may_touch(kind, kind.effects().reads, object, points_to))
        });
        let mut on_panic = Vec::new();
        if let Some((unseen, spans)) = unseen(function, points_to, uniformity, &objects) {
            objects.retain(|object| !unseen.contains(object));
            on_panic = spans;
        }
        // One of the kernel's own barriers will do, if every thread comes to it first.
        let needs_zeros = |kind: &Kind| {
            let touches = |&object: &usize| {
                [kind.effects().reads, kind.effects().writes]
                    .iter()
                    .any(|&at| may_touch(kind, at, object, points_to))
            };
            objects.iter().any(touches)
        };
        let first = function.body.nodes.iter().map(|node| &node.kind).find(|kind| {
            kind.is_barrier()
                || needs_zeros(kind)
                || kind.may_leave()
                || kind.body().is_some_and(|body| body.has(needs_zeros))
        });
        let needs_barrier = !objects.is_empty() && !first.is_some_and(Kind::is_barrier);
        Self { objects, needs_barrier, on_panic }
    }
}

/// Whether one of a node's footprints may lie in a shared object. A barrier or a fence touches nothing by itself.
fn may_touch(kind: &Kind, footprint: Footprint, object: usize, points_to: &PointsTo) -> bool {
    match footprint {
        Footprint::Nothing | Footprint::Texels => false,
        Footprint::At(at) => {
            matches!(points_to.space(at), Space::Shared | Space::Generic)
                && points_to.object(at).is_none_or(|own| own == object)
        }
        Footprint::Anything => matches!(kind, Kind::Asm(_)),
    }
}

/// Those of `objects` whose first contents no thread can read, and [`Zeroing::on_panic`] for them.
fn unseen(
    function: &Function,
    points_to: &PointsTo,
    uniformity: &Uniformity,
    objects: &[usize],
) -> Option<(Vec<usize>, Vec<Vec<Span>>)> {
    let block = function.block.filter(|_| !objects.is_empty())?;
    let (mut runner, ranks) = (Runner::new(function, points_to, block), 0..block.iter().product());
    // Dynamic shared memory has no size here, so no read of it is ever covered.
    let mut fillings: Vec<_> = (function.objects.iter().enumerate())
        .map(|(index, object)| {
            objects
                .contains(&index)
                .then(|| Filling { is_written: vec![false; object.size as usize], is_full: false })
        })
        .collect();
    let (mut on_panic, mut shared_bytes) = (Vec::new(), Vec::new());
    for rank in ranks.clone() {
        let opening = runner.run(rank, true)?;
        strike_out(&mut fillings, runner.reads.iter().filter(|read| read.1));
        let is_sure = !opening.may_return || uniformity.barriers_are_full;
        let written = merged(opening.written.filter(|_| is_sure).unwrap_or_default());
        for span in &written {
            if let Some(filling) = &mut fillings[span.object] {
                let bytes = &mut filling.is_written[span.bytes()];
                shared_bytes.extend(bytes.contains(&true).then_some(span.object));
                bytes.fill(true);
            }
        }
        on_panic.push(if opening.may_panic { written } else { Vec::new() });
    }
    // A thread that panics must not zero what another has written.
    if on_panic.iter().any(|spans| !spans.is_empty()) {
        shared_bytes.into_iter().for_each(|object| fillings[object] = None);
    }
    for filling in &mut fillings {
        *filling = filling.take().filter(|filling| {
            filling.is_written.contains(&true) || !function.body.has(Kind::is_barrier)
        });
        filling.iter_mut().for_each(|it| {
            it.is_full = !it.is_written.is_empty() && !it.is_written.contains(&false)
        });
    }
    for rank in ranks {
        if fillings.iter().flatten().all(|filling| filling.is_full) {
            break;
        }
        if runner.run(rank, false).is_none() {
            fillings
                .iter_mut()
                .for_each(|filling| *filling = filling.take().filter(|it| it.is_full));
        }
        strike_out(&mut fillings, runner.reads.iter());
    }
    on_panic.iter_mut().for_each(|spans| spans.retain(|span| fillings[span.object].is_some()));
    if on_panic.iter().all(Vec::is_empty) {
        on_panic.clear();
    }
    Some((objects.iter().copied().filter(|&object| fillings[object].is_some()).collect(), on_panic))
}

/// Drops the objects in which one of the reads may find what was there at first.
fn strike_out<'a>(fillings: &mut [Option<Filling>], reads: impl Iterator<Item = &'a (Read, bool)>) {
    for (read, is_early) in reads {
        let objects = match *read {
            Read::Exactly(Span { object, .. }) | Read::Within(Some(object)) => object..object + 1,
            Read::Within(None) => 0..fillings.len(),
        };
        for filling in &mut fillings[objects] {
            filling.take_if(|filling| match read {
                _ if *is_early => true,
                Read::Exactly(span) => filling.is_written[span.bytes()].contains(&false),
                Read::Within(_) => !filling.is_full,
            });
        }
    }
}

/// Joins the sorted spans that touch.
fn merged(mut spans: Vec<Span>) -> Vec<Span> {
    spans.dedup_by(|next, last| {
        let touches = next.object == last.object && next.start <= last.end;
        if touches {
            last.end = last.end.max(next.end);
        }
        touches
    });
    spans
}
