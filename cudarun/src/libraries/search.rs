//! Finds and loads a library.

use std::fmt::{self, Write};
use std::path::{Path, PathBuf};

use cudarun_ptxgen::places;

use crate::env;
use crate::error::{Error, ErrorKind, Result};
use crate::library::{self, OpenFailure};

/// A file's name, and the first CUDA version whose driver can run it.
pub type File = (&'static str, u32);

pub struct Library {
    pub name: &'static str,
    /// It gives the path in place of the search.
    pub variable: &'static str,
    /// Newest first.
    pub linux: &'static [File],
    pub windows: &'static [File],
    /// NVIDIA's wheels for CUDA 13 and 12.
    pub wheels: [&'static str; 2],
    pub conda: &'static str,
}

/// A library that is never unloaded, as it has state and threads of its own.
pub struct Loaded {
    name: &'static str,
    path: PathBuf,
    library: &'static libloading::Library,
}

impl Library {
    /// Loads the best copy that a driver for CUDA `major` can run.
    pub fn load(&self, major: u32) -> Result<Loaded> {
        let mut tried = String::new();
        if let Some(path) = env::library(self.variable) {
            return self.open(&path, &mut tried).ok_or_else(|| {
                let (name, variable, path) = (self.name, self.variable, path.display());
                let message = format!(
                    "cannot load {name} from {path}.{tried}\n{variable} names that path: correct \
                     it, or unset it to search."
                );
                Error::new(ErrorKind::NoLibrary, message)
            });
        }
        let all = if cfg!(windows) { self.windows } else { self.linux };
        let files: Vec<&str> = all.iter().filter(|file| file.1 <= major).map(|it| it.0).collect();
        // A bare name also finds a copy that a framework has loaded, so that the process has only one.
        if let Some(loaded) = files.iter().find_map(|file| self.open(file.as_ref(), &mut tried)) {
            return Ok(loaded);
        }
        let folders = folders(major);
        let mut paths = folders.iter().flat_map(|it| files.iter().map(|file| it.join(file)));
        let found = paths.find_map(|path| self.open(&path, &mut tried));
        found.ok_or_else(|| self.not_found(major, &files, &folders, &tried))
    }

    /// Notes a file that is there but does not load in `tried`.
    fn open(&self, path: &Path, tried: &mut String) -> Option<Loaded> {
        // SAFETY: by its name or the user's word this is NVIDIA's library, whose initialisers are sound.
        match unsafe { library::open(path) } {
            Ok(library) => {
                let library = Box::leak(Box::new(library));
                return Some(Loaded { name: self.name, path: path.into(), library });
            }
            Err(OpenFailure::Absent) => {}
            Err(OpenFailure::Broken(reason)) => {
                let _ = write!(tried, "\n{} does not load: {reason}", path.display());
            }
        }
        None
    }

    fn not_found(&self, major: u32, files: &[&str], folders: &[PathBuf], broken: &str) -> Error {
        let Self { name, variable, conda, .. } = self;
        let message = if files.is_empty() {
            format!(
                "cudarun knows no {name} for this system and a CUDA {major} driver; update the \
                 driver, or set {variable} to the library's path"
            )
        } else {
            let folders: Vec<_> =
                folders.iter().map(|it| format!("\n  {}", it.display())).collect();
            format!(
                "found no {name}. Tried {} in:\n  the system's search path{}{broken}\nInstall it with \
                 `pip install {}`, `conda install -c conda-forge {conda}` or your system's NVIDIA \
                 packages, or set {variable} to its path.",
                files.join(" and "),
                folders.concat(),
                self.wheels[usize::from(major < 13)],
            )
        };
        Error::new(ErrorKind::NoLibrary, message)
    }
}

/// The folders that may hold libraries, best first and each once.
fn folders(major: u32) -> Vec<PathBuf> {
    let roots = places::roots();
    let mut all: Vec<_> = roots.iter().flat_map(|root| places::library_folders(root)).collect();
    if cfg!(windows) {
        all.extend(places::folders("PATH"));
    }
    let (mut folders, mut seen) = (Vec::new(), Vec::new());
    for folder in all {
        let Ok(real) = folder.canonicalize() else { continue };
        if !seen.contains(&real) && (major >= 13 || !is_cuda_13(&real)) {
            seen.push(real);
            folders.push(folder);
        }
    }
    folders
}

/// Some libraries kept their file's name in CUDA 13, so only the folder tells.
fn is_cuda_13(folder: &Path) -> bool {
    let mut names = folder.iter().filter_map(|name| name.to_str());
    names.any(|name| name == "cu13" || name.starts_with("cuda-13") || name.starts_with("v13."))
}

impl Loaded {
    /// # Safety
    ///
    /// `F` is the type of a pointer to that function.
    pub unsafe fn function<F: Copy>(&self, symbol: &str) -> Option<F> {
        // SAFETY: the caller's promise, and the library is never unloaded.
        unsafe { library::function(self.library, symbol) }
    }

    pub fn lacks(&self, symbol: &str) -> Error {
        let message = format!("{self} has no `{symbol}`; install a version for CUDA 12 or later");
        Error::new(ErrorKind::Unsupported, message)
    }
}

impl fmt::Display for Loaded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name, self.path.display())
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_failed_search_names_the_library_the_places_and_the_cure() {
        let absent = Library {
            name: "cuNONE",
            variable: "CUDARUN_NONE",
            linux: &[("libcudarun-absent.so.13", 13), ("libcudarun-absent.so.12", 12)],
            windows: &[],
            wheels: ["nvidia-none", "nvidia-none-cu12"],
            conda: "libnone",
        };
        let phrases =
            ["found no cuNONE", "search path\n", "\n  /usr/lib", "libnone`", "CUDARUN_NONE"];
        for (major, files, wheel) in [
            (13, "Tried libcudarun-absent.so.13 and libcudarun-absent.so.12 in", "nvidia-none`"),
            (12, "Tried libcudarun-absent.so.12 in", "nvidia-none-cu12`"),
        ] {
            let error = absent.load(major).err().unwrap();
            assert_eq!(error.kind(), ErrorKind::NoLibrary);
            for phrase in phrases.iter().chain(&[files, wheel]) {
                assert!(error.to_string().contains(phrase), "{phrase:?} is not in: {error}");
            }
        }
    }
}
