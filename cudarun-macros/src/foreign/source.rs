//! The file that a block of declarations is bound to.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use cudarun_ptx::abi::{Binary, Interface, Part};
use cudarun_ptx::{self as ptx, Module};
use cudarun_ptxgen::manifest::{self, Manifest};
use cudarun_ptxgen::syntax::evaluate;
use proc_macro2::{Span, TokenStream};
use syn::{Error, Expr, MetaNameValue};

use super::code::shared_state;
use crate::suggest;

const USAGE: &str = "name the kernels' file, relative to the crate's root: \
                     `#[kernels(cu = \"kernels/blas.cu\")]`, or with `ptx`, `cubin` or `fatbin`";

pub struct Source {
    /// The user's expression for the path.
    pub written: Expr,
    /// Its value, for messages.
    pub path: String,
    pub interface: Interface,
    pub files: Vec<File>,
    /// For CUDA C++, which the build script compiled.
    pub built: Option<BuildOutput>,
}

/// A file to embed.
pub struct File {
    pub absolute: PathBuf,
    /// What `cargo cudarun ptx` calls it.
    pub label: String,
    pub is_text: bool,
    /// What to embed in its place, if it was saved in another form than the runtime reads.
    pub cleaned: Option<String>,
    pub parts: Vec<Part>,
    pub ptx: Option<Ptx>,
}

/// The contents of a file that is text.
pub struct Ptx {
    pub text: String,
    /// Whether it has any [`shared_state`].
    pub has_state: bool,
}

/// What the build script left, whose change must make the macro run again.
pub struct BuildOutput {
    pub variable: String,
    pub manifest: PathBuf,
}

type Loaded = (Interface, Vec<File>, Option<BuildOutput>);

impl Source {
    pub fn read(arguments: TokenStream) -> syn::Result<Self> {
        let argument: MetaNameValue =
            syn::parse2(arguments).map_err(|_| Error::new(Span::call_site(), USAGE))?;
        let load: fn(&str, &Path) -> Result<Loaded, String> = match argument.path.get_ident() {
            Some(key) if key == "ptx" => from_ptx,
            Some(key) if key == "cu" => from_cuda,
            Some(key) if key == "cubin" || key == "fatbin" => from_binary,
            _ => return Err(Error::new_spanned(&argument.path, USAGE)),
        };
        let (path, written) = (evaluate(&argument.value)?, argument.value);
        let root = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
        let (interface, files, built) =
            load(&path, &root).map_err(|message| Error::new_spanned(&written, message))?;
        Ok(Self { written, path, interface, files, built })
    }
}

fn from_ptx(path: &str, root: &Path) -> Result<Loaded, String> {
    if path.ends_with(".cu") {
        return Err(format!("{path} is CUDA C++, not PTX\nhelp: write `cu = \"{path}\"`"));
    }
    let absolute = root.join(path);
    let located = |error: ptx::Error| format!("{path}:{error}");
    let bytes = read(path, &absolute)?;
    let text = ptx::clean(&bytes).map_err(located)?;
    let module = Module::parse(&text).map_err(located)?;
    if module.header.address_bits != 64 {
        return Err(format!(
            "{path} has 32-bit addresses, and drivers run only 64-bit code\n\
             help: build it with `-m64`, or add `.address_size 64` after `.target`"
        ));
    }
    let parts = vec![Part { target: module.header.target, is_native: false }];
    let cleaned = (text.as_bytes() != bytes).then(|| text.to_string());
    let ptx = Some(Ptx { text: text.to_string(), has_state: !shared_state(&module).is_empty() });
    Ok((
        Interface::of(&module),
        vec![File { absolute, label: path.into(), is_text: true, cleaned, parts, ptx }],
        None,
    ))
}

fn from_binary(path: &str, root: &Path) -> Result<Loaded, String> {
    let absolute = root.join(path);
    let Binary { interface, parts } = Binary::read(&read(path, &absolute)?)
        .map_err(|reason| format!("cannot use {path}: {reason}"))?;
    Ok((
        interface,
        vec![File {
            absolute,
            label: path.into(),
            is_text: false,
            cleaned: None,
            parts,
            ptx: None,
        }],
        None,
    ))
}

fn from_cuda(path: &str, root: &Path) -> Result<Loaded, String> {
    let variable = manifest::variable_for(&manifest::portable_path(root, Path::new(path)));
    let Some(folder) = std::env::var_os(&variable).map(PathBuf::from) else {
        read(path, &root.join(path))?;
        return Err(not_built(path, root));
    };
    let damaged = |reason: String| {
        format!("what build.rs made of {path} is unusable: {reason}\nhelp: run `cargo clean`")
    };
    let manifest = Manifest::read(&folder).map_err(damaged)?;
    let (mut interface, mut files) = (Interface::default(), Vec::new());
    for (image, (target, is_native)) in
        manifest.images.iter().filter_map(|image| Some((image, image.image()?)))
    {
        let mut ptx = None;
        if !is_native {
            let (own, mut read, _) = from_ptx(&image.path, &folder).map_err(damaged)?;
            interface.merge(own).map_err(damaged)?;
            ptx = read.pop().and_then(|file| file.ptx);
        }
        let (absolute, label) = (folder.join(&image.path), format!("{path}: {}", image.path));
        files.push(File {
            absolute,
            label,
            is_text: !is_native,
            cleaned: None,
            parts: vec![Part { target, is_native }],
            ptx,
        });
    }
    // Lines of PTX that the user never sees would only mislead.
    interface.kernels.iter_mut().for_each(|kernel| kernel.line = None);
    interface.describe(&manifest.declarations);
    Ok((
        interface,
        files,
        Some(BuildOutput { variable, manifest: folder.join(manifest::FILE_NAME) }),
    ))
}

fn not_built(path: &str, root: &Path) -> String {
    let line = format!("cudarun_ptxgen::Build::new().file({path:?}).compile();");
    if root.join("build.rs").exists() {
        return format!(
            "build.rs does not compile {path}\nhelp: add this line to its `main`:\n    {line}"
        );
    }
    format!(
        "{path} has to be compiled by a build script\n\
         help: run `cargo add --build cudarun-ptxgen --features build`, and put this in \
         build.rs, beside Cargo.toml:\n    \
         fn main() {{\n        {line}\n    }}"
    )
}

fn read(path: &str, absolute: &Path) -> Result<Vec<u8>, String> {
    ptx::read_file(absolute).map_err(|error| {
        if error.kind() != ErrorKind::NotFound {
            return format!("cannot read {path}: {error}");
        }
        let siblings =
            absolute.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten();
        let names = siblings.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
        let wanted = absolute.file_name().unwrap_or_default().to_string_lossy();
        let help = match suggest::nearest(&wanted, names, String::clone) {
            Some(name) => format!("that folder has `{name}`"),
            None => format!("paths start at the crate's root, so this is {}", absolute.display()),
        };
        format!("there is no file {path}\nhelp: {help}")
    })
}
