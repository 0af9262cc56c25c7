//! What one profile has gathered. Its size has a limit.

use std::sync::{Arc, Mutex};

use super::{Detail, Kind, Label, Time};
use crate::ordering::Device;

/// Work with a name beyond these is counted in one row for its kind.
const MOST_ROWS: usize = 4096;
const MOST_SPANS: usize = 500_000;
const MOST_NOTES: usize = 100_000;

pub(crate) type SharedLog = Arc<Mutex<Log>>;

/// All the work with one name. Its times are in nanoseconds, and are those of the `timed` pieces.
pub(crate) struct Row {
    pub kind: Kind,
    pub name: String,
    pub module_path: &'static str,
    pub count: u64,
    pub timed: u64,
    pub total: u64,
    pub shortest: u64,
    pub longest: u64,
}

/// One piece of work.
pub(crate) struct Span {
    pub row: u32,
    /// Its place in [`Log::devices`].
    pub device: u32,
    pub stream: u64,
    pub times: [Time; 2],
    pub detail: Detail,
}

/// A range or a mark on one of the host's threads. A mark has no end.
pub(crate) struct Note {
    pub name: Box<str>,
    pub thread: u64,
    pub start: Time,
    pub end: Option<Time>,
}

#[derive(Default)]
pub(crate) struct Log {
    pub start: Time,
    keeps_trace: bool,
    pub rows: Vec<Row>,
    pub spans: Vec<Span>,
    pub notes: Vec<Note>,
    /// How many spans and notes found no room.
    pub left_out: u64,
    /// The place and the name of each device that has a span.
    pub devices: Vec<((usize, usize), String)>,
}

impl Log {
    pub(super) fn new(start: Time, keeps_trace: bool) -> Self {
        Self { start, keeps_trace, ..Self::default() }
    }

    /// Counts a piece of work, and gives its row.
    pub(super) fn count(&mut self, label: Label<'_>) -> u32 {
        let find = |name: &str, module_path: &str| {
            let is_same = |row: &Row| {
                row.kind == label.kind && row.name == name && row.module_path == module_path
            };
            self.rows.iter().position(is_same)
        };
        let (mut name, mut module_path) = (label.name, label.module_path);
        let mut found = find(name, module_path);
        if found.is_none() && self.rows.len() >= MOST_ROWS {
            (name, module_path) = ("(others)", "");
            found = find(name, module_path);
        }
        let row = found.unwrap_or_else(|| {
            let (kind, name, [count, timed, total, longest]) = (label.kind, name.into(), [0; 4]);
            let shortest = u64::MAX;
            self.rows.push(Row { kind, name, module_path, count, timed, total, shortest, longest });
            self.rows.len() - 1
        });
        self.rows[row].count += 1;
        row as u32
    }

    /// Gives counted work its times.
    pub(super) fn time(
        &mut self,
        (row, detail): (u32, Detail),
        (device, stream): (&Device, u64),
        times: [Time; 2],
    ) {
        // The profile may have been handed out without it.
        let Some(sums) = self.rows.get_mut(row as usize) else { return };
        let time = times[1] - times[0];
        (sums.timed, sums.total) = (sums.timed + 1, sums.total + time);
        (sums.shortest, sums.longest) = (sums.shortest.min(time), sums.longest.max(time));
        if self.has_room(self.spans.len(), MOST_SPANS) {
            let known = self.devices.iter().position(|known| known.0 == device.place);
            let device = known.unwrap_or_else(|| {
                self.devices.push((device.place, device.to_string()));
                self.devices.len() - 1
            });
            self.spans.push(Span { row, device: device as u32, stream, times, detail });
        }
    }

    pub(super) fn note(&mut self, note: impl FnOnce() -> Note) {
        if self.has_room(self.notes.len(), MOST_NOTES) {
            self.notes.push(note());
        }
    }

    fn has_room(&mut self, count: usize, most: usize) -> bool {
        self.left_out += u64::from(count >= most);
        self.keeps_trace && count < most
    }
}

#[cfg(all(test, feature = "emulator"))]
mod tests {
    use super::*;
    use crate::backend::emulator::{Emulator, Model, Settings};

    #[test]
    fn a_full_log_still_counts_and_times_everything() {
        let settings = Settings {
            checks_values: false,
            checks_races: false,
            step_limit: 0,
            memory_bytes: 0,
            cores: 1,
            model: Model::DEFAULT,
            profiler: None,
        };
        let emulator = Emulator::machine(settings).next().unwrap();
        let (device, mut log) = (
            Device::new(
                Box::new(emulator),
                crate::ordering::DeviceKind::Emulator,
                0,
                Arc::default(),
            )
            .unwrap(),
            Log::new(0, true),
        );
        for name in (0..MOST_ROWS + 3).map(|number| number.to_string()) {
            log.count(Label::new(Kind::Kernel, &name, Detail::None));
        }
        assert_eq!((&*log.rows[MOST_ROWS].name, log.rows[MOST_ROWS].count), ("(others)", 3));

        (0..MOST_SPANS + 5).for_each(|_| log.time((0, Detail::None), (&device, 0), [1, 3]));
        let note = || Note { name: "".into(), thread: 0, start: 0, end: None };
        (0..MOST_NOTES + 2).for_each(|_| log.note(note));
        assert_eq!([log.spans.len(), log.notes.len()], [MOST_SPANS, MOST_NOTES]);
        assert_eq!([log.left_out, log.rows[0].total], [7, 2 * (MOST_SPANS as u64 + 5)]);
    }
}
