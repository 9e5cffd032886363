//! Splat maps, for layers and for foliage.

use upland_heightfield::{Placement, Placements};
use upland_mesh::{Channels, Image};
use upland_world::{Overrides, Sampling, World};

const FLAT: &str = "[terrain]\nheightmap = 'flat.r32'\ncell_size = 10\n";

/// A level map, 640 m a side, with `mask.png` beside it.
fn world(settings: &str, mask: &Image) -> World {
    let mut png = Vec::new();
    upland_formats::write_png(mask, &mut png).unwrap();
    let heights = 20f32.to_le_bytes().repeat(65 * 65);
    let text = format!("{FLAT}{settings}");
    let files = [("world.toml", text.as_bytes()), ("flat.r32", &heights), ("mask.png", &png)];
    World::from_files(&files, &Overrides::default()).unwrap()
}

fn packed(world: &World) -> (tempfile::TempDir, World) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.upland");
    world.pack(&path, &mut |_| ()).unwrap();
    (folder, World::open(path, &Overrides::default()).unwrap())
}

fn plants(world: &World) -> Vec<Placement> {
    let mut found = Vec::new();
    world.plants()[0].within(world.terrain().layout().area(), 0, &mut found).unwrap();
    found
}

#[test]
fn each_channel_is_a_mask_of_its_own_even_where_alpha_is_zero() {
    let splat = Image::from_fn(4, 4, |x, _| if x < 2 { [255, 102, 51, 0] } else { [102, 0, 255, 51] });
    let layers =
        ["", "mask_channel = 'red'", "mask_channel = 'Green'", "mask_channel = 'blue'", "mask_channel = 'alpha'"]
            .map(|channel| format!("[[terrain.layers]]\nmask = 'mask.png'\n{channel}\n"));
    let loose = world(&layers.concat(), &splat);
    for world in [&loose, &packed(&loose).1] {
        let percent = |u: f32| -> Vec<f32> {
            let layers = world.settings().terrain.layers.iter();
            layers.map(|layer| (world.layer_mask(layer).unwrap().at([u, 0.5]) * 100.0).round()).collect()
        };
        assert_eq!(percent(0.1), [0.0, 100.0, 40.0, 20.0, 0.0]);
        assert_eq!(percent(0.5), [7.0, 70.0, 20.0, 60.0, 10.0]);
        assert_eq!(percent(0.9), [8.0, 40.0, 0.0, 100.0, 20.0]);
    }
}

#[test]
fn a_mask_thins_plants_and_their_cover_and_moves_none() {
    // Green is full in the north-west, half in the north-east, and empty in the south.
    let splat = Image::from_fn(64, 64, |x, y| {
        [
            0,
            if y >= 32 {
                0
            } else if x < 32 {
                255
            } else {
                128
            },
            255,
            0,
        ]
    });
    let kind = "[[foliage]]\ngrows = 'everywhere'\n";
    let open = world(kind, &splat);
    let masked = world(&format!("{kind}mask = 'mask.png'\nmask_channel = 'green'"), &splat);
    let all = plants(&open);
    let kept = plants(&masked);
    assert!(kept.iter().all(|plant| all.contains(plant)));
    let share = |west: f64, north: f64| {
        let count = |plants: &[Placement]| {
            let is_inside = |x: f64, z: f64| (west..west + 310.0).contains(&x) && (north..north + 310.0).contains(&z);
            plants.iter().filter(|plant| is_inside(plant.position.x, plant.position.z)).count() as f64
        };
        count(&kept) / count(&all)
    };
    assert_eq!([share(0.0, 0.0), share(0.0, 330.0), share(330.0, 330.0)], [1.0, 0.0, 0.0]);
    assert!((share(330.0, 0.0) - 0.5).abs() < 0.05);
    assert_eq!(plants(&packed(&masked).1), kept);

    let quarters =
        Sampling { first: [160.0; 2], spacing: [320.0; 2], size: [2, 2], heights: &[20.0; 4], steepness: &[0.0; 4] };
    let cover = masked.tree_cover(&quarters);
    assert_eq!([cover[0], cover[2], cover[3]], [open.tree_cover(&quarters)[0], 0.0, 0.0]);
    assert!(cover[1] > 0.0 && cover[1] < cover[0]);
}

#[test]
fn asking_for_alpha_where_there_is_none_is_warned_of() {
    let opaque = Image::from_fn(2, 2, |_, _| [9, 9, 9, 255]).with_channels(Channels::Rgb);
    let world = world("[[terrain.layers]]\nmask = 'mask.png'\nmask_channel = 'alpha'", &opaque);
    assert!(world.warnings()[0].starts_with("mask.png has no alpha channel"));
}
