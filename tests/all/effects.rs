//! Each effect of the rich look against its absence.

use upland_app::Pose;
use upland_app::mesh::Image;
use upland_app::prelude::*;
use upland_app::scene::{Content, Daylight};
use upland_app::world::{Art, BuiltIn, Settings};

use crate::pictures::{
    brightness, daylight, difference, from_middle, grey_world, looking_down, picture, save_png, studio, valley,
    world_node,
};

fn mean(text: &str, pose: Pose) -> Outcome<[f32; 4]> {
    Ok(picture(&mut studio(&valley(text)?, pose)?)?.resized(1, 1).sample([0.5; 2]))
}

#[test]
fn a_far_mountain_shadows_the_valley_at_a_low_sun() -> Outcome {
    let [morning, evening] = ["hour = 7.4", "hour = 16.6"].map(|hour| mean(hour, from_middle(60.0, 0.0, -90.0)));
    assert!(morning?[1] < 0.85 * evening?[1]);
    Ok(())
}

#[test]
fn cliffs_are_rock_water_is_blue_and_far_woods_are_canopy() -> Outcome {
    let (down, cliff) = (from_middle(60.0, 0.0, -90.0), Pose::new([5950.0, 300.0, 1024.0], -90f64.to_radians(), 0.0));
    let (grass, rock, sea) =
        (mean("hour = 14", down)?, mean("hour = 14", cliff)?, mean("hour = 14\n[water]\nlevel = 30", down)?);
    assert!(
        grass[1] > 1.6 * grass[2] && rock[1] < 1.15 * rock[2] && sea[2] > sea[1] && sea[1] > sea[0],
        "{grass:?} {rock:?} {sea:?}"
    );
    let [bare, wooded] = ["", "[[foliage]]\ngrows = 'everywhere'"]
        .map(|foliage| mean(&format!("fov = 40\n{foliage}"), from_middle(1500.0, 0.0, -90.0)));
    assert!(wooded?[1] < 0.9 * bare?[1]);
    Ok(())
}

#[test]
fn each_effect_changes_the_picture() -> Outcome {
    type Effect = (&'static str, fn(&mut Daylight));
    let effects: [Effect; _] = [
        ("shadows", |daylight| daylight.shadow_range = 0.0),
        ("clouds", |daylight| daylight.clouds = 0.0),
        ("haze", |daylight| daylight.visibility = 1e9),
        ("wind", |daylight| daylight.wind = 0.0),
        ("mist", |daylight| daylight.edges = None),
    ];
    let world = valley(
        "hour = 11\nbeyond = 'mist'\nwind = 4\nvisibility = 3000\n[[foliage]]\ngrows = 'everywhere'\ndensity = 25",
    )?;
    let mut studio = studio(&world, from_middle(26.0, -55.0, -5.0))?;
    let (whole, daylight) = (picture(&mut studio)?, studio.scene.daylight.clone());
    assert_eq!(difference(&whole, &picture(&mut studio)?), 0.0);
    for (name, remove) in effects {
        studio.scene.daylight.clone_from(&daylight);
        studio.scene.daylight.iter_mut().for_each(remove);
        let difference = difference(&whole, &picture(&mut studio)?);
        assert!(difference > 0.05, "{name} makes a difference of {difference}");
    }
    Ok(())
}

#[test]
fn a_mask_places_a_layer_and_a_colour_map_is_draped_over_all() -> Outcome {
    let folder = tempfile::tempdir()?;
    let [mask, photo] = ["mask.png", "photo.png"].map(|name| folder.path().join(name).display().to_string());
    save_png(&mask, &Image::from_fn(64, 8, |x, _| [if x < 32 { 255 } else { 0 }; 4]))?;
    save_png(&photo, &Image::from_fn(4, 4, |_, _| [200, 20, 20, 255]))?;
    let world = valley(&format!("[[terrain.layers]]\n[[terrain.layers]]\ntexture = 'builtin:snow'\nmask = '{mask}'"))?;
    assert_eq!(world.settings().terrain.layers[1].texture, Art::BuiltIn(BuiltIn::Snow));
    let halves = picture(&mut studio(&world, from_middle(600.0, 0.0, -90.0))?)?;
    assert!(halves.pixel(20, 90)[2] > 200 && halves.pixel(300, 90)[2] < 120);
    let draped = mean(&format!("[terrain]\ncolor_map = '{photo}'"), from_middle(12.0, 0.0, -60.0))?;
    assert!(draped[0] > 3.0 * draped[1]);
    Ok(())
}

#[test]
fn a_shore_seen_from_the_air_follows_the_true_ground_and_not_its_mesh() -> Outcome {
    let beach = |x: u32, z: u32| (x as f32 - 128.0) * 0.02 + 0.3 * (z as f32 / 5.0).sin();
    let ground = Heightfield::from_fn(Layout::new(257, 257, [4.0; 2])?, beach)?;
    let [simplified, fine] = [2.0, 0.05].map(|pixels| {
        let settings = Settings::from_toml(format!("[water]\n[view]\npixel_error = {pixels}\nfov = 30").as_bytes())?;
        let world = World::new(ground.clone().into(), settings)?;
        picture(&mut studio(&world, Pose::new([512.0, 500.0, 512.0], 0.0, -90f64.to_radians()))?)
    });
    let difference = difference(&simplified?, &fine?);
    assert!(difference < 1.0, "{difference}");
    Ok(())
}

/// The mean step in green from a pixel to the next, `[across, down]`.
fn grain(picture: &Image) -> [f64; 2] {
    [[1, 0], [0, 1]].map(|[right, down]| {
        let places = (40..140).flat_map(|y| (110..210).map(move |x| (x, y)));
        let steps = places.map(|(x, y)| picture.pixel(x, y)[1].abs_diff(picture.pixel(x + right, y + down)[1]));
        steps.map(f64::from).sum::<f64>() / 1e4
    })
}

#[test]
fn hollows_and_the_floors_of_woods_get_less_of_the_sky() -> Outcome {
    let worlds = [
        grey_world(|_, _| 0.0, "fov = 1")?,
        grey_world(|x, z| (x.hypot(z) - 6.0).clamp(0.0, 60.0), "fov = 1")?,
        grey_world(|_, _| 0.0, "fov = 1\n[[foliage]]\ngrows = 'everywhere'\ndensity = 300")?,
    ];
    let [open, hollow, wood] = worlds.map(|world| -> Outcome<f32> {
        let mut studio = studio(&world, looking_down(0.0, 300.0))?;
        daylight(&mut studio).sunlight = [0.0; 3];
        (1..=world.plants().len()).try_for_each(|at| world_node(&mut studio, at).map(|trees| trees.visible = false))?;
        Ok(brightness(&picture(&mut studio)?))
    });
    let (open, hollow, wood) = (open?, hollow?, wood?);
    assert!(hollow < 0.9 * open && wood < 0.97 * open, "{open}, {hollow}, {wood}");
    Ok(())
}

#[test]
fn water_ripples_and_mirrors_the_sky() -> Outcome {
    let mut studio =
        studio(&grey_world(|_, _| -30.0, "fov = 20\n[water]")?, Pose::new([256.0, 3.0, 256.0], 0.0, -0.25))?;
    let first = picture(&mut studio)?;
    daylight(&mut studio).seconds = 3.0;
    let later = picture(&mut studio)?;
    daylight(&mut studio).zenith = [1.0, 0.0, 0.0];
    let (ripples, sky) = (difference(&first, &later), difference(&later, &picture(&mut studio)?));
    assert!(ripples > 1.0 && sky > 5.0, "{ripples}, {sky}");
    Ok(())
}

#[test]
fn water_deepens_gradually_from_its_shore_with_or_without_layers() -> Outcome {
    let mut studio = studio(&grey_world(|x, _| -x / 25.0, "[water]")?, looking_down(100.0, 200.0))?;
    for has_layers in [true, false] {
        let Content::Landscape(landscape) = &mut world_node(&mut studio, 0)?.content else { panic!("no terrain") };
        landscape.layers.take_if(|_| !has_layers);
        let row = picture(&mut studio)?.resized(320, 1);
        // The shore is at 82, and there are 20 pixels to a metre of depth.
        let [dry, edge, shallow, deep] = [70, 82, 102, 250].map(|x| f64::from(row.pixel(x, 0)[0]));
        assert!(
            (edge - dry).abs() < 0.15 * dry && shallow < 0.9 * dry && deep < 0.6 * shallow,
            "{dry}, {edge}, {shallow}, {deep}"
        );
    }
    Ok(())
}

#[test]
fn a_cliff_is_not_streaked_from_top_to_bottom() -> Outcome {
    let wall = grey_world(|_, z| (-z * 12.0).clamp(0.0, 200.0), "hour = 12")?;
    let [across, down] = grain(&picture(&mut studio(&wall, Pose::new([256.0, 96.0, 256.0], 0.0, 0.0))?)?);
    assert!(down > 0.5 * across && across > 0.5, "{across}, {down}");
    Ok(())
}

#[test]
fn ground_has_detail_at_the_feet_and_does_not_repeat_with_its_texture() -> Outcome {
    let mut studio = studio(&grey_world(|_, _| 0.0, "[[terrain.layers]]\ntile = 8")?, looking_down(0.0, 6.0))?;
    let [here, one_repeat, elsewhere] = [0.0, 8.0, 11.3].map(|east| {
        studio.set_pose(looking_down(east, 6.0)).unwrap();
        picture(&mut studio).unwrap()
    });
    let (repeated, unrelated) = (difference(&here, &one_repeat), difference(&here, &elsewhere));
    assert!(repeated > 0.7 * unrelated, "{repeated}, {unrelated}");
    let mut settings = studio.renderer.settings();
    settings.detail_range = 1.0;
    studio.renderer.set_settings(settings)?;
    let (detailed, bare) = (grain(&here)[0], grain(&picture(&mut studio)?)[0]);
    assert!(detailed > 4.0 * bare, "{detailed}, {bare}");
    Ok(())
}

#[test]
fn undergrowth_shows_near_the_feet_and_only_there() -> Outcome {
    let tufts = "[[foliage]]\nmodel = 'builtin:flowers'\ngrows = 'everywhere'\ndensity = 9000\nheight = [0.3, 0.5]\nsolid = 'none'";
    let world = grey_world(|_, _| 0.0, tufts)?;
    let [near, far] = [2.0, 60.0].map(|height| -> Outcome<f64> {
        let mut studio = studio(&world, Pose::new([256.0, height, 256.0], 0.0, -0.5))?;
        let with = picture(&mut studio)?;
        world_node(&mut studio, 1)?.visible = false;
        Ok(difference(&with, &picture(&mut studio)?))
    });
    let (near, far) = (near?, far?);
    assert!(near > 0.3 && far == 0.0, "{near}, {far}");
    Ok(())
}

#[test]
fn a_tree_changes_from_mesh_to_cards_without_a_pop() -> Outcome {
    let folder = tempfile::tempdir()?;
    let list = folder.path().join("tree.csv");
    std::fs::write(&list, "x,z,height\n256,256,10")?;
    let text = format!("fov = 20\nwind = 0\n[[foliage]]\nmodel = 'builtin:oak'\npositions = '{}'", list.display());
    let mut studio = studio(&grey_world(|_, _| 0.0, &text)?, Pose::default())?;
    let [dissolved, switched] = [true, false].map(|dissolves| -> Outcome<f64> {
        let Content::Forest(forest) = &mut world_node(&mut studio, 1)?.content else { panic!("no forest") };
        forest.fade *= f32::from(u8::from(dissolves));
        let mut steps = Vec::new();
        for step in 0..50 {
            studio.set_pose(Pose::new([256.0, 5.0, 276.0 + 0.15 * f64::from(step)], 0.0, 0.0))?;
            steps.push(picture(&mut studio)?.resized(40, 22));
        }
        Ok(steps.windows(2).map(|pair| difference(&pair[0], &pair[1])).fold(0.0, f64::max))
    });
    let (dissolved, switched) = (dissolved?, switched?);
    assert!(dissolved < 0.5 * switched, "{dissolved}, {switched}");
    Ok(())
}

#[test]
fn a_model_casts_a_shadow_until_it_is_cut_away() -> Outcome {
    let mut studio = studio(&grey_world(|_, _| 0.0, "hour = 12")?, looking_down(0.0, 2.0))?;
    let sunlit = brightness(&picture(&mut studio)?);
    let mut roof = Mesh::new(Geometry::cuboid([20.0, 0.1, 20.0]), Appearance::default().cut_out());
    let id = studio.scene.add(studio.scene.root(), Node::new(roof.clone()).at([256.0, 4.0, 256.0]))?;
    assert!(brightness(&picture(&mut studio)?) < 0.8 * sunlit);
    roof.appearance.color[3] = 0.0;
    studio.scene.node_mut(id)?.content = roof.into();
    assert_eq!(brightness(&picture(&mut studio)?), sunlit);
    Ok(())
}
