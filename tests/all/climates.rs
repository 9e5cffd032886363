//! Climates, fitted to surveys.

use std::path::{Path, PathBuf};

use upland_app::prelude::*;
use upland_app::world::settings::Foliage;

use crate::upland;

const NAMES: [&str; 5] = ["temperate", "alpine", "desert", "tropical", "tundra"];

/// A kilometre that climbs eastwards between two elevations.
fn survey(folder: &Path, [lowest, highest]: [f32; 2]) -> Outcome<PathBuf> {
    let path = folder.join("survey.asc");
    let row = format!("{lowest} {highest}\n");
    std::fs::write(&path, format!("ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1000\n{row}{row}"))?;
    Ok(path)
}

fn with(climate: impl Into<PathBuf>, latitude: Option<f64>) -> Overrides {
    let mut overrides = Overrides::default();
    overrides.climate = Some(climate.into());
    overrides.heightmap.centre = latitude.map(|latitude| [10.0, latitude]);
    overrides
}

#[test]
fn every_climate_suits_any_survey_and_keeps_its_heights() -> Outcome {
    let folder = tempfile::tempdir()?;
    for span in [[0.0, 0.0], [-400.0, -300.0], [-50.0, 900.0], [4100.0, 4150.0], [200.0, 8800.0]] {
        let path = survey(folder.path(), span)?;
        let height = World::open(&path, &Overrides::default())?.terrain().height_at(300.0, 300.0)?;
        for (name, latitude) in NAMES.into_iter().flat_map(|name| [None, Some(-70.0), Some(5.0)].map(|at| (name, at))) {
            let world = World::open(&path, &with(name.to_uppercase(), latitude))?;
            let fit = world.climate_fit().unwrap();
            assert!(fit.tree_line < fit.snow_line, "{name} {span:?} {fit:?}");
            assert_eq!(world.terrain().height_at(300.0, 300.0)?, height);
        }
    }
    Ok(())
}

#[test]
fn the_tree_line_follows_the_latitude_and_info_says_so() -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = survey(folder.path(), [100.0, 4500.0])?;
    for (latitude, expected) in [(0.0, 3700.0), (47.0, 2050.0), (-43.0, 1250.0), (66.5, 450.0)] {
        let world = World::open(&path, &with("temperate", Some(latitude)))?;
        let trees = world.settings().foliage.iter().filter(|kind| kind.is_tree());
        assert_eq!(trees.map(|kind| kind.altitude.unwrap()[1]).fold(0.0, f32::max), expected);
        assert_eq!(world.settings().terrain.layers.last().unwrap().altitude.unwrap()[0], expected + 800.0);
    }
    let info = upland().arg("info").arg(&path).args(["--climate", "desert", "--centre", "10,47"]).output()?;
    assert!(String::from_utf8(info.stdout)?.contains("at 2050 m and the snow line at 2850 m, as is usual at 47° N"));
    Ok(())
}

#[test]
fn a_climate_of_ones_own_goes_into_a_pack_and_its_mistakes_are_named() -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = survey(folder.path(), [100.0, 600.0])?;
    let [own, pack] = ["moor.toml", "moor.upland"].map(|name| folder.path().join(name));
    std::fs::write(folder.path().join("chalk.jpg"), upland_assets::SAND)?;
    let text =
        "\u{feff}Highest_Tree_Line = 0,4\r\n[[layers]]\r\ntexture = 'chalk.jpg'\r\n[[foliage]]\r\naltitude = [0, 1]";
    std::fs::write(&own, text)?;
    World::open(&path, &with(&own, None))?.pack(&pack, &mut |_| ())?;
    let packed = World::open(&pack, &Overrides::default())?;
    assert_eq!(packed.settings().terrain.layers[0].name(), "chalk");
    assert!(matches!(packed.settings().foliage[..], [Foliage { altitude: Some([_, 300.0]), .. }]));

    for (text, expected) in [
        ("clouds = 0.2", "moor.toml: layers must be"),
        ("[[layers]]\ntextur = 'x'", "line 2: there is no key `textur` here: did you mean `texture`?"),
        ("[[layers]]\naltitude = [2, 1]", "moor.toml: altitude must be"),
        ("[[layers]]\nmask = 'x.png'", "left to world.toml"),
        ("wind = 9\n[[layers]]", "moor.toml: wind must be"),
    ] {
        std::fs::write(&own, text)?;
        let message = World::open(&path, &with(&own, None)).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    assert!(World::open(&path, &with("dessert", None)).unwrap_err().to_string().contains("alpine, desert"));
    Ok(())
}

#[cfg(target_os = "linux")]
#[test]
fn ground_plants_and_sky_take_the_colours_that_they_are_given() -> Outcome {
    use crate::pictures::{from_middle, picture, studio, valley};

    let plants = "[[foliage]]\nmodel = 'builtin:palm'\ngrows = 'everywhere'\ndensity = 1200\n";
    let red = "color = [200, 60, 60]";
    for (table, pitch) in [
        ("[[terrain.layers]]\n", -90.0),
        (plants, -90.0),
        ("clouds = 0\nsky_", 60.0),
        ("clouds = 0\nfov = 10\nhaze_", 5.0),
    ] {
        let redness = |text: &str| -> Outcome<f32> {
            let seen = picture(&mut studio(&valley(text)?, from_middle(40.0, 0.0, pitch))?)?;
            let [red, green, ..] = seen.resized(1, 1).sample([0.5; 2]);
            Ok(red / green)
        };
        let [usual, tinted] = [redness(&table[..table.rfind('\n').unwrap_or(0)])?, redness(&format!("{table}{red}"))?];
        assert!(usual < 1.0 && tinted > 1.15, "{table}: {usual} {tinted}");
    }
    Ok(())
}
