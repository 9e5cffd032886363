//! Pictures against references, and each effect of the rich look against its absence.

use upland_app::formats::{read_texture, write_atomically, write_png};
use upland_app::mesh::{Image, Loading};
use upland_app::prelude::*;
use upland_app::scene::Content;
use upland_app::world::settings::{Look, Quality};
use upland_app::world::{Art, BuiltIn, Noise, Settings};
use upland_app::{Pose, Studio, offscreen_renderer};

use crate::in_project;

fn studio(world: &World, pose: Pose) -> Outcome<Studio> {
    let mut studio = Studio::new(offscreen_renderer()?, world)?;
    studio.renderer.resize([320, 180])?;
    studio.set_pose(pose)?;
    Ok(studio)
}

fn picture(studio: &mut Studio) -> Outcome<Image> {
    studio.draw(Loading::Wait)?;
    Ok(studio.renderer.read_picture()?)
}

/// Out of 255.
fn difference(a: &Image, b: &Image) -> f64 {
    let parts = a.pixels().as_flattened().iter().zip(b.pixels().as_flattened());
    parts.map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / (3 * a.pixels().len()) as f64
}

/// Set `UPLAND_BLESS` to take the pictures as the new references, and then look at them.
#[test]
fn each_look_matches_its_reference() -> Outcome {
    for (name, folder, look) in [
        ("classic", "assets/classic", Look::Classic),
        ("plain", "assets/classic", Look::Plain),
        ("rich", "assets", Look::Rich),
    ] {
        let mut overrides = Overrides::default();
        (overrides.look, overrides.quality) = (Some(look), Some(Quality::Low));
        let (world, path) =
            (World::open(in_project(folder), &overrides)?, in_project(&format!("tests/references/{name}.png")));
        let picture = picture(&mut studio(&world, Pose::at_start(&world)?)?)?;
        if std::env::var_os("UPLAND_BLESS").is_some() {
            write_atomically(&path, &[], |out| write_png(&picture, out))?;
        }
        // Halving forgives drivers their different choices of mipmap.
        let difference = difference(&picture.resized(160, 90), &read_texture(&std::fs::read(path)?)?.resized(160, 90));
        assert!(difference < 2.0, "{name} differs by {difference}");
    }
    Ok(())
}

/// A plain at 10 m, with a wall of a mountain 2 km east of its middle.
fn valley(text: &str) -> Outcome<World> {
    let ground = Heightfield::from_fn(Layout::new(1025, 257, [8.0; 2])?, |x, _| {
        10.0 + (900.0 - (x as f32 - 800.0).abs() * 18.0).max(0.0)
    })?;
    Ok(World::new(ground.into(), Settings::from_toml(format!("[view]\nquality = 'low'\n{text}").as_bytes())?)?)
}

fn from_middle(height: f64, yaw_degrees: f64, pitch_degrees: f64) -> Pose {
    Pose::new([4096.0, height, 1024.0], yaw_degrees.to_radians(), pitch_degrees.to_radians())
}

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
    type Effect = (&'static str, fn(&mut upland_app::scene::Daylight));
    let effects: [Effect; _] = [
        ("shadows", |daylight| daylight.shadow_range = 0.0),
        ("clouds", |daylight| daylight.clouds = 0.0),
        ("haze", |daylight| daylight.visibility = 1e9),
        ("wind", |daylight| daylight.wind = 0.0),
        ("mist", |daylight| daylight.edges = None),
    ];
    let world = valley("hour = 11\nwind = 4\nvisibility = 3000\n[[foliage]]\ngrows = 'everywhere'\ndensity = 25")?;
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
    write_atomically(&mask, &[], |out| {
        write_png(&Image::from_fn(64, 8, |x, _| [if x < 32 { 255 } else { 0 }; 4]), out)
    })?;
    write_atomically(&photo, &[], |out| write_png(&Image::from_fn(4, 4, |_, _| [200, 20, 20, 255]), out))?;
    let world = valley(&format!("[[terrain.layers]]\n[[terrain.layers]]\ntexture = 'builtin:snow'\nmask = '{mask}'"))?;
    assert_eq!(world.settings().terrain.layers[1].texture, Art::BuiltIn(BuiltIn::Snow));
    let halves = picture(&mut studio(&world, from_middle(600.0, 0.0, -90.0))?)?;
    assert!(halves.pixel(20, 90)[2] > 200 && halves.pixel(300, 90)[2] < 120);
    let draped = mean(&format!("[terrain]\ncolor_map = '{photo}'"), from_middle(12.0, 0.0, -60.0))?;
    assert!(draped[0] > 3.0 * draped[1]);
    Ok(())
}

#[test]
fn high_quality_draws_the_same_view_more_finely() -> Outcome {
    let mut studio =
        studio(&valley("[[foliage]]\ngrows = 'everywhere'\ndensity = 25")?, from_middle(26.0, -55.0, -5.0))?;
    let (low, mut style) = (picture(&mut studio)?, studio.style());
    style.quality = Quality::High;
    studio.set_style(style)?;
    assert!((0.3..12.0).contains(&difference(&low, &picture(&mut studio)?)));
    assert!(studio.renderer.read_depth()?.iter().any(|depth| (20.0..60.0).contains(depth)));
    Ok(())
}

/// How much the picture changes when nothing is done to suit a software rasteriser.
fn from_the_drivers_own(studio: &mut Studio) -> Outcome<f64> {
    let [ours, drivers] = [true, false].map(|suits_software| {
        let mut settings = studio.renderer.settings();
        settings.suits_software = suits_software;
        studio.renderer.set_settings(settings)?;
        picture(studio)
    });
    Ok(difference(&ours?, &drivers?))
}

#[test]
fn suiting_a_software_rasteriser_leaves_the_picture_all_but_the_same() -> Outcome {
    let woods = "[[foliage]]\ngrows = 'everywhere'\ndensity = 10";
    for (text, most) in [("look = 'plain'", 0.7), (&format!("look = 'plain'\n{woods}"), 1.5), (woods, 2.5)] {
        let difference = from_the_drivers_own(&mut studio(&valley(text)?, from_middle(12.0, -70.0, -10.0))?)?;
        assert!(difference > 0.0 && difference < most, "{text}: {difference}");
    }
    Ok(())
}

#[test]
fn a_texture_keeps_its_mipmaps_from_near_ground_to_far() -> Outcome {
    let (folder, ground) = (tempfile::tempdir()?, Heightfield::from_fn(Layout::new(513, 513, [1.0; 2])?, |_, _| 0.0)?);
    let path = folder.path().join("checks.png");
    let checks = Image::from_fn(256, 256, |x, y| if (x / 64 + y / 64) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    write_atomically(&path, &[], |out| write_png(&checks, out))?;
    let text = format!("[view]\nlook = 'plain'\n[[terrain.layers]]\ntexture = '{}'\ntile = 16", path.display());
    let world = World::new(ground.into(), Settings::from_toml(text.as_bytes())?)?;
    let difference = from_the_drivers_own(&mut studio(&world, Pose::new([256.0, 25.0, 400.0], 0.0, -0.6))?)?;
    assert!(difference < 3.0, "{difference}");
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

#[test]
fn a_game_can_draw_into_the_picture_with_glium() -> Outcome {
    use upland_app::render::glium::Surface;

    let mut renderer = offscreen_renderer()?;
    renderer.with_glium(|_, picture| picture.clear_color(1.0, 0.0, 0.0, 1.0))?;
    assert_eq!(renderer.read_picture()?.pixel(0, 0), [255, 0, 0, 255]);
    Ok(())
}

#[test]
fn trees_that_nearer_ones_hide_are_skipped_and_no_pixel_changes() -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("cone.png");
    let is_leaf = |x: u32, y: u32| x.abs_diff(64) * 2 < if y < 108 { y } else { 10 } && (x / 3, y / 3) != (17, 24);
    let cone = Image::from_fn(128, 128, |x, y| [x as u8, y as u8, 40, if is_leaf(x, y) { 255 } else { 0 }]);
    write_atomically(&path, &[], |out| write_png(&cone, out))?;
    for shape in ["crossed", "billboard"] {
        let text = format!(
            "[view]\nlook = 'plain'\n[[foliage]]\ntexture = '{}'\nshape = '{shape}'\ngrows = 'everywhere'",
            path.display()
        );
        let world = World::new(upland_tests::hills(513)?.into(), Settings::from_toml(text.as_bytes())?)?;
        let (mut studio, mut triangles) = (studio(&world, Pose::default())?, [0; 2]);
        let forest = studio.scene.children(studio.scene.children(studio.scene.root())?[0])?[1];
        for [x, z, yaw, pitch] in (0..12).map(|view| Noise::new(8).draws([view, 0]).map(f64::from)) {
            let (x, z) = (200.0 + 600.0 * x, 200.0 + 600.0 * z);
            let y = f64::from(world.terrain().height_at(x, z)?.ok_or("off the map")?) + 1.7;
            studio.set_pose(Pose::new([x, y, z], yaw * 6.3, pitch * 0.6 - 0.3))?;
            let [culled, whole] = [0, 1].map(|sways| -> Outcome<_> {
                // Trees that may sway hide nothing. In this look they do not move.
                let Content::Forest(forest) = &mut studio.scene.node_mut(forest)?.content else {
                    return Err("no forest".into());
                };
                forest.sway = sways as f32;
                triangles[sways] += studio.draw(Loading::Wait)?.triangles;
                Ok(studio.renderer.read_depth()?)
            });
            assert_eq!(culled?.iter().zip(whole?).filter(|&(a, b)| *a != b).count(), 0, "{shape} from {x}, {z}");
        }
        assert!(triangles[0] * 10 < triangles[1] * 9, "{shape}: {triangles:?}");
    }
    Ok(())
}
