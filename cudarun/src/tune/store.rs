//! The tuner's answers on disk.
//!
//! Each is a small text file, named by a hash of its question, and put in place by a rename. So processes need
//! no lock, and a later format, which hashes another first line, has files of its own.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::SystemTime;

use super::timing::Candidate;
use crate::backend::Attribute;
use crate::env;
use crate::error::Result;
use crate::module::Fingerprint;
use crate::ordering::Device;

const FORMAT: &str = "cudarun tuning 1";
/// No more of a file is read. Ours are far shorter.
const MOST_BYTES: u64 = 16 << 10;
/// A file shows no more of a name or a key, though all of it counts.
const MOST_CHARACTERS: usize = 200;

/// One question, and where its answer is kept.
pub(super) struct Entry<'a> {
    path: PathBuf,
    /// All of the file but its last line.
    question: String,
    candidates: &'a [Candidate],
}

/// As part of one line.
fn shown(text: &str) -> String {
    let visible = |c: char| if c.is_control() { ' ' } else { c };
    text.chars().take(MOST_CHARACTERS).map(visible).collect()
}

fn driver(device: &Device) -> Result<String> {
    let (major, minor) = device.driver_version;
    #[cfg(feature = "vulkan")]
    if device.is_vulkan() {
        let driver = &crate::backend::vulkan::devices()?[device.number].driver;
        return Ok(format!("Vulkan {major}.{minor}, {}", shown(driver)));
    }
    Ok(format!("CUDA {major}.{minor}"))
}

impl<'a> Entry<'a> {
    /// `None` if answers are not to be kept.
    pub fn new(device: &Device, key: &str, candidates: &'a [Candidate]) -> Result<Option<Self>> {
        let Some(folder) = env::tuning_folder() else { return Ok(None) };
        let count = device.call(|backend| backend.attribute(Attribute::MULTIPROCESSOR_COUNT))?;
        let all = candidates.iter().fold(Fingerprint::default().and(key.as_bytes()), |all, it| {
            all.and(it.name.as_bytes()).and_word(it.trial.as_ref().map_or(0, |it| it.code().0))
        });
        let (name, key, driver) = (shown(&device.name), shown(key), driver(device)?);
        let question = format!(
            "{FORMAT}\ngpu: {name}, with {count} multiprocessors\ndriver: {driver}\n\
             key: {key}\nfingerprint: {:016x}\n",
            all.0
        );
        let name = format!("{:016x}.txt", Fingerprint::default().and(question.as_bytes()).0);
        Ok(Some(Self { path: folder.join(name), question, candidates }))
    }

    fn text(&self, best: usize) -> String {
        format!("{}best: {best}, {}\n", self.question, shown(&self.candidates[best].name))
    }

    /// The index of the best candidate, if the file gives one that can run.
    pub fn read(&self) -> Option<usize> {
        // Opening a pipe would block.
        fs::metadata(&self.path).ok().filter(fs::Metadata::is_file)?;
        let mut text = String::new();
        File::open(&self.path).ok()?.take(MOST_BYTES).read_to_string(&mut text).ok()?;
        let words = || text.trim_start_matches('\u{FEFF}').split_whitespace();
        let mut usable = (0..self.candidates.len()).filter(|&it| self.candidates[it].trial.is_ok());
        usable.find(|&index| words().eq(self.text(index).split_whitespace()))
    }

    /// The answer is good without the file, so a failure is only mentioned.
    pub fn write(&self, best: usize) {
        static MENTIONED: Once = Once::new();
        if let Err(error) = self.replace(best) {
            MENTIONED.call_once(|| {
                eprintln!(
                    "cudarun: cannot keep the result of tuning in {}: {error}; set CUDARUN_TUNING to a \
                     folder that can be written, or to `off`",
                    self.path.display()
                );
            });
        }
    }

    fn replace(&self, best: usize) -> io::Result<()> {
        self.path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let beside = |end| self.path.with_extension(format!("{}-{now}.{end}", std::process::id()));
        let fresh = beside("new");
        let mut file = File::create_new(&fresh)?;
        let written = file.write_all(self.text(best).as_bytes());
        drop(file);
        let placed = written.and_then(|()| {
            if self.path.symlink_metadata().is_ok() && self.read().is_none() {
                set_aside(&self.path, &beside("unreadable"))?;
            }
            fs::rename(&fresh, &self.path)
        });
        placed.inspect_err(|_| _ = fs::remove_file(&fresh))
    }
}

/// What we cannot read may be somebody's all the same. Another process may have moved it first.
fn set_aside(from: &Path, to: &Path) -> io::Result<()> {
    match fs::rename(from, to) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        moved => moved,
    }
}
