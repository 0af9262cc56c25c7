//! A profile in the JSON form of Chrome's Trace Event Format.
//!
//! A device is a process there, and a stream is a thread. A thread's slices may not overlap in part, so a stream has
//! further rows for the work that does: a replay's steps, and its branches.

use std::collections::BinaryHeap;
use std::fmt::{self, Write as _};
use std::io::{self, Write};

use super::Profile;
use crate::ordering::timeline::{Detail, Note, Span, Time};

const HOST: usize = 1;
/// Two spans in a row can seem to overlap by this much, as the driver rounds times.
const ROUNDING: Time = 200;

/// Displays as a JSON string.
struct Quoted<'a>(&'a str);

/// Displays nanoseconds as microseconds.
struct Micros(Time);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        self.0.chars().try_for_each(|it| match it {
            '"' | '\\' => write!(f, "\\{it}"),
            ..' ' => write!(f, "\\u{:04x}", u32::from(it)),
            _ => f.write_char(it),
        })?;
        f.write_char('"')
    }
}

impl fmt::Display for Micros {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:03}", self.0 / 1000, self.0 % 1000)
    }
}

struct Writer<'a> {
    out: &'a mut dyn Write,
    /// The time that is written as 0.
    origin: Time,
    /// The last thread's id. No two processes or threads have the same.
    last_id: usize,
}

impl Writer<'_> {
    fn name(&mut self, what: &str, [pid, tid]: [usize; 2], name: &str) -> io::Result<()> {
        let name = Quoted(name);
        write!(
            self.out,
            r#"{{"ph":"M","name":"{what}_name","pid":{pid},"tid":{tid},"args":{{"name":{name}}}}}"#
        )
    }

    fn new_thread(&mut self, pid: usize, name: &str) -> io::Result<usize> {
        self.last_id += 1;
        self.out.write_all(b",\n")?;
        self.name("thread", [pid, self.last_id], name).map(|()| self.last_id)
    }

    /// With no `end` it is an instant.
    fn event(
        &mut self,
        [pid, tid]: [usize; 2],
        [category, name]: [&str; 2],
        (start, end): (Time, Option<Time>),
        detail: Detail,
    ) -> io::Result<()> {
        let (name, at) = (Quoted(name), Micros(start - self.origin));
        self.out.write_all(b",\n")?;
        write!(
            self.out,
            r#"{{"name":{name},"cat":"{category}","pid":{pid},"tid":{tid},"ts":{at},"#
        )?;
        match end {
            Some(end) => {
                write!(self.out, r#""ph":"X","dur":{}"#, Micros(end.saturating_sub(start)))
            }
            None => write!(self.out, r#""ph":"i","s":"t""#),
        }?;
        match detail {
            Detail::None => write!(self.out, "}}"),
            Detail::Bytes(bytes) => write!(self.out, r#","args":{{"bytes":{bytes}}}}}"#),
            Detail::Shape { grid, block } => {
                write!(self.out, r#","args":{{"grid":{grid:?},"block":{block:?}}}}}"#)
            }
        }
    }

    /// `spans` are all of one stream's, by their starts.
    fn stream(&mut self, profile: &Profile, spans: &[&Span]) -> io::Result<()> {
        // Each row's thread, and where its last span ends.
        let mut rows = Vec::<(usize, Time)>::new();
        for &&Span { row, device, stream, times: [start, end], detail } in spans {
            let pid = HOST + 1 + device as usize;
            let free = rows.iter().position(|it| it.1 <= start + ROUNDING).unwrap_or(rows.len());
            if free == rows.len() {
                let more = if free == 0 { String::new() } else { format!(", row {}", free + 1) };
                rows.push((self.new_thread(pid, &format!("Stream {stream}{more}"))?, 0));
            }
            let (tid, start) = (rows[free].0, start.max(rows[free].1));
            rows[free].1 = end.max(start);
            let names = [profile.log.rows[row as usize].kind.word(), &profile.names[row as usize]];
            self.event([pid, tid], names, (start, Some(end)), detail)?;
        }
        Ok(())
    }
}

pub(super) fn write(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    let (log, left_out) = (&profile.log, profile.log.left_out);
    write!(
        out,
        r#"{{"displayTimeUnit":"ns","otherData":{{"events_left_out":"{left_out}"}},"traceEvents":["#
    )?;
    let starts = log.spans.iter().map(|it| it.times[0]).chain(log.notes.iter().map(|it| it.start));
    let (origin, last_id) = (starts.fold(log.start, Time::min), HOST + log.devices.len());
    let mut writer = Writer { out, origin, last_id };
    writer.name("process", [HOST; 2], "Host")?;
    for (index, (_, name)) in log.devices.iter().enumerate() {
        writer.out.write_all(b",\n")?;
        writer.name("process", [HOST + 1 + index; 2], name)?;
    }

    let mut threads = Vec::new();
    for Note { name, thread, start, end } in &log.notes {
        let known =
            threads.iter().rposition(|&(known, _)| known == *thread).unwrap_or(threads.len());
        if known == threads.len() {
            threads.push((*thread, writer.new_thread(HOST, &format!("Thread {thread}"))?));
        }
        writer.event([HOST, threads[known].1], ["nvtx", name], (*start, *end), Detail::None)?;
    }

    // Of two that start together, the longer is the replay or the call that the other is in.
    let key = |(index, it): (usize, &Span)| (it.stream, it.times[0], !it.times[1], index);
    // Every program links this, and a heap is far less code than a slice's sort.
    let order = BinaryHeap::from_iter(log.spans.iter().enumerate().map(key)).into_sorted_vec();
    let spans = Vec::from_iter(order.iter().map(|&(.., index)| &log.spans[index]));
    spans
        .chunk_by(|a, b| a.stream == b.stream)
        .try_for_each(|spans| writer.stream(profile, spans))?;
    writer.out.write_all(b"\n]}\n")
}
