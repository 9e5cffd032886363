//! What each crate must not know.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::in_project;

const GL: [&str; 3] = ["glium", "glutin", "egui"];
const WINDOW: [&str; 1] = ["winit"];
const PHYSICS: [&str; 1] = ["rapier3d"];
const FILES: [&str; 2] = ["upland-formats", "image"];

/// Its dependencies, and those of the workspace's crates among them.
fn known(packages: &[Value], name: &str, all_the_way: bool) -> BTreeSet<String> {
    let package = packages.iter().filter(|package| package["name"] == name);
    let direct = package
        .flat_map(|package| package["dependencies"].as_array().unwrap())
        .filter(|dependency| dependency["kind"].is_null());
    let direct: Vec<&str> = direct.map(|dependency| dependency["name"].as_str().unwrap()).collect();
    direct
        .iter()
        .filter(|_| all_the_way)
        .flat_map(|name| known(packages, name, true))
        .chain(direct.iter().map(|&name| name.into()))
        .collect()
}

#[test]
fn each_crate_keeps_to_its_job() {
    let output = std::process::Command::new(env!("CARGO"))
        .args(["metadata", "--no-deps", "--format-version=1"])
        .current_dir(in_project(""))
        .output()
        .unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let packages = metadata["packages"].as_array().unwrap();
    let rules: [(&[&str], &[&[&str]]); _] = [
        (
            &[
                "upland-animation",
                "upland-heightfield",
                "upland-mesh",
                "upland-model",
                "upland-scene",
                "upland-nav",
                "upland-audio",
                "upland-particles",
                "upland-features",
                "upland-structures",
            ],
            &[&GL, &WINDOW, &PHYSICS, &FILES],
        ),
        (&["upland-formats", "upland-maps", "upland-world", "upland-look", "upland-ship"], &[&GL, &WINDOW, &PHYSICS]),
        (&["upland-formats"], &[&["upland-mesh"]]),
        (&["upland-physics"], &[&GL, &WINDOW, &FILES]),
        (&["upland-sim"], &[&GL, &WINDOW, &["kira"]]),
        (&["upland-render"], &[&WINDOW, &PHYSICS, &FILES]),
        (&["xtask"], &[&["upland-demo", "upland-assets"]]),
    ];
    for (name, banned) in rules.iter().flat_map(|(names, banned)| names.iter().map(move |name| (name, banned.concat())))
    {
        let known = known(packages, name, true);
        assert!(!known.is_empty() && banned.iter().all(|banned| !known.contains(*banned)), "{name} knows {known:?}");
    }
    let names = packages.iter().map(|package| package["name"].as_str().unwrap());
    assert_eq!(
        names.filter(|name| known(packages, name, false).contains("rapier3d")).collect::<Vec<_>>(),
        ["upland-physics"]
    );
    for game in ["upland-demo", "upland-orienteering", "upland-rally"] {
        let mut known = known(packages, game, false);
        known.retain(|name| name.starts_with("upland") && !["upland-editor", "upland-ship"].contains(&name.as_str()));
        assert!(known.iter().eq(["upland-app"]));
    }
}

/// Every crate that is built for one of Upland's, with these of its features and no others.
fn built_for(package: &str, features: &str) -> BTreeSet<String> {
    let output = std::process::Command::new(env!("CARGO"))
        .args(["tree", "--offline", "--edges=normal", "--prefix=none", "--no-default-features"])
        .args(["--package", package, "--features", features])
        .current_dir(in_project(""))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let lines = String::from_utf8(output.stdout).unwrap();
    lines.lines().filter_map(|line| Some(line.split(' ').next()?.to_owned())).collect()
}

#[test]
fn a_server_builds_no_graphics_sound_or_reader_that_it_did_not_ask_for() {
    let built = built_for("upland-sim", "");
    assert!(built.contains("rapier3d"));
    for unwanted in ["glium", "glutin", "winit", "egui", "kira", "symphonia", "cpal", "quick-protobuf", "tiff", "exr"] {
        assert!(!built.contains(unwanted), "it builds {unwanted}");
    }
}

#[test]
fn each_reader_comes_with_its_own_feature_through_every_layer() {
    let readers = [("exr", "exr"), ("hgt", "zip"), ("maps", "quick-protobuf"), ("tiff", "tiff")];
    for package in ["upland-world", "upland-sim", "upland-app", "upland-editor"] {
        for (feature, _) in readers {
            let built = built_for(package, feature);
            for (its_feature, library) in readers {
                assert_eq!(built.contains(library), its_feature == feature, "{library} in {package}/{feature}");
            }
        }
        let built = built_for(package, "default");
        assert!(readers.iter().all(|(_, library)| built.contains(*library)), "{package} lacks a reader by default");
    }
}

#[test]
fn the_tutorial_shows_the_example_that_is_compiled() {
    let [manual, example] = ["docs/tutorial.md", "crates/app/examples/tutorial.rs"]
        .map(|path| std::fs::read_to_string(in_project(path)).unwrap());
    assert!(manual.contains(example.split_once("\n\n").unwrap().1));
}
