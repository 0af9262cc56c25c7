//! Each crate and each module uses only those below it.

use std::collections::BTreeMap;

use crate::{first_word, packages, sources};

/// Which of our crates a published one may use, where `?` means only behind a feature. One that is not
/// listed may use none.
const CRATES: &[(&str, &[&str])] = &[
    ("cudarun", &["device", "emulator?", "macros", "ptx", "ptxgen?"]),
    ("cudarun-emulator", &["ptx"]),
    ("cudarun-macros", &["ptx", "ptxgen"]),
    ("cudarun-ptxgen", &["device", "ptx"]),
];

/// From the top down, as `docs/architecture.md` has them.
const RUNTIME: &[&[&str]] = &[
    &["private", "raw"],
    &["algorithms", "jit", "dlpack", "ipc"],
    &["libraries", "texture"],
    &["interop"],
    &["gpu", "packing", "tune"],
    &["verbs", "profile"],
    &["graph"],
    &["launch"],
    &["stream"],
    &["module"],
    &["memory"],
    &["ordering"],
    &["backend"],
    &["check", "device", "tile", "env", "thread_pool", "dylib", "c_check"],
    &["data", "error"],
];

/// The first names of the paths in `text` that start with `crate::`, outside comments.
fn names_from_the_root(text: &str) -> Vec<String> {
    let lines = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    let code = lines.collect::<String>().replace("$crate::", "");
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list[..list.find(';').unwrap_or(list.len())].split(',').collect(),
        None => vec![rest],
    });
    paths.map(|path| first_word(path.trim_start()).to_owned()).collect()
}

/// Each file's top module, and the top modules that it names, directly or through a re-export.
fn uses(folder: &str) -> Vec<(String, String)> {
    let files = sources(folder);
    let (_, lib) = files.iter().find(|(path, _)| path.as_os_str() == "lib.rs").unwrap();
    let mut homes = BTreeMap::new();
    for export in lib.split("\npub use ").skip(1) {
        let Some((home, names)) = export[..export.find(';').unwrap()].split_once("::") else {
            continue;
        };
        let names = names.trim_start_matches('{').split(',');
        homes.extend(names.map(|name| (first_word(name.trim_start()), home)));
    }
    let mut uses = Vec::new();
    for (path, text) in &files {
        let user = first_word(path.to_str().unwrap());
        for name in names_from_the_root(text) {
            let used = homes.get(name.as_str()).copied().unwrap_or(&name);
            uses.push((user.to_owned(), used.to_owned()));
        }
    }
    uses
}

#[test]
fn the_crates_depend_only_downwards_and_hide_no_feature() {
    let mut count = 0;
    for package in packages().iter().filter(|package| package["publish"].is_null()) {
        let name = package["name"].as_str().unwrap();
        let allowed = CRATES.iter().find(|it| it.0 == name).map_or(&[][..], |it| it.1);
        for dependency in package["dependencies"].as_array().unwrap() {
            let ours = dependency["name"].as_str().unwrap().strip_prefix("cudarun-");
            let Some(used) = ours.filter(|_| dependency["kind"] != "dev") else { continue };
            let is_allowed = allowed.contains(&used)
                || dependency["optional"] == true && allowed.contains(&&*format!("{used}?"));
            assert!(is_allowed, "`{name}` uses `cudarun-{used}`");
            count += 1;
        }
        let mut features = package["features"].as_object().unwrap().keys();
        assert_eq!(features.find(|feature| feature.starts_with("__")), None, "in `{name}`");
    }
    assert!(count >= CRATES.len());
}

#[test]
fn the_runtime_depends_only_downwards() {
    let depth = |module: &str| RUNTIME.iter().position(|layer| layer.contains(&module));
    let uses = uses("cudarun/src");
    assert!(uses.contains(&("libraries".into(), "memory".into())));
    for (user, used) in uses.iter().filter(|(user, _)| user != "lib" && user != "bin") {
        let own = depth(user).unwrap_or_else(|| panic!("give `{user}` a layer"));
        assert!(
            user == used || depth(used).is_none_or(|depth| depth > own),
            "`{user}` uses `{used}`"
        );
    }
}

#[test]
fn the_backends_do_not_use_each_other() {
    for (own, other) in [("driver", "emulator::"), ("emulator", "driver::")] {
        for (path, text) in sources(&format!("cudarun/src/backend/{own}")) {
            assert!(!text.contains(other), "{own}/{} names `{other}`", path.display());
        }
    }
}

#[test]
fn the_compiler_and_the_build_helper_share_only_what_lies_below_both() {
    let uses = uses("cudarun-ptxgen/src");
    assert!(uses.contains(&("build".into(), "manifest".into())));
    for (user, used) in uses.iter().filter(|(user, used)| user != used) {
        let is_allowed = match used.as_str() {
            "rust" | "build" => false,
            "cpp" => user == "build",
            _ => true,
        };
        assert!(is_allowed, "`{user}` uses `{used}`");
    }
}
