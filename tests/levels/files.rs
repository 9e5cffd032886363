//! Features in `world.toml`, packs and the program's output.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use upland_app::formats::read_model;
use upland_app::prelude::*;
use upland_app::world::features::{Operation, Road, Value};
use upland_app::world::{Template, create_folder_from};

use crate::{RIVER, level, meadow};

/// What the program prints.
fn upland(arguments: &[&str], world: &Path, input: &str) -> Outcome<String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_upland-under-test"));
    let mut child = command.args(arguments).arg(world).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    child.stdin.take().ok_or("no input")?.write_all(input.as_bytes())?;
    let output = child.wait_with_output()?;
    assert!(output.status.success());
    Ok(String::from_utf8(output.stdout)?)
}

#[test]
fn a_bad_feature_gets_its_line_its_cause_and_a_remedy() {
    let cases = [
        (
            "[[roads]]\nwidth = 5\npoints = [[10, 10]]",
            "line 5: points needs at least 2 different points, but has 1: add more",
        ),
        (
            "[[pads]]\noutline = [[0, 0], [9, 9], [9, 0], [0, 9]]",
            "line 4: the outline crosses itself near [4.5, 4.5]: list",
        ),
        ("[[lakes]]\nposition = [99, 99]\nlevel = 99", "line 4: the lake is not in a hollow"),
        (
            "[[areas]]\noutline = [[0, 0], [9, 0], [9, 9]]\nlayer = 'lava'",
            "line 5: there is no layer `lava`: use one of grass",
        ),
        ("[[roads]]\npoints = [[1, 2, 3], [4, 5, 6]]", "line 4: this has too many values: a point is [x, z]"),
        ("[roads]\npoints = [[1, 1], [9, 9]]", "line 3: invalid type: map, expected a sequence: there may be many"),
        ("[[rivers]]\npoints = [[1, 1], [9, 4700000]]", "line 4: points must be along at most 1,000 km"),
        (
            &"[[roads]]\npoints = [[1, 1], [200, 9]]\n".repeat(400),
            "line 4: too many roads or rivers lie over each other near",
        ),
    ];
    for (tables, due) in cases {
        let message = level(meadow, tables).unwrap_err().to_string();
        assert!(message.contains(due), "{message}");
    }
}

#[test]
fn a_marker_keeps_its_values_as_they_were_typed() -> Outcome {
    let world =
        level(meadow, "[[Markers]]\nName = 'Chest'\nposition = [50, 5]\nvalues = { Gold = 3, Note = 'A\\B' }\n")?;
    let marker = &world.markers()?[0];
    assert_eq!((&*marker.settings.name, marker.position.y), ("Chest", 99.0));
    assert_eq!(
        Vec::from_iter(marker.settings.values.clone()),
        [("Gold".into(), Value::Integer(3)), ("Note".into(), Value::Text("A\\B".into()))]
    );
    Ok(())
}

#[test]
fn probe_tells_the_water_and_the_surface_of_a_pack_that_was_changed_in_play() -> Outcome {
    let field = "[[terrain.layers]]\n[[terrain.layers]]\nname = '=Wet, sand'\ntexture = 'builtin:sand'\ncoverage = 0\n\
        [[areas]]\noutline = [[10, 10], [40, 10], [40, 40], [10, 40]]\nlayer = '=Wet, sand'\n";
    let world = level(meadow, &format!("{field}{RIVER}"))?;
    world.apply(Operation::add(Road::through([[100.0, 60.0], [100.0, 200.0]])))?;
    let folder = tempfile::tempdir()?;
    let pack = folder.path().join("level.upland");
    world.pack(&pack, &mut |_| ())?;

    let printed = upland(&["probe", "--details"], &pack, "20,20\n200,20\n100,128\n-5,0\n")?;
    let details: Vec<&str> = printed.lines().filter_map(|line| line.splitn(5, ',').nth(4)).collect();
    let river = world.water_at(100.0, 128.0)?.ok_or("the river is dry")?.level;
    assert_eq!(details, ["water,surface", ",\"'=Wet, sand\"", ",grass", &format!("{river:.6},asphalt"), ","]);
    Ok(())
}

#[test]
fn the_valley_opens_with_no_warning_and_has_its_bridges() -> Outcome {
    let folder = tempfile::tempdir()?;
    create_folder_from(folder.path(), Template::Valley, 7, 1025)?;
    let world = World::open(folder.path(), &Overrides::default())?;
    assert_eq!(world.warnings(), [""; 0]);
    let features = world.features();
    let mut bridged: Vec<_> = features.roads_in(world.terrain().layout().area());
    bridged.retain(|road| road.has_bridge());
    bridged.dedup_by_key(|road| road.id());
    assert_eq!(bridged.len(), 2);
    Ok(())
}

#[test]
fn an_export_has_the_shaped_ground_and_all_that_stands_on_it() -> Outcome {
    let house = "[[buildings]]\noutline = [[10, 10], [22, 10], [22, 18], [10, 18]]\nheight = 30\nroof = 'flat'\n";
    let world = level(|_, _| 100.0, &format!("{RIVER}{house}[[props]]\nmodel = 'box.glb'\nposition = [300, 9]\n"))?;
    let folder = tempfile::tempdir()?;
    let [pack, mesh] = ["level.upland", "level.glb"].map(|name| folder.path().join(name));
    world.pack(&pack, &mut |_| ())?;
    let exported = |options: &[&str]| -> Outcome<_> {
        upland(&[&["export", "-o", &mesh.to_string_lossy()], options].concat(), &pack, "")?;
        Ok(read_model(&std::fs::read(&mesh)?, &mut |_| unreachable!())?.model.bounds().ok_or("it is empty")?)
    };
    let ground = exported(&["--ground-only"])?;
    assert!(ground.min.y < 97.6 && ground.max.y < 101.0 && ground.max.x == 256.0, "{ground:?}");
    let all = exported(&[])?;
    assert!((all.max.y - 130.16).abs() < 0.01 && all.max.x == 301.0, "{all:?}");
    Ok(())
}
