//! Which candidate wins, and the answers on disk. The stand-in's clock counts a graph's steps.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use cudarun::jit::Code;
use cudarun::prelude::*;
use cudarun::{ErrorKind, Result};
use cudarun_tests::assert_fails;
use cudarun_tests::isolate::{is_child, isolated};

use crate::harness::*;
use crate::trials::add;

fn prepare(command: &mut Command, settings: &str, folder: impl AsRef<Path>) {
    use_driver(command.env("STAND_IN", settings), &stand_in_path());
    command.env("CUDARUN_TUNING", folder.as_ref());
}

/// The winner, and whether any trial ran. Each `N` is another place in the program, so it asks the disk.
fn tune<const N: u32>(key: &str, candidates: &[u32]) -> Result<(u32, bool)> {
    let gpu = Gpu::open(0)?;
    let mut x = gpu.zeros(1)?;
    let best = gpu.tune(key, candidates, |s, launches| {
        (0..launches).try_for_each(|_| add(s.over(1), &mut x, N, 9))
    })?;
    Ok((best, !calls_about(&["GraphLaunch"]).is_empty()))
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let mut all: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    all.sort();
    all
}

#[test]
fn the_fastest_wins_and_other_processes_learn_it() {
    let scratch = Scratch::new("processes");
    let devices =
        [("", false), ("", true), ("version=12040", false), ("", true), ("version=12040", true)];
    for (settings, is_known) in devices.into_iter().take(if is_child() { 1 } else { 5 }) {
        isolated(
            |command| prepare(command.env("IS_KNOWN", is_known.to_string()), settings, &scratch.0),
            || {
                let is_known = std::env::var("IS_KNOWN").unwrap() == "true";
                assert_eq!(tune::<0>("a", &[5, 2, 3, 40])?, (2, !is_known));
                Ok(())
            },
        );
    }
    assert!(is_child() || files(&scratch.0).len() == 2);
}

#[test]
fn an_answer_is_for_its_key_candidates_and_code() {
    let scratch = Scratch::new("questions");
    isolated(
        |command| prepare(command, "", &scratch.0),
        || {
            let long = "é\n".repeat(50_000);
            assert_eq!(tune::<0>(&long, &[3, 1])?, (1, true));
            assert_eq!(tune::<1>(&long, &[3, 1])?, (1, false));
            assert_eq!(tune::<1>(&format!("{long}."), &[3, 1])?, (1, true));
            assert_eq!(tune::<1>(&long, &[1, 3])?, (1, true));

            let gpu = Gpu::open(0)?;
            for (body, runs) in [("ret;", true), ("exit;", true), ("ret;", false)] {
                let text = format!(
                    ".version 7.0\n.target sm_70\n.address_size 64\n.entry k() {{ {body} }}"
                );
                let k = gpu.load(&Code::ptx(&text))?.function::<()>("k")?;
                // The key's hash tells the calls apart in memory, and its text is the same on disk.
                #[derive(Hash)]
                struct Unseen(bool, &'static str);
                impl std::fmt::Debug for Unseen {
                    fn fmt(&self, _: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                        Ok(())
                    }
                }
                // SAFETY: the stand-in runs nothing.
                gpu.tune(Unseen(runs, body), &[1], |s, it| unsafe { k.launch(s.over(it)) })?;
                assert_eq!(!calls_about(&["GraphLaunch"]).is_empty(), runs);
            }
            Ok(())
        },
    );
}

#[test]
fn a_file_of_format_1_is_read_however_it_was_saved() {
    let scratch = Scratch::new("format");
    let text = "\u{FEFF}cudarun tuning 1\r\ngpu: Stand-in, with 4 multiprocessors\r\ndriver: CUDA 13.0\r\n\
                key: (4, \"a\")\r\nfingerprint: cb7867390baaa556\r\nbest: 1, 3  ";
    isolated(
        |command| prepare(command, "", &scratch.0),
        || {
            scratch.write("dec7985334d7749a.txt", text.as_bytes());
            let gpu = Gpu::open(0)?;
            let mut x = gpu.zeros::<u8>(1)?;
            let best =
                gpu.tune((4, "a"), &[1, 3], |s, it| (0..it).try_for_each(|_| s.zero(&mut x)))?;
            assert_eq!((best, files(&scratch.0).len()), (3, 1), "the slower one, as the file says");
            Ok(())
        },
    );
}

#[test]
fn a_damaged_or_foreign_file_is_kept_and_the_answer_is_found_again() {
    let scratch = Scratch::new("damage");
    isolated(
        |command| prepare(command, "", &scratch.0),
        || {
            tune::<0>("a", &[3, 1])?;
            let path = files(&scratch.0).remove(0);
            let good = fs::read_to_string(&path).unwrap();
            type Tune = fn(&str, &[u32]) -> Result<(u32, bool)>;
            let damages: [(Vec<u8>, Tune); 6] = [
                (Vec::new(), tune::<1>),
                (good[..good.len() - 4].into(), tune::<2>),
                (good.replace("best: 1", "best: 7").into(), tune::<3>),
                (good.replace("tuning 1", "tuning 2").into(), tune::<4>),
                (vec![0xFF; 1 << 20], tune::<5>),
                (format!("{good}and more").into(), tune::<6>),
            ];
            for (bytes, tune) in damages {
                fs::write(&path, &bytes).unwrap();
                assert_eq!(tune("a", &[3, 1])?, (1, true));
                assert_eq!(fs::read_to_string(&path).unwrap(), good);
                assert!(files(&scratch.0).iter().any(|it| fs::read(it).unwrap() == bytes));
            }
            assert_eq!(files(&scratch.0).len(), 7);
            fs::remove_file(&path).and(fs::create_dir(&path)).unwrap();
            assert_eq!(tune::<7>("a", &[3, 1])?, (1, true));
            assert_eq!(tune::<8>("a", &[3, 1])?, (1, false));
            Ok(())
        },
    );
}

#[test]
fn writers_at_once_leave_one_whole_file() {
    let scratch = Scratch::new("writers");
    isolated(
        |command| prepare(command, "", &scratch.0),
        || {
            for key in 0..8 {
                let (key, all) = (&key.to_string(), [tune::<0>, tune::<1>, tune::<2>, tune::<3>]);
                std::thread::scope(|scope| {
                    for tune in all {
                        scope.spawn(move || tune(key, &[1]).unwrap());
                    }
                });
                calls();
                assert_eq!(tune::<4>(key, &[1])?, (1, false));
            }
            assert_eq!(files(&scratch.0).len(), 8);
            Ok(())
        },
    );
}

#[test]
fn a_folder_that_cannot_be_written_only_costs_the_memory() {
    let scratch = Scratch::new("unwritable");
    isolated(
        |command| prepare(command, "", scratch.write("file", b"mine")),
        || {
            assert_eq!([tune::<0>("a", &[3, 1])?, tune::<1>("a", &[3, 1])?], [(1, true); 2]);
            assert_eq!(tune::<1>("a", &[3, 1])?, (1, false));
            assert_eq!(fs::read(scratch.0.join("file")).unwrap(), b"mine");
            Ok(())
        },
    );
}

#[test]
fn the_usual_folder_is_the_cache_unless_that_is_off() {
    let scratch = Scratch::new("home");
    for choice in ["Off", ""].into_iter().take(if is_child() { 1 } else { 2 }) {
        isolated(
            |command| {
                prepare(command.env("HOME", &scratch.0).env_remove("XDG_CACHE_HOME"), "", choice)
            },
            || tune::<0>("a", &[3, 1]).map(drop),
        );
        assert!(
            is_child() || scratch.0.join(".cache/cudarun/tuning").exists() == choice.is_empty()
        );
    }
}

#[test]
fn without_room_for_a_copy_no_trial_runs() {
    isolated(
        |command| prepare(command, "memory=30000000", "off"),
        || {
            let gpu = open_without_pool()?;
            let mut x = gpu.zeros(5_000_000)?;
            let outcome = gpu.tune((), &[1], |s, it| add(s.over(it), &mut x, 1, 9));
            assert_fails(outcome, ErrorKind::OutOfMemory, &["a copy of what the trials write"]);
            assert_eq!(calls_about(&["GraphLaunch"]), [""; 0]);
            // Only the part that is written is copied.
            gpu.tune((), &[1], |s, it| add(s.over(it), &mut x.slice_mut(..1000), 1, 9)).map(drop)
        },
    );
}
