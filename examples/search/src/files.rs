//! Where a model's files come from, and how text is read.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;

pub(crate) const DAMAGED: &str = "it is cut off or damaged, so delete it and fetch it again";

/// The files of a model, as sentence-transformers saves them.
#[derive(Debug)]
pub enum Files {
    /// They are in this folder.
    Folder(PathBuf),
    /// They are on Hugging Face under this name, and each is fetched when it is first needed.
    #[cfg(feature = "hub")]
    Hub(String),
}

impl Files {
    /// A folder if there is one at `model`, and otherwise a name such as `sentence-transformers/all-MiniLM-L12-v2`.
    pub fn find(model: &Path) -> Result<Self> {
        if model.is_dir() {
            return Ok(Self::Folder(model.into()));
        }
        #[cfg(feature = "hub")]
        if let Some(name) = model.to_str().filter(|name| crate::hub::is_name(name)) {
            return Ok(Self::Hub(name.into()));
        }
        let or_else = match cfg!(feature = "hub") {
            true => "nor a name on Hugging Face, which is OWNER/MODEL",
            false => "and fetching a model needs the feature `hub`",
        };
        anyhow::bail!("{} is not a folder, {or_else}", model.display())
    }

    pub(crate) fn path(&self, file: &str) -> Result<PathBuf> {
        match self {
            Self::Folder(folder) => {
                let path = folder.join(file);
                ensure!(
                    path.exists(),
                    "{} is missing; copy all of the model's files",
                    path.display()
                );
                Ok(path)
            }
            #[cfg(feature = "hub")]
            Self::Hub(name) => crate::hub::fetch(name, file),
        }
    }

    pub(crate) fn json<T: DeserializeOwned>(&self, file: &str) -> Result<T> {
        let path = self.path(file)?;
        serde_json::from_str(&read_text(&path)?)
            .context(DAMAGED)
            .with_context(|| cannot_read(&path))
    }
}

pub(crate) fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

pub(crate) fn read_text(path: &Path) -> Result<String> {
    let bytes = fs::read(path).with_context(|| cannot_read(path))?;
    let (text, encoding, has_errors) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!has_errors, "{} is not {} text; save it as UTF-8", path.display(), encoding.name());
    Ok(text.into_owned())
}

/// Each line of a file that is not blank, with its number.
pub fn read_lines(path: &Path) -> Result<Vec<(usize, String)>> {
    let text = read_text(path)?.replace("\r\n", "\n");
    let lines = (1..).zip(text.split(['\n', '\r']).map(str::trim));
    Ok(lines
        .filter(|(_, line)| !line.is_empty())
        .map(|(number, line)| (number, line.into()))
        .collect())
}
