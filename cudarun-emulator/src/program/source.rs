//! Where instructions came from, for diagnostics.

use std::collections::HashMap;
use std::fmt::Write;

use cudarun_ptx::{Location, SourceFile, SourcePoint};

/// How many of the calls that code was inlined through are shown, from each end.
const SHOWN_CALLS: usize = 4;

/// How the paths of the toolkit's headers start, inside an `include` folder.
const TOOLKIT_HEADERS: [&str; 7] =
    ["sm_", "device_", "cuda", "crt/", "cccl/", "cooperative_groups", "__clang_"];

#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub ptx_line: u32,
    /// An index into the module's [`Lines`].
    pub source: Option<u32>,
}

struct Line {
    file: usize,
    number: u32,
    inlined_at: Option<u32>,
}

/// A module's `.file`s and `.loc`s.
#[derive(Default)]
pub(crate) struct Lines {
    paths: Vec<String>,
    lines: Vec<Line>,
    /// For the text being read, each `.file`'s index in `paths`.
    files: HashMap<u32, usize>,
    /// For the function being read, the latest line made for each point.
    latest: HashMap<[u32; 3], u32>,
}

impl Lines {
    pub fn begin_text(&mut self, files: &[SourceFile]) {
        self.files.clear();
        for (file, path) in files.iter().zip(self.paths.len()..) {
            self.files.insert(file.index, path);
        }
        self.paths.extend(files.iter().map(|file| file.path.clone()));
    }

    pub fn begin_function(&mut self) {
        self.latest.clear();
    }

    pub fn add(&mut self, location: Location) -> Option<u32> {
        // A call's own `.loc` comes before those of the code inlined there.
        let inlined_at = location.inlined_at.and_then(|call| {
            let known = self.latest.get(&[call.file, call.line, call.column]).copied();
            known.or_else(|| self.push(call, None))
        });
        self.push(location.at, inlined_at).or(inlined_at)
    }

    /// Line 0 marks code that belongs to no line.
    fn push(&mut self, point: SourcePoint, inlined_at: Option<u32>) -> Option<u32> {
        let file = *self.files.get(&point.file).filter(|_| point.line != 0)?;
        let index = self.lines.len() as u32;
        self.lines.push(Line { file, number: point.line, inlined_at });
        self.latest.insert([point.file, point.line, point.column], index);
        Some(index)
    }

    /// Whether code is from one of the toolkit's headers. In a debug build, `atomicAdd` and
    /// its like are such functions, some with no lines at all.
    pub fn is_toolkit_code(&self, places: &[Place]) -> bool {
        let Some(line) = places.iter().find_map(|place| place.source) else {
            return !self.files.is_empty();
        };
        let path = self.paths[self.lines[line as usize].file].replace('\\', "/");
        let within = path.rsplit_once("/include/").unwrap_or_default().1;
        TOOLKIT_HEADERS.iter().any(|start| within.starts_with(start))
    }

    /// `a.h:3, inlined at b.cu:20 (PTX line 55)`
    pub fn describe(&self, place: Place) -> String {
        let line = |index: u32| &self.lines[index as usize];
        let chain: Vec<_> =
            std::iter::successors(place.source.map(line), |inner| inner.inlined_at.map(line))
                .collect();
        let mut text = String::new();
        for (depth, line) in chain.iter().enumerate() {
            if depth < SHOWN_CALLS || depth + SHOWN_CALLS >= chain.len() {
                let joint = if depth == 0 { "" } else { ", inlined at " };
                let _ = write!(text, "{joint}{}:{}", self.paths[line.file], line.number);
            }
        }
        match text.as_str() {
            "" => format!("PTX line {}", place.ptx_line),
            _ => format!("{text} (PTX line {})", place.ptx_line),
        }
    }
}
