//! Fetches files from Hugging Face, into the cache that its other clients use too.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use hf_hub::progress::{DownloadEvent, ProgressEvent, ProgressHandler};
use hf_hub::{HFClientSync, HFError};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub fn is_name(text: &str) -> bool {
    let is_word = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_alphanumeric())
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    text.split_once('/').is_some_and(|(owner, model)| is_word(owner) && is_word(model))
}

/// A file that was fetched before needs no network.
pub fn fetch(name: &str, file: &str) -> Result<PathBuf> {
    let (owner, model) = hf_hub::split_id(name);
    let repository = HFClientSync::new()?.model(owner, model);
    if let Ok(path) = repository.download_file().filename(file).local_files_only(true).send() {
        return Ok(path);
    }
    let style = ProgressStyle::with_template("fetching {msg} {wide_bar} {bytes}/{total_bytes}")?;
    let bar = ProgressBar::no_length().with_style(style).with_message(file.to_owned());
    let bar = Bar(bar.with_finish(ProgressFinish::AndClear));
    match repository.download_file().filename(file).progress(bar).send() {
        Ok(path) => Ok(path),
        Err(HFError::EntryNotFound { .. }) => bail!(
            "Hugging Face has no {file} for {name}; \
             name a model that sentence-transformers saved, with its weights as safetensors"
        ),
        Err(error) => bail!(
            "cannot fetch {name} from Hugging Face ({}); \
             check the name and the network, or give `--model` a folder that has the model",
            anyhow!(error).root_cause()
        ),
    }
}

struct Bar(ProgressBar);

impl ProgressHandler for Bar {
    fn on_progress(&self, event: &ProgressEvent) {
        let ProgressEvent::Download(event) = event else { return };
        match event {
            DownloadEvent::Start { total_bytes, .. } => self.0.set_length(*total_bytes),
            DownloadEvent::Progress { files } => {
                files.iter().for_each(|file| self.0.set_position(file.bytes_completed));
            }
            DownloadEvent::AggregateProgress { bytes_completed, .. } => {
                self.0.set_position(*bytes_completed);
            }
            DownloadEvent::Complete => self.0.finish_and_clear(),
        }
    }
}
