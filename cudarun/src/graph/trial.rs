//! Work that is recorded so that it can be timed, and then undone.

use std::sync::Arc;

use super::Graph;
use super::branches::Branches;
use super::capture::ActiveCapture;
use super::contents::{Contents, as_memory};
use crate::backend::{ALLOCATION_ALIGN, Address, ArrayCopy, Rows, Word};
use crate::error::Result;
use crate::lock;
use crate::memory::{Buffer, Heap};
use crate::module::Fingerprint;
use crate::ordering::{Access, Claim, Command, Footprint, Part, Resource};
use crate::stream::Stream;

/// How many small steps keep the device busy while the host queues a trial and the events around it. Without them,
/// a short trial's time would be the host's.
const PAUSE_STEPS: usize = 32;

/// What a trial's capture notes beside its steps.
#[derive(Default)]
pub(super) struct Notes {
    code: Fingerprint,
    /// By [`Claim::place`].
    written: Vec<(usize, Footprint)>,
}

impl Notes {
    pub fn add(&mut self, command: Command<'_>, claims: &[Claim<'_>]) {
        self.code = match command {
            Command::Kernel { name, about, .. } => {
                self.code.and(name.as_bytes()).and_word(about.code())
            }
            Command::Verb(name) | Command::Foreign(name) => self.code.and(name.as_bytes()),
            Command::Replay { .. } => self.code,
        };
        for claim in claims.iter().filter(|claim| claim.access == Access::Write) {
            let owner = claim.retain();
            let Some(memory) = owner.as_deref().and_then(as_memory) else { continue };
            let whole = Part { address: memory.address, bytes: memory.usable_bytes(), axes: None };
            let written = (claim.place(), claim.part.unwrap_or(whole).footprint());
            if !self.written.contains(&written) {
                self.written.push(written);
            }
        }
    }
}

/// A graph whose panics reach no buffer, since what it writes is put back.
pub(crate) struct Trial {
    graph: Graph,
    notes: Notes,
}

impl Trial {
    pub fn record(stream: &Stream, work: &mut dyn FnMut(&Stream) -> Result<()>) -> Result<Self> {
        // Its time should be that of the same work on a stream.
        let (notes, branches) = (Some(Notes::default()), Branches::in_order());
        let empty = Contents { notes, branches, ..Contents::default() };
        let (capture, mut contents) = ActiveCapture::capture(stream, empty, work)?;
        contents.flow.forget_uses();
        let notes = contents.notes.take().unwrap_or_default();
        Ok(Self { graph: Graph::new(stream, &capture, contents)?, notes })
    }

    /// It stands for the kernels that it launches, but not for their arguments.
    pub fn code(&self) -> Fingerprint {
        self.notes.code
    }

    pub fn launch(&self) -> Result<()> {
        // Which replay panicked does not matter, and telling them apart would add a step to some of them.
        *lock(&self.graph.last_replay) = None;
        self.graph.launch()
    }

    /// What it writes, but for the temporaries that only it has.
    fn written(&self) -> impl Iterator<Item = (&Arc<dyn Resource>, &Footprint)> {
        let all = self.notes.written.iter();
        let all = all.map(|(place, footprint)| (&self.graph.contents.kept[place].owner, footprint));
        all.filter(|(owner, footprint)| Arc::strong_count(owner) > 1 && footprint.bytes() > 0)
    }

    /// Queues a copy of all that `trials` write, and gives the work that puts it back.
    pub fn undoing(stream: &Stream, trials: &[&Self]) -> Result<Self> {
        // The pause writes to the start.
        let (mut saved, mut bytes) = (Vec::<(_, &Footprint, _)>::new(), ALLOCATION_ALIGN);
        for (owner, footprint) in trials.iter().flat_map(|trial| trial.written()) {
            if saved.iter().all(|known| known.1 != footprint) {
                saved.push((owner, footprint, bytes as Address));
                bytes += footprint.bytes().next_multiple_of(ALLOCATION_ALIGN);
            }
        }
        let room = Buffer::<u8>::allocate(bytes, |bytes| {
            Heap::allocate(stream.context(), stream.queue(), bytes)
        });
        let room =
            room.map_err(|error| error.context("cannot keep a copy of what the trials write"))?;
        let copy = |stream: &Stream, access: Access| {
            saved.iter().try_for_each(|&(owner, footprint, offset)| {
                let buffer = Claim::new("a buffer that a trial writes", Some(owner), access);
                let claims = &mut [buffer, room.claim("its copy", Access::Write)];
                let array = as_memory(&**owner).and_then(|memory| memory.array.as_deref());
                stream.submit(Command::Verb("copy"), claims, |backend, stream| {
                    if let Some((id, layout)) = array {
                        let copy = ArrayCopy::whole(
                            layout,
                            room.address() + offset,
                            access == Access::Write,
                        );
                        let images = backend.images().expect("it made the array");
                        return images.copy_texels(stream, (*id, layout), &copy);
                    }
                    footprint.packing(room.address() + offset).try_for_each(|rows| {
                        let back = Rows { from: rows.to, to: rows.from, ..rows };
                        match if access == Access::Write { back } else { rows } {
                            Rows { from, to, width, height: 1 } => {
                                backend.copy(stream, from.0, to.0, width)
                            }
                            rows => backend.copy_rows(stream, rows),
                        }
                    })
                })
            })
        };
        copy(stream, Access::Read)?;
        Self::record(stream, &mut |stream| {
            copy(stream, Access::Write)?;
            let claims = &mut [room.claim("its copy", Access::Write)];
            stream.submit(Command::Verb("zero"), claims, |backend, stream| {
                (0..PAUSE_STEPS)
                    .try_for_each(|_| backend.set(stream, room.address(), Word::U32(0), 1))
            })
        })
    }
}
