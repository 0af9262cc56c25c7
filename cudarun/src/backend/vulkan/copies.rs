//! The steps that copy and fill.

use ash::vk;

use super::Vulkan;
use super::command::{Command, Kind, Step};
use super::heaps::Home;
use crate::backend::{Address, Rows, Word};
use crate::error::{Error, Result};

/// The most rows in one command. The validation layers compare each with all the others.
const MOST_REGIONS: usize = 64;
/// The most rows that a GPU copies as quickly with no shader.
const MOST_GPU_ROWS: usize = 4;

impl Vulkan {
    pub(super) fn copy_step(&self, rows: Rows) -> Result<Step> {
        let Rows { from: (from, from_pitch), to: (to, to_pitch), width, height } = rows;
        if height > 1 && from_pitch == width && to_pitch == width {
            return self.copy_step(Rows::one(from, to, width * height));
        }
        let find = |first, pitch: usize| self.allocations.find(first, (height - 1) * pitch + width);
        let (source, target) = (find(from, from_pitch)?, find(to, to_pitch)?);
        if overlaps(rows) {
            return Err(Error::invalid(
                "a copy's source overlaps its target; copy through another buffer",
            ));
        }
        // A software driver's own copies are the fastest that it has, and a bus is no faster for a shader.
        let is_gpu = self.device.physical.description.is_gpu;
        let is_on_gpu = is_gpu && [source.home, target.home] == [Home::Device; 2];
        let has_many_rows = height > if is_gpu { MOST_GPU_ROWS } else { MOST_REGIONS };
        if (is_on_gpu || has_many_rows)
            && let Some(step) = self.mover_step(rows, if has_many_rows { 1 } else { 4 })?
        {
            return Ok(step);
        }
        let region = |row: usize| vk::BufferCopy {
            src_offset: source.after(row * from_pitch).offset,
            dst_offset: target.after(row * to_pitch).offset,
            size: width as u64,
        };
        let mut step = Step::new(Kind::Copy);
        step.commands.extend((0..height).step_by(MOST_REGIONS).map(|first| Command::Copy {
            from: source.buffer,
            to: target.buffer,
            regions: (first..height.min(first + MOST_REGIONS)).map(region).collect(),
        }));
        Ok(step)
    }

    pub(super) fn upload_step(&self, from: &[u8], to: Address) -> Result<Step> {
        let (mut step, to) = (Step::new(Kind::Copy), self.allocations.find(to, from.len())?);
        let (stashed, _) = self.stash(&mut step, from)?;
        step.commands.push(Command::copy(stashed, to, from.len()));
        Ok(step)
    }

    /// Vulkan fills only whole words, so the bytes before and after those are copied.
    pub(super) fn fill_step(&self, to: Address, word: Word, count: usize) -> Result<Step> {
        let (word, bytes) = match word {
            Word::U8(value) => (u32::from(value) * 0x0101_0101, count),
            Word::U16(value) => (u32::from(value) * 0x0001_0001, count * 2),
            Word::U32(value) => (value, count * 4),
        };
        let (mut step, to) = (Step::new(Kind::Fill), self.allocations.find(to, bytes)?);
        let head = bytes.min(to.offset.wrapping_neg() as usize % 4);
        let tail = (bytes - head) % 4;
        if head + tail > 0 {
            let (pattern, _) = self.stash(&mut step, &word.to_ne_bytes())?;
            let ends = [(0, head), (bytes - tail, tail)].into_iter().filter(|end| end.1 > 0);
            step.commands
                .extend(ends.map(|(start, bytes)| Command::copy(pattern, to.after(start), bytes)));
        }
        if bytes > head + tail {
            step.commands.push(Command::Fill {
                to: to.after(head),
                bytes: bytes - head - tail,
                word,
            });
        }
        Ok(step)
    }
}

/// Whether any byte is both read and written, which CUDA and Vulkan leave undefined.
fn overlaps(Rows { from, to, width, height }: Rows) -> bool {
    let start = |(first, pitch): (Address, usize), row: usize| first + (row * pitch) as u64;
    let (width, mut read, mut written) = (width as u64, 0, 0);
    if start(from, height - 1) + width <= to.0 || start(to, height - 1) + width <= from.0 {
        return false;
    }
    while read < height && written < height {
        match (start(from, read), start(to, written)) {
            (from, to) if from.abs_diff(to) < width => return true,
            (from, to) if from < to => read += 1,
            _ => written += 1,
        }
    }
    false
}

#[test]
fn rows_overlap_only_if_they_share_a_byte() {
    let rows = |to, width| Rows { from: (100, 10), to, width, height: 3 };
    assert!(!overlaps(rows((105, 10), 5)));
    assert!(overlaps(rows((105, 10), 6)));
    assert!(overlaps(rows((60, 30), 1)));
    assert!(!overlaps(rows((125, 5), 5)));
    assert!(overlaps(Rows::one(7, 7, 1)));
}
