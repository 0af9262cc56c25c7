//! Builds CUDA C++ into PTX, with the toolkit at `CUDA_PATH`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs};

use crate::project::Outcome;
use crate::ptx::Ptx;

#[derive(Clone, Copy, Debug)]
pub enum Compiler {
    NvccOptimised,
    NvccDebug,
    /// The one that `CLANG` names, or else the newest on the path.
    Clang,
}

fn root() -> PathBuf {
    env::var_os("CUDA_PATH").expect("set CUDA_PATH to the CUDA toolkit's folder").into()
}

pub fn tool(name: &str) -> Command {
    Command::new(root().join("bin").join(name))
}

fn clang() -> Command {
    let numbered = (17..40).rev().map(|version| format!("clang-{version}"));
    let mut names = env::var("CLANG").into_iter().chain(numbered).chain(["clang".into()]);
    let name = names.find(|name| Command::new(name).arg("--version").output().is_ok());
    Command::new(name.expect("install clang, or name it in CLANG"))
}

/// Runs `work` in a new folder that holds one file.
pub fn with_file<T>(name: &str, content: &str, work: impl FnOnce(&Path) -> T) -> T {
    static FOLDERS: AtomicUsize = AtomicUsize::new(0);
    let number = FOLDERS.fetch_add(1, Ordering::Relaxed);
    let folder = env::temp_dir().join(format!("cudarun-{}-{number}", std::process::id()));
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join(name), content).unwrap();
    let result = work(&folder);
    fs::remove_dir_all(&folder).unwrap();
    result
}

/// Has `ptxas` assemble a module for sm_90, and gives its account of each kernel's registers and memory.
pub fn assemble(ptx: &str) -> String {
    with_file("module.ptx", ptx, |folder| {
        let mut ptxas = tool("ptxas");
        let arch = if ptx.contains(".target sm_90a") { "-arch=sm_90a" } else { "-arch=sm_90" };
        Outcome::of(ptxas.args([arch, "-v", "module.ptx"]).current_dir(folder)).succeeded()
    })
}

impl Compiler {
    /// Every build has line numbers.
    pub fn build(self, name: &str, source: &str) -> Ptx {
        Ptx::new(self.text(name, source))
    }

    /// The text of what [`Self::build`] gives.
    pub fn text(self, name: &str, source: &str) -> Vec<u8> {
        with_file(name, source, |folder| {
            let (mut command, flags) = match self {
                Self::NvccOptimised => (tool("nvcc"), "-ptx -arch=sm_80 -O3 -lineinfo"),
                Self::NvccDebug => (tool("nvcc"), "-ptx -arch=sm_80 -G"),
                Self::Clang => {
                    // clang includes this header, which a toolkit without cuRAND lacks.
                    fs::write(folder.join("curand_mtgp32_kernel.h"), "").unwrap();
                    let mut clang = clang();
                    clang.arg(format!("--cuda-path={}", root().display()));
                    clang.arg("-I").arg(root().join("include/cccl"));
                    (
                        clang,
                        "-x cuda --cuda-device-only -S --cuda-gpu-arch=sm_80 -O2 \
                         -gline-tables-only -I.",
                    )
                }
            };
            command.args(flags.split(' ')).args([name, "-o", "out.ptx"]).current_dir(folder);
            Outcome::of(&mut command).succeeded();
            fs::read(folder.join("out.ptx")).unwrap()
        })
    }
}
