//! What one thread does.

use std::sync::{Arc, Mutex};

use cudarun::prelude::*;
use cudarun::{Download, ErrorKind, Graph, Result};
use cudarun_tests::executor::block_on;
use cudarun_tests::random::Random;

use super::world::{Cell, Expected, Memory, Shared, World, lock_both};
use crate::twins::{FATAL, increment, slow_copy};

pub struct Actor<'a> {
    world: &'a World<'a>,
    random: Random,
    /// It adds 2 to the first cell's elements, into the second's.
    graph: Option<(Graph, [Shared; 2])>,
    download: Option<(Download<u32>, Expected)>,
}

fn ignoring_panics(outcome: Result<()>) -> Result<()> {
    outcome
        .or_else(|error| if error.kind() == ErrorKind::KernelPanic { Ok(()) } else { Err(error) })
}

impl<'a> Actor<'a> {
    pub fn new(world: &'a World<'a>, random: Random) -> Self {
        Self { world, random, graph: None, download: None }
    }

    pub fn step(&mut self) -> Result<()> {
        let slot = self.random.pick(&self.world.streams);
        let stream = slot.lock().unwrap().clone();
        match self.random.below(1000) {
            0..150 => self.replace_buffer(&stream),
            150..600 => self.combine(&stream),
            600..920 => self.touch(&stream),
            920..980 => self.replay(),
            980..990 => ignoring_panics(stream.sync()),
            990..994 => self.capture(&stream),
            994..996 => ignoring_panics(block_on(stream.done())),
            996..999 => {
                drop(stream.done());
                Ok(())
            }
            _ if !self.world.renews_streams => Ok(()),
            _ => self.random.pick(self.world.gpus).stream().map(|new| *slot.lock().unwrap() = new),
        }
    }

    pub fn finish(&mut self) -> Result<()> {
        let Some((download, expected)) = self.download.take() else { return Ok(()) };
        self.world.check(block_on(download), &expected)
    }

    fn values(&mut self, len: usize) -> Vec<u32> {
        let first = self.random.below(1 << 20) as u32;
        (first..).take(len).collect()
    }

    fn replace_buffer(&mut self, stream: &Stream) -> Result<()> {
        // Some sizes repeat, so that spares are used, and the rest split and join blocks.
        let any = 1 + self.random.below(300);
        let len = *self.random.pick(&[64, 64, 200, any]);
        let mut values = self.values(len);
        let memory = match self.random.below(200) {
            0 => Memory::Host(stream.register(&mut values.clone())?),
            1..40 => Memory::Device(stream.upload(&values)?),
            _ => {
                values = vec![values[0]; len];
                Memory::Device(stream.filled(len, values[0])?)
            }
        };
        let cell = Cell { memory: Some(memory), expected: Expected { values, is_spoiled: false } };
        let slot = self.random.pick(&self.world.cells);
        let old = std::mem::replace(&mut *slot.lock().unwrap(), Arc::new(Mutex::new(cell)));
        old.lock().unwrap().memory = None;
        Ok(())
    }

    fn pair(&mut self) -> Option<[Shared; 2]> {
        let cells = [self.world.cell(&mut self.random), self.world.cell(&mut self.random)];
        (!Arc::ptr_eq(&cells[0], &cells[1])).then_some(cells)
    }

    /// Work from one buffer into another.
    fn combine(&mut self, stream: &Stream) -> Result<()> {
        let Some([from, to]) = &self.pair() else { return Ok(()) };
        let [mut from, mut to] = lock_both(from, to);
        let (Some((from, source)), Some((to, target))) = (from.parts(), to.parts()) else {
            return Ok(());
        };
        let len = from.len().min(to.len());
        let (from, to) = (&from.slice(..len), &mut to.slice_mut(..len));
        match self.random.below(3) {
            0 => stream.copy(from, to).map(|()| target.assign(source, 0, true)),
            1 => {
                let micros = *self.random.pick(&[0, 0, 0, 10]);
                slow_copy(stream.grid(1, 32), from, to, micros)
                    .map(|()| target.assign(source, 0, false))
            }
            // The repeats record nothing, unless another thread gets between them.
            _ => (0..=self.random.below(2))
                .try_for_each(|_| increment(stream.grid(len.div_ceil(64), 64), from, to))
                .map(|()| target.assign(source, 1, false)),
        }
    }

    /// Work on one buffer.
    fn touch(&mut self, stream: &Stream) -> Result<()> {
        let cell = self.world.cell(&mut self.random);
        let cell = &mut *cell.lock().unwrap();
        if let (Some(Memory::Host(host)), 0) = (&mut cell.memory, self.random.below(2)) {
            let read = host.host_mut().map(|mut values| {
                let before = values.to_vec();
                values.reverse();
                before
            });
            let is_changed = read.is_ok();
            self.world.check(read, &cell.expected)?;
            cell.expected.values[..if is_changed { host.len() } else { 0 }].reverse();
            return Ok(());
        }
        let Some((slice, expected)) = cell.parts() else { return Ok(()) };
        let len = *self.random.pick(&[slice.len(), slice.len().div_ceil(2)]);
        let mut new = Expected { values: self.values(len), is_spoiled: false };
        match self.random.below(100) {
            0..35 => return self.world.check(slice.to_vec(), expected),
            35..40 => {
                // The download before this one is either awaited or cancelled.
                if self.random.below(2) == 0 {
                    self.finish()?;
                }
                self.download = Some((stream.download(slice), expected.clone()));
                return Ok(());
            }
            40..42 => {
                increment(stream.grid(1, 32), &stream.filled(1, FATAL)?, slice)?;
                new.is_spoiled = true;
            }
            42..70 => slice.slice_mut(..len).write(&new.values)?,
            _ => {
                new.values = vec![new.values[0]; len];
                stream.fill(&mut slice.slice_mut(..len), new.values[0])?;
            }
        }
        expected.assign(&new, 0, true);
        Ok(())
    }

    fn capture(&mut self, stream: &Stream) -> Result<()> {
        let Some(cells) = self.pair() else { return Ok(()) };
        let [mut from, mut to] = lock_both(&cells[0], &cells[1]);
        let (Some((source, _)), Some((target, _))) = (from.parts(), to.parts()) else {
            return Ok(());
        };
        let len = source.len().min(target.len());
        let work = |s: &Stream| {
            let mut middle = s.zeros(len)?;
            increment(s.over(len), source, &mut middle)?;
            increment(s.over(len), &middle, target)
        };
        let graph = match self.graph.take().filter(|_| self.random.below(2) == 0) {
            Some((mut graph, _)) => graph.update(work).map(|_| graph)?,
            None => stream.capture(work)?,
        };
        drop((from, to));
        self.graph = Some((graph, cells));
        Ok(())
    }

    fn replay(&mut self) -> Result<()> {
        let Some((graph, [from, to])) = &self.graph else { return Ok(()) };
        let [from, mut to] = lock_both(from, to);
        graph.launch().map(|()| to.expected.assign(&from.expected, 2, false))
    }
}
