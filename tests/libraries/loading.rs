//! Finding the libraries, and doing without them.

use std::process::Command;

use cudarun::prelude::*;
use cudarun::{ErrorKind, Result, blas, nvtx};
use cudarun_tests::assert_fails;
use cudarun_tests::isolate::isolated;

use crate::harness::*;
use crate::support::*;

/// The stand-in driver of that version, with no library named, and no place to search but `scratch`.
fn searching(command: &mut Command, scratch: &Scratch, version: u32) {
    let others =
        ["CUDARUN_CUBLAS", "CUDA_HOME", "CUDA_ROOT", "LD_LIBRARY_PATH", "PATH", "PYTHONPATH"];
    others.into_iter().for_each(|variable| _ = command.env_remove(variable));
    command.env("HOME", &scratch.0);
    use_driver(command, &stand_in_path());
    command.env("STAND_IN", format!("version={version},memory=100000000"));
    command.env("CUDA_PATH", scratch.0.join("toolkit")).env("VIRTUAL_ENV", scratch.0.join("venv"));
    command.env("CONDA_PREFIX", scratch.0.join("conda"));
}

/// Loads cuBLAS, with a call that has nothing for it to do.
fn cublas() -> Result<f32> {
    let gpu = Gpu::open(0)?;
    blas::asum(&gpu, &gpu.zeros(0)?)
}

/// Asserts that the copy at `path` is the one loaded, unless the system has its own, which comes first.
fn assert_loads(path: &str) -> Result<()> {
    cublas()?;
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let loaded = maps.lines().find(|line| line.contains("/libcublas.so")).unwrap();
    assert!(
        loaded.ends_with(path) || !loaded.contains(&std::env::var("HOME").unwrap()),
        "{loaded}"
    );
    Ok(())
}

#[test]
fn a_library_is_found_in_a_toolkit_conda_or_a_wheel() {
    let scratch = Scratch::new("found");
    let places = [
        "toolkit/lib64/libcublas.so.13",
        "conda/targets/x86_64-linux/lib/libcublas.so.13",
        "venv/lib/python3.12/site-packages/nvidia/cu13/lib/libcublas.so.13",
        "venv/lib/python3.12/site-packages/nvidia/cublas/lib/libcublas.so.12",
    ];
    for place in places {
        let prepare = |command: &mut Command| {
            let _ = std::fs::remove_dir_all(&scratch.0);
            searching(command, &scratch, 13000);
            command.env("WANTED", scratch.install(place, &[]));
        };
        isolated(prepare, || assert_loads(&std::env::var("WANTED").unwrap()));
    }
}

#[test]
fn nvjitlink_is_found_for_a_library_that_cannot_find_it() {
    let scratch = Scratch::new("dependent");
    let prepare = |command: &mut Command| {
        searching(command, &scratch, 12040);
        let compile = |path: &str, source: &str, arguments: &[&std::ffi::OsStr]| {
            let (source, library) =
                (scratch.write("a.c", source.as_bytes()), scratch.write(path, b""));
            let mut cc = Command::new("cc");
            cc.args(["-shared", "-fPIC", "-o"]).arg(&library).arg(source).args(arguments);
            assert!(cc.status().unwrap().success());
            library
        };
        let name = "-Wl,-soname,libnvJitLink.so.12".as_ref();
        let needed = compile("conda/lib/libnvJitLink.so.12", "int linked() { return 0; }", &[name]);
        let source = "int linked(); int cublasCreate_v2() { return linked(); }";
        command.env("CUDARUN_CUBLAS", compile("apart/libcublas.so.12", source, &[needed.as_ref()]));
    };
    isolated(prepare, || cublas().map(drop));
}

#[test]
fn the_programs_own_folder_is_searched() {
    let scratch = Scratch::new("beside");
    let prepare = |command: &mut Command| {
        scratch.install("app/libcublas.so.13", &[]);
        scratch.install("toolkit/lib64/libcublas.so.13", &[]);
        let program = scratch.0.join("app/program");
        // If this process wrote it, another test's fork could still hold it open, and it would not start.
        let copied = Command::new("cp").arg(command.get_program()).arg(&program).status();
        assert!(copied.unwrap().success());
        let mut moved = Command::new(program);
        moved.args(command.get_args());
        moved.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        searching(&mut moved, &scratch, 13000);
        *command = moved;
    };
    isolated(prepare, || assert_loads("app/libcublas.so.13"));
}

#[test]
fn a_broken_copy_and_one_too_new_for_the_driver_are_passed_over() {
    let scratch = Scratch::new("passed over");
    let prepare = |command: &mut Command| {
        searching(command, &scratch, 12040);
        scratch.install("toolkit/lib64/libcublas.so.13", &[]);
        scratch.write("toolkit/lib64/libcublas.so.12", b"not a library");
        scratch.install("venv/lib/python3.12/site-packages/nvidia/cu13/lib/libcublas.so.12", &[]);
        scratch.install("venv/lib/python3.12/site-packages/nvidia/cublas/lib/libcublas.so.12", &[]);
    };
    isolated(prepare, || assert_loads("nvidia/cublas/lib/libcublas.so.12"));
}

#[test]
fn a_driver_that_is_too_old_is_named() {
    let scratch = Scratch::new("old");
    isolated(
        |command| searching(command, &scratch, 11040),
        || {
            assert_fails(cublas(), ErrorKind::NoLibrary, &["cuBLAS", "CUDA 11 driver", "update"]);
            Ok(())
        },
    );
}

#[test]
fn each_variable_replaces_the_search_and_nvtx_does_without() {
    use cudarun::{fft, nccl, rand, sparse};
    let prepare = |command: &mut Command| {
        use_stand_ins(command).envs(VARIABLES.map(|variable| (variable, "/absent/library.so")));
    };
    isolated(prepare, || {
        let gpu = Gpu::open(0)?;
        let outcomes = [
            cublas().map(drop),
            fft::RealPlan::<f32>::new(&gpu, &[2], 1).map(drop),
            rand::Generator::new(&gpu, rand::Kind::Mtgp32 { seed: 0 }).map(drop),
            sparse::with_handle(&gpu, [], |_, []| Ok(())),
            nccl::Id::new(&gpu).map(drop),
            nvtx::check(),
        ];
        for (outcome, variable) in outcomes.into_iter().zip(VARIABLES) {
            assert_fails(outcome, ErrorKind::NoLibrary, &["/absent/library.so", variable]);
        }
        drop(nvtx::range("unheard"));
        nvtx::mark("unheard");
        assert_eq!(calls_about(&["nvtx"]), [""; 0]);
        Ok(())
    });
}

#[test]
fn a_file_that_is_some_other_library_is_named_as_one() {
    let prepare =
        |command: &mut Command| _ = use_stand_ins(command).env("CUDARUN_CUBLAS", "libm.so.6");
    isolated(prepare, || {
        assert_fails(
            cublas(),
            ErrorKind::NoLibrary,
            &["libm.so.6 is not cuBLAS", "CUDARUN_CUBLAS"],
        );
        Ok(())
    });
}

#[test]
fn a_missing_function_fails_only_its_own_call() {
    let scratch = Scratch::new("lacking");
    let prepare = |command: &mut Command| {
        let lacking = scratch.install("lacking.so", &[("cublasDscal", "cublasDgone")]);
        use_stand_ins(command).env("CUDARUN_DRIVER", &lacking).env("CUDARUN_CUBLAS", &lacking);
    };
    isolated(prepare, || {
        let gpu = Gpu::open(0)?;
        let outcome = blas::scal(&gpu, 2.0, &mut gpu.zeros::<f64>(1)?);
        assert_fails(outcome, ErrorKind::Unsupported, &["lacking.so", "no `cublasDscal_v2_64`"]);
        blas::scal(&gpu, 2.0, &mut gpu.zeros::<f32>(1)?)
    });
}

#[test]
fn nvtx_ranges_nest() {
    with_stand_ins(|| {
        let outer = nvtx::range("outer");
        drop(nvtx::range("in\0ner"));
        nvtx::mark("here");
        drop(outer);
        let wanted = [
            "nvtxRangePushA outer",
            "nvtxRangePushA in ner",
            "nvtxRangePop",
            "nvtxMarkA here",
            "nvtxRangePop",
        ];
        assert_eq!(calls(), wanted);
        nvtx::check()
    });
}

#[test]
#[ignore = "needs NVTX, as a GPU host has"]
fn gpu_nvtx_is_found() -> Result<()> {
    let _range = nvtx::range("a test");
    nvtx::mark("inside it");
    nvtx::check()
}

#[test]
fn no_nvidia_library_is_linked() {
    let mut readelf = Command::new("readelf");
    let output = readelf.arg("-d").arg(std::env::current_exe().unwrap()).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.contains("[libc.so"), "{text}");
    assert!(["[libcu", "[libnv", "[libnccl"].iter().all(|name| !text.contains(name)), "{text}");
}
