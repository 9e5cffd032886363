//! Grass, crags, trees, seasons and the land past the map, each against its absence.

use std::collections::BTreeSet;
use std::sync::Arc;

use upland_app::look::{Surface, Surfaces};
use upland_app::mesh::{Image, Loading};
use upland_app::prelude::*;
use upland_app::scene::{Content, Drawable};
use upland_app::world::Settings;
use upland_app::{Pose, Studio};

use crate::pictures::{
    brightness, daylight, difference, from_middle, grey_world, looking_down, picture, save_png, studio, valley,
    world_node,
};

/// The mean step in green from a pixel to the next, in the middle of the picture.
fn grain(picture: &Image) -> f64 {
    let places = (60..120).flat_map(|y| (130..190).map(move |x| (x, y)));
    places.map(|(x, y)| f64::from(picture.pixel(x, y)[1].abs_diff(picture.pixel(x + 1, y + 1)[1]))).sum::<f64>()
        / 3600.0
}

fn mean(studio: &mut Studio) -> Outcome<[f32; 4]> {
    Ok(picture(studio)?.resized(1, 1).sample([0.5; 2]))
}

#[test]
fn grass_is_dense_waves_keeps_off_roads_and_has_the_grounds_colour() -> Outcome {
    let meadow = |grass: f32, features: &str| {
        let world = valley(&format!("clouds = 0\n[[terrain.layers]]\ngrass = {grass}\n{features}"))?;
        studio(&world, from_middle(11.7, 0.0, -10.0))
    };
    let covered = |[mut bare, mut grassy]: [Studio; 2], row: usize| -> Outcome<usize> {
        let [bare, grassy] = [&mut bare, &mut grassy].map(|studio| -> Outcome<_> {
            studio.draw(Loading::Wait)?;
            Ok(studio.renderer.read_depth()?)
        });
        Ok(bare?.iter().zip(grassy?).skip(row * 320 + 110).take(100).filter(|(bare, grassy)| grassy < *bare).count())
    };
    assert!(covered([meadow(0.0, "")?, meadow(0.4, "")?], 110)? > 70);
    let road = "[[roads]]\npoints = [[4096, 1100], [4096, 900]]\nwidth = 12";
    assert_eq!(covered([meadow(0.0, road)?, meadow(0.4, road)?], 110)?, 0);

    let mut grassy = meadow(0.4, "")?;
    let still = picture(&mut grassy)?;
    let [with, without] = [&still, &picture(&mut meadow(0.0, "")?)?].map(|picture| picture.resized(1, 45));
    // No band of the picture, from the feet to where it ends, stands out from the ground.
    for (with, without) in with.pixels().iter().zip(without.pixels()) {
        assert!(with[1].abs_diff(without[1]) < 14, "{with:?}, {without:?}");
    }
    daylight(&mut grassy).seconds = 1.5;
    assert!(difference(&still, &picture(&mut grassy)?) > 1.0);
    Ok(())
}

#[test]
fn far_cliffs_and_far_woods_have_detail_between_the_samples_of_their_paint() -> Outcome {
    let cliff = (valley("hour = 14\nclouds = 0\nfov = 20")?, from_middle(400.0, -90.0, 0.0));
    let woods = "clouds = 0\nfov = 20\n[[foliage]]\ngrows = 'everywhere'\nheight = [4, 6]\ndensity = 900";
    for (world, pose) in [cliff, (valley(woods)?, from_middle(1000.0, 0.0, -90.0))] {
        let mut studio = studio(&world, pose)?;
        let patterned = grain(&picture(&mut studio)?);
        let Content::Landscape(landscape) = &mut world_node(&mut studio, 0)?.content else { panic!("no terrain") };
        landscape.layers.iter_mut().for_each(|layers| Arc::make_mut(layers).crags = None);
        let painted = grain(&picture(&mut studio)?);
        assert!(patterned > 1.5 * painted, "{patterned}, {painted}");
    }
    Ok(())
}

fn one_oak(view: &str) -> Outcome<World> {
    let folder = tempfile::tempdir()?;
    let list = folder.path().join("tree.csv");
    std::fs::write(&list, "x,z,height\n256,256,20")?;
    grey_world(
        |_, _| 0.0,
        &format!("wind = 0\n{view}\n[[foliage]]\nmodel = 'builtin:oak'\npositions = '{}'", list.display()),
    )
}

#[test]
fn a_tree_past_the_shadow_map_still_casts_a_shadow() -> Outcome {
    let mut studio = studio(&one_oak("hour = 9\nfov = 10")?, looking_down(0.0, 400.0))?;
    world_node(&mut studio, 1)?.visible = false;
    let ground = picture(&mut studio)?;
    // The sun is in the south-east.
    assert!(f32::from(ground.pixel(122, 68)[1]) < 0.8 * f32::from(ground.pixel(198, 112)[1]));
    Ok(())
}

#[test]
fn leaves_glow_with_the_sun_behind_them() -> Outcome {
    let mut studio = studio(&one_oak("hour = 17.3")?, Pose::new([280.0, 10.0, 254.0], 1.68, 0.05))?;
    let leafy = picture(&mut studio)?;
    // What cannot sway is taken to be solid.
    let Content::Forest(forest) = &mut world_node(&mut studio, 1)?.content else { panic!("no forest") };
    forest.sway = 0.0;
    assert!(brightness(&leafy) > brightness(&picture(&mut studio)?) + 0.004);
    Ok(())
}

#[test]
fn a_wood_has_three_shapes_of_each_tree() -> Outcome {
    let mut studio =
        studio(&valley("[[foliage]]\nmodel = 'builtin:oak'\ngrows = 'everywhere'")?, from_middle(12.0, 0.0, 0.0))?;
    let frame = studio.scene.frame(studio.camera(), [1280, 720], Loading::Wait)?;
    let mut meshes = BTreeSet::new();
    let mut feet = Vec::new();
    for item in frame.items() {
        if let Drawable::Trees(trees) = item.drawable
            && trees.tier == 2
            && !trees.batch.instances().is_empty()
        {
            meshes.insert(Arc::as_ptr(&trees.mesh.geometry));
            feet.extend(trees.batch.instances().iter().map(|tree| tree.position.map(f32::to_bits)));
        }
    }
    assert_eq!(meshes.len(), 3);
    assert_eq!(feet.iter().collect::<BTreeSet<_>>().len(), feet.len());
    Ok(())
}

#[test]
fn autumn_turns_oaks_brown_and_winter_strips_them_and_lays_snow() -> Outcome {
    let [summer, autumn, winter] = ["summer", "autumn", "WINTER"].map(|season| -> Outcome<_> {
        let text = format!(
            "season = '{season}'\n[view]\nquality = 'low'\n[[foliage]]\nmodel = 'builtin:oak'\ngrows = 'everywhere'"
        );
        let world = World::new(upland_tests::hills(129)?.into(), Settings::from_toml(text.as_bytes())?)?;
        let ground = f64::from(world.terrain().height_at(128.0, 128.0)?.ok_or("off the map")?);
        mean(&mut studio(&world, Pose::new([128.0, ground + 60.0, 128.0], 0.0, -1.5))?)
    });
    let (summer, autumn, winter) = (summer?, autumn?, winter?);
    assert!(
        summer[1] > summer[0] && autumn[0] > autumn[1] && winter[2] > 2.0 * summer[2],
        "{summer:?} {autumn:?} {winter:?}"
    );
    Ok(())
}

#[test]
fn a_layer_can_keep_to_shaded_sides_or_to_the_foot_of_cliffs() -> Outcome {
    let is_second_at =
        |world: &World, [x, z]: [f64; 2]| Outcome::Ok(Surfaces::new(world)?.at(x, z)? == Some(Surface::Layer(1)));
    let ridge = grey_world(|_, z| -0.6 * z.abs(), "[[terrain.layers]]\n[[terrain.layers]]\naspect = -1")?;
    assert!(is_second_at(&ridge, [256.0, 150.0])? && !is_second_at(&ridge, [256.0, 360.0])?);
    let cliff =
        grey_world(|x, _| (x * 6.0).clamp(0.0, 80.0), "[[terrain.layers]]\n[[terrain.layers]]\nunder_cliffs = true")?;
    assert!(is_second_at(&cliff, [250.0, 256.0])?);
    assert!(!is_second_at(&cliff, [180.0, 256.0])? && !is_second_at(&cliff, [290.0, 256.0])?);
    Ok(())
}

#[test]
fn a_layers_normal_map_leans_it_and_its_roughness_map_makes_it_shine() -> Outcome {
    let folder = tempfile::tempdir()?;
    let with_map = |key: &str, color: [u8; 4]| -> Outcome<f32> {
        let path = folder.path().join("Map.png");
        save_png(&path, &Image::from_fn(4, 4, |_, _| color))?;
        let world =
            grey_world(|_, _| 0.0, &format!("hour = 12\nfov = 10\n[[terrain.layers]]\n{key} = '{}'", path.display()))?;
        // It looks at the sun's reflection.
        Ok(brightness(&picture(&mut studio(&world, Pose::new([256.0, 5.0, 256.0], std::f64::consts::PI, -0.95))?)?))
    };
    // The picture's top is north, away from the noon sun.
    assert!(with_map("normal_map", [128, 40, 220, 255])? > 1.15 * with_map("normal_map", [128, 215, 220, 255])?);
    assert!(with_map("roughness_map", [70; 4])? > 1.1 * with_map("roughness_map", [255; 4])?);
    Ok(())
}

#[test]
fn land_goes_on_past_the_edge_without_a_gap_unless_mist_is_asked_for() -> Outcome {
    let [land, mist] = ["land", "mist"].map(|beyond| -> Outcome<usize> {
        let world = grey_world(|x, z| 20.0 * (x / 40.0).sin() * (z / 55.0).cos(), &format!("beyond = '{beyond}'"))?;
        let mut studio = studio(&world, Pose::new([60.0, 120.0, 60.0], 0.8, -0.62))?;
        studio.draw(Loading::Wait)?;
        assert_eq!(studio.scene.bounds(studio.scene.root())?.map(|bounds| bounds.max.x), Some(512.0));
        Ok(studio.renderer.read_depth()?.iter().filter(|depth| depth.is_infinite()).count())
    });
    assert!(land? == 0 && mist? > 20_000);
    Ok(())
}

#[test]
fn some_windows_are_lit_at_night_near_and_far() -> Outcome {
    let block = "[[buildings]]\noutline = [[216, 200], [296, 200], [296, 220], [216, 220]]\nheight = 30";
    for (hour, south, is_lit) in [(0, 270.0, true), (0, 500.0, true), (12, 270.0, false)] {
        let mut studio = studio(
            &grey_world(|_, _| 0.0, &format!("hour = {hour}\n{block}"))?,
            Pose::new([256.0, 15.0, south], 0.0, 0.0),
        )?;
        // Only what gives off light of its own is left.
        let lit = daylight(&mut studio);
        [lit.sunlight, lit.moonlight, lit.skylight] = [[0.0; 3]; 3];
        let warm = picture(&mut studio)?
            .pixels()
            .iter()
            .filter(|[red, _, blue, _]| *red > 90 && red.saturating_sub(*blue) > 30)
            .count();
        assert_eq!(warm > 5, is_lit, "at {hour} from {south}: {warm}");
    }
    Ok(())
}
