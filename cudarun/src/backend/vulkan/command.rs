//! Work as commands, which can be queued or captured.

use std::sync::Arc;

use ash::vk;
use cudarun_ptx::spirv::header;
use smallvec::SmallVec;

use super::buffer::Place;
use super::queries::Query;
use crate::backend::Side;

/// Something that must live until the work that uses it is done.
pub(super) type Kept = Arc<dyn Send + Sync>;

#[derive(Clone)]
pub(super) enum Command {
    Copy {
        from: vk::Buffer,
        to: vk::Buffer,
        regions: SmallVec<[vk::BufferCopy; 1]>,
    },
    Fill {
        to: Place,
        bytes: usize,
        word: u32,
    },
    Dispatch {
        pipeline: vk::Pipeline,
        pushed: [u8; header::PUSHED],
        /// The first workgroup along y and z.
        base: [u32; 2],
        groups: [u32; 3],
    },
    Timestamp(Arc<Query>),
    /// Runs a secondary command buffer.
    Replay(vk::CommandBuffer),
    Barrier,
}

impl Command {
    pub fn dispatch(pipeline: vk::Pipeline, pushed: [u8; header::PUSHED], groups: u32) -> Self {
        Self::Dispatch { pipeline, pushed, base: [0; 2], groups: [groups, 1, 1] }
    }

    pub fn copy(from: Place, to: Place, bytes: usize) -> Self {
        let region =
            vk::BufferCopy { src_offset: from.offset, dst_offset: to.offset, size: bytes as u64 };
        Self::Copy { from: from.buffer, to: to.buffer, regions: [region].into() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Launch,
    Copy,
    Fill,
    Timestamp(Side),
    Replay,
}

/// One call's work. Its commands may run at once, unless it has barriers between them.
pub(super) struct Step {
    pub kind: Kind,
    pub commands: SmallVec<[Command; 1]>,
    pub kept: SmallVec<[Kept; 2]>,
    /// Whether it has a launch whose blocks must all run at once, or that uses the [slots](super::slots). No two such steps run together.
    pub is_cooperative: bool,
}

impl Step {
    pub fn new(kind: Kind) -> Self {
        Self { kind, commands: SmallVec::new(), kept: SmallVec::new(), is_cooperative: false }
    }

    pub fn of(kind: Kind, command: Command) -> Self {
        Self { commands: [command].into(), ..Self::new(kind) }
    }
}
