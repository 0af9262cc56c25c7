//! What a profile says a piece of work is.

use std::sync::Arc;

use crate::ordering::{Access, Claim, Command, RawEvent};

/// A kind of work in a [`Profile`](crate::profile::Profile).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// A launch.
    Kernel,
    /// A copy or a fill, on the device or with the host.
    Memory,
    /// What one of NVIDIA's libraries or [`with_raw`](crate::Stream::with_raw) queues.
    Library,
    /// A whole replay of a graph. Its steps are listed too.
    Graph,
}

#[derive(Clone, Copy)]
pub(crate) enum Detail {
    None,
    Shape { grid: [u32; 3], block: [u32; 3] },
    Bytes(usize),
}

#[derive(Clone, Copy)]
pub(crate) struct Label<'a> {
    pub kind: Kind,
    pub name: &'a str,
    /// It tells kernels of one name apart.
    pub module_path: &'static str,
    pub detail: Detail,
}

/// A label that a graph keeps.
pub(crate) struct GraphStep {
    name: Box<str>,
    rest: Label<'static>,
    /// Those at its start and its end, if it was captured during a profile.
    pub events: Option<[Arc<RawEvent>; 2]>,
}

impl<'a> Label<'a> {
    #[inline]
    pub fn new(kind: Kind, name: &'a str, detail: Detail) -> Self {
        Self { kind, name, module_path: "", detail }
    }

    pub fn of(command: Command<'a>, claims: &[Claim<'_>]) -> Self {
        match command {
            Command::Kernel { name, shape, about, .. } => {
                let detail = Detail::Shape { grid: shape.grid, block: shape.block };
                Self { kind: Kind::Kernel, name, module_path: about.module_path(), detail }
            }
            Command::Verb(name) => {
                // A relay is no larger than what it is for.
                let written = claims.iter().filter(|claim| claim.access == Access::Write);
                let bytes = written.filter_map(|claim| Some(claim.part?.bytes)).max();
                let bytes = bytes.filter(|_| name != "copy_2d");
                Self::new(Kind::Memory, name, bytes.map_or(Detail::None, Detail::Bytes))
            }
            Command::Foreign(name) => Self::new(Kind::Library, name, Detail::None),
            Command::Replay { .. } => Self::REPLAY,
        }
    }

    pub const REPLAY: Self =
        Self { kind: Kind::Graph, name: "replay", module_path: "", detail: Detail::None };
}

impl GraphStep {
    pub fn new(Label { kind, name, module_path, detail }: Label<'_>) -> Self {
        Self {
            name: name.into(),
            rest: Label { kind, name: "", module_path, detail },
            events: None,
        }
    }

    pub fn label(&self) -> Label<'_> {
        Label { name: &self.name, ..self.rest }
    }
}
