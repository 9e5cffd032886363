//! Roads, water, buildings and props in the picture, as operations change them.

use upland_app::formats::write_glb;
use upland_app::mesh::{Image, Loading, Model, Part};
use upland_app::prelude::*;
use upland_app::world::features::{Building, Feature, Lake, Operation, Prop, River, Road};
use upland_app::{Pose, Studio, offscreen_renderer};

const SIZE: [u32; 2] = [320, 200];

/// 512 m of grass that rises gently to the north.
fn lawn(look: &str) -> Outcome<(World, Studio)> {
    let heights: Vec<u8> = (0..257 * 257).flat_map(|at| (50.0 - 0.04 * (at / 257) as f32).to_le_bytes()).collect();
    let mut model = Vec::new();
    write_glb(&Model::new(vec![Part::new(Geometry::cuboid([6.0; 3]))]), &mut model)?;
    let text = format!(
        "[terrain]\nheightmap = 'lawn.r32'\ncell_size = 2\n[[terrain.layers]]\n[view]\nlook = '{look}'\nclouds = 0\n\
        [[props]]\nmodel = 'box.glb'\nposition = [500, 500]\n"
    );
    let files = [("world.toml", text.as_bytes()), ("lawn.r32", &heights), ("box.glb", &model)];
    let world = World::from_files(&files, &Overrides::default())?;
    let mut studio = Studio::new(offscreen_renderer()?, &world)?;
    studio.renderer.resize(SIZE)?;
    Ok((world, studio))
}

fn picture(studio: &mut Studio) -> Outcome<Image> {
    studio.draw(Loading::Wait)?;
    Ok(studio.renderer.read_picture()?)
}

fn differing_pixels(a: &Image, b: &Image) -> usize {
    a.pixels().iter().zip(b.pixels()).filter(|(a, b)| (0..3).any(|part| a[part].abs_diff(b[part]) > 12)).count()
}

#[test]
fn each_kind_shows_when_it_is_added_and_undoing_it_restores_the_picture_exactly() -> Outcome {
    let square = [[246.0, 246.0], [266.0, 246.0], [266.0, 266.0], [246.0, 266.0]];
    let line = [[256.0, 200.0], [256.0, 300.0]];
    for look in ["rich", "plain"] {
        let (world, mut studio) = lawn(look)?;
        studio.set_pose(Pose::new([256.0, 70.0, 296.0], 0.0, -0.6))?;
        let before = picture(&mut studio)?;
        let all: [Feature; 5] = [
            Road::through(line).into(),
            River::through(line).into(),
            Lake::within(square).into(),
            Building::within(square).into(),
            Prop::at([256.0; 2], "box.glb").into(),
        ];
        for feature in all {
            let change = world.apply(Operation::Add(feature.clone()))?;
            assert!(differing_pixels(&picture(&mut studio)?, &before) > 250, "{look}: {feature:?}");
            world.apply(change.into_undo())?;
            assert!(picture(&mut studio)?.pixels() == before.pixels(), "{look}: {feature:?}");
        }
    }
    Ok(())
}

#[test]
fn a_road_is_unbroken_from_the_feet_to_far_away() -> Outcome {
    let (world, mut studio) = lawn("rich")?;
    let mut road = Road::through([[256.0, 500.0], [256.0, 10.0]]);
    road.markings = false;
    world.apply(Operation::add(road))?;
    studio.set_pose(Pose::new([256.0, 42.0, 480.0], 0.0, -0.2))?;
    let picture = picture(&mut studio)?;
    let depths = studio.renderer.read_depth()?;
    let rows = (0..SIZE[1]).filter(|row| depths[(row * SIZE[0] + SIZE[0] / 2) as usize] < 300.0);
    assert!(rows.clone().count() > 100);
    for [red, green, blue, _] in rows.map(|row| picture.pixel(SIZE[0] / 2, row)) {
        assert!(green.abs_diff(blue) < 16 && green.abs_diff(red) < 16, "{red} {green} {blue}");
    }
    Ok(())
}

#[test]
fn a_river_is_seen_to_flow() -> Outcome {
    let (world, mut studio) = lawn("rich")?;
    let mut river = River::through([[256.0, 100.0], [256.0, 400.0]]);
    river.width = 12.0;
    world.apply(Operation::add(river))?;
    studio.set_pose(Pose::new([256.0, 47.0, 256.0], 0.0, -0.35))?;
    let before = picture(&mut studio)?;
    studio.scene.daylight.iter_mut().for_each(|daylight| daylight.seconds += 0.4);
    assert!(differing_pixels(&picture(&mut studio)?, &before) > 100);
    Ok(())
}
