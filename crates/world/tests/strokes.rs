//! Strokes keep the promises of tiles, and their files give them back or are refused.

use proptest::prelude::*;
use upland_heightfield::{Heightfield, Layout};
use upland_world::{Channel, Overrides, Settings, Strokes, World};

fn hills(columns: u32, rows: u32) -> World {
    let ground = Heightfield::from_fn(Layout::new(columns, rows, [2.0, 3.0]).unwrap(), |x, z| {
        (x as f32 / 40.0).sin() * 3.0 + z as f32 / 50.0
    });
    World::new(ground.unwrap().into(), Settings::default()).unwrap()
}

/// From a survey of 31 by 31 samples, 8 m apart, and these strokes as files.
fn open(settings: &str, files: &[(String, Vec<u8>)]) -> Result<World, upland_world::Error> {
    let survey = format!(
        "ncols 31\nnrows 31\nxllcorner 0\nyllcorner 0\ncellsize 8\n{}",
        format!("{}\n", "5 ".repeat(31)).repeat(31)
    );
    let strokes = files.last().map(|(name, _)| format!("strokes = '{name}'")).unwrap_or_default();
    let text = format!("[terrain]\nheightmap = 'a.asc'\n{strokes}\n{settings}");
    let own = [("world.toml", text.as_bytes()), ("a.asc", survey.as_bytes())];
    let all: Vec<_> = files.iter().map(|(name, bytes)| (name.as_str(), &bytes[..])).chain(own).collect();
    World::from_files(&all, &Overrides::default())
}

fn files(strokes: &Strokes) -> Vec<(String, Vec<u8>)> {
    strokes.files().unwrap().iter().map(|file| (format!("s/{}", file.name), file.bytes.to_vec())).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn every_level_has_the_finest_samples_and_bounds_that_hold(
        size in prop::sample::select(vec![[257, 257], [300, 140], [513, 131]]),
        patches in prop::collection::vec(([0..300u32, 0..140u32], [1..150u32, 1..40u32], -30.0..30.0f32), 1..4),
    ) {
        let world = hills(size[0], size[1]);
        let mut strokes = world.strokes();
        for (first, size, lift) in patches {
            let values: Vec<f32> = (0..size[0] * size[1]).map(|at| lift * (at as f32 / 17.0).cos()).collect();
            strokes.write(&Channel::Height, first, size, &values);
        }
        world.set_strokes(strokes.clone()).unwrap();
        let terrain = world.terrain();
        let layout = terrain.layout();
        let [surveyed, sculpted] = [&terrain.unshaped(), terrain].map(|terrain| terrain.region(layout.area()).unwrap());
        let lifts = strokes.read(&Channel::Height, [0; 2], size);
        for (at, &height) in sculpted.heights().iter().enumerate() {
            prop_assert_eq!(height, surveyed.heights()[at] + lifts[at]);
            let (column, row) = (at as u32 % size[0], at as u32 / size[0]);
            let (x, z) = (f64::from(column) * 2.0, f64::from(row) * 3.0);
            for level in 1..=layout.root().level {
                let tile = terrain.tile(layout.tile_at(level, x, z).unwrap()).unwrap();
                let bounds = tile.bounds();
                let allowed = if (column | row) % (1 << level) == 0 { 0.0 } else { bounds.error };
                prop_assert!((tile.ground_at(x, z).unwrap().height as f32 - height).abs() <= allowed + 1e-3);
                prop_assert!((bounds.lowest - 1e-3..=bounds.highest + 1e-3).contains(&height));
            }
        }
    }
}

#[test]
fn files_give_every_channel_back_and_follow_another_refine() {
    let mut strokes = open("refine = 8", &[]).unwrap().strokes();
    let channels =
        [Channel::Height, Channel::Holes, Channel::Layer("Grüne Wiese".into()), Channel::Foliage("oak".into())];
    for (channel, row) in channels.iter().zip([120, 20, 60, 200]) {
        strokes.write(channel, [120, row], [17, 17], &[0.75; 17 * 17]);
    }
    strokes.remove_plant([10.125, 200.5]);
    let stored = files(&strokes);
    let read = open("refine = 8", &stored).unwrap().strokes();
    assert!(
        channels.iter().all(|channel| read.read(channel, [0; 2], [241; 2]) == strokes.read(channel, [0; 2], [241; 2]))
    );
    for refine in [1, 16] {
        let world = open(&format!("refine = {refine}"), &stored).unwrap();
        let heights =
            [[128.0, 128.0], [100.0, 128.0], [130.0, 28.0]].map(|[x, z]| world.terrain().height_at(x, z).unwrap());
        assert_eq!(heights, [Some(5.75), Some(5.0), None], "refine {refine}");
    }
}

#[test]
fn a_damaged_or_missing_file_is_refused_by_name() {
    let mut strokes = open("", &[]).unwrap().strokes();
    strokes.write(&Channel::Height, [3, 4], [1, 1], &[2.0]);
    let good = files(&strokes);
    let names_it =
        |files: &[(String, Vec<u8>)], name: &str| open("", files).is_err_and(|error| error.to_string().contains(name));
    assert!(names_it(&good[1..], &good[0].0));
    for at in 0..good[0].1.len() {
        let mut bad = good.clone();
        bad[0].1[at] ^= 0x10;
        assert!(names_it(&bad, &good[0].0), "flipped at {at}");
        bad[0].1.truncate(at);
        assert!(names_it(&bad, &good[0].0), "cut at {at}");
    }
    for (from, to) in [("format = 1", "format = 2"), ("0_0", "../0_0"), ("0_0", "9_0"), ("31", "1")] {
        let mut bad = good.clone();
        bad[1].1 = String::from_utf8_lossy(&good[1].1).replace(from, to).into_bytes();
        assert!(names_it(&bad, &good[1].0), "{to}");
    }
}
