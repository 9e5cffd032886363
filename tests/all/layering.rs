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

#[test]
fn the_tutorial_shows_the_example_that_is_compiled() {
    let [manual, example] = ["docs/tutorial.md", "crates/app/examples/tutorial.rs"]
        .map(|path| std::fs::read_to_string(in_project(path)).unwrap());
    assert!(manual.contains(example.split_once("\n\n").unwrap().1));
}
