//! Whatever is left unsaid, the world is valid.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use upland_heightfield::{Heightfield, Layout, Placements};
use upland_world::{Overrides, Settings, World};

/// An ESRI grid, whose values are elevations, that rises from `lowest` in the west.
fn survey(lowest: f32, relief: f32) -> String {
    let row = format!("{lowest} {}\n", lowest + relief);
    format!("ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 500\n{row}{row}")
}

fn open(survey: &str) -> Result<World, upland_world::Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("survey.asc");
    std::fs::write(&path, survey).unwrap();
    World::open(path, &Overrides::default())
}

/// Heights from the deepest sea to beyond any mountain, and many near the highest tree line.
fn height() -> impl Strategy<Value = f32> {
    prop_oneof![-12_000f32..25_000.0, 3990f32..4010.0, -990_000f32..990_000.0]
}

fn relief() -> impl Strategy<Value = f32> {
    prop_oneof![Just(0f32), 0f32..10.0, 0f32..9000.0]
}

#[test]
fn a_survey_above_the_tree_line_opens_with_grass_but_no_trees() {
    let world = open(&survey(4100.0, 50.0)).unwrap();
    let mut trees = Vec::new();
    let mut others = Vec::new();
    for (plants, kind) in world.plants().iter().zip(&world.settings().foliage) {
        let area = upland_heightfield::Area { min: [0.0; 2], max: [100.0; 2] };
        plants.within(area, 0, if kind.is_tree() { &mut trees } else { &mut others }).unwrap();
    }
    assert!(trees.is_empty() && others.len() > 100);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_survey_opens_alone(lowest in height(), relief in relief()) {
        open(&survey(lowest, relief))?;
    }

    #[test]
    fn natural_layers_and_trees_suit_any_survey_and_water(lowest in height(), relief in relief(), level in height()) {
        let text = format!("[terrain]\nheightmap = 'a.asc'\n[water]\nlevel = {level}");
        let mut overrides = Overrides::default();
        overrides.tree_density = Some(50.0);
        World::from_files(&[("world.toml", text.as_bytes()), ("a.asc", survey(lowest, relief).as_bytes())], &overrides)?;
    }

    #[test]
    fn a_games_own_terrain_is_natural_at_any_height(lowest in height(), relief in relief(), level in proptest::option::of(height())) {
        let slope = Heightfield::from_fn(Layout::new(2, 2, [1.0; 2])?, |column, _| lowest + relief * column as f32)?;
        World::natural(slope.into(), level.map(f64::from))?;
    }

    #[test]
    fn keys_that_are_left_out_suit_those_that_are_given(walker in 0.1f64..=20.0, child in 0.1f64..0.8, tree in 0.01f32..=200.0) {
        for height in [walker, child] {
            Settings::from_toml(format!("[walker]\nheight = {height}\n[[foliage]]\nheight = [0.01, {tree}]").as_bytes())?;
        }
    }
}
