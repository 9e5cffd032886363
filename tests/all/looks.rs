//! Pictures against references, and against the same views drawn another way.

use upland_app::formats::read_texture;
use upland_app::mesh::{Image, Loading};
use upland_app::prelude::*;
use upland_app::scene::Content;
use upland_app::world::settings::{Look, Quality};
use upland_app::world::{Noise, Settings};
use upland_app::{Pose, Studio, offscreen_renderer};

use crate::in_project;
use crate::pictures::{difference, from_middle, picture, save_png, studio, valley, world_node};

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
            save_png(&path, &picture)?;
        }
        // Halving forgives drivers their different choices of mipmap.
        let difference = difference(&picture.resized(160, 90), &read_texture(&std::fs::read(path)?)?.resized(160, 90));
        assert!(difference < 2.0, "{name} differs by {difference}");
    }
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
    save_png(&path, &checks)?;
    let text = format!("[view]\nlook = 'plain'\n[[terrain.layers]]\ntexture = '{}'\ntile = 16", path.display());
    let world = World::new(ground.into(), Settings::from_toml(text.as_bytes())?)?;
    let difference = from_the_drivers_own(&mut studio(&world, Pose::new([256.0, 25.0, 400.0], 0.0, -0.6))?)?;
    // Stark checks differ by 3 through filtering alone, and by over 30 with the wrong mipmaps.
    assert!(difference < 6.0, "{difference}");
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
    save_png(&path, &cone)?;
    for shape in ["crossed", "billboard"] {
        let text = format!(
            "[view]\nlook = 'plain'\n[[foliage]]\ntexture = '{}'\nshape = '{shape}'\ngrows = 'everywhere'",
            path.display()
        );
        let world = World::new(upland_tests::hills(513)?.into(), Settings::from_toml(text.as_bytes())?)?;
        let (mut studio, mut triangles) = (studio(&world, Pose::default())?, [0; 2]);
        for [x, z, yaw, pitch] in (0..12).map(|view| Noise::new(8).draws([view, 0]).map(f64::from)) {
            let (x, z) = (200.0 + 600.0 * x, 200.0 + 600.0 * z);
            let y = f64::from(world.terrain().height_at(x, z)?.ok_or("off the map")?) + 1.7;
            studio.set_pose(Pose::new([x, y, z], yaw * 6.3, pitch * 0.6 - 0.3))?;
            let [culled, whole] = [0, 1].map(|sways| -> Outcome<_> {
                // Trees that may sway hide nothing. In this look they do not move.
                let Content::Forest(forest) = &mut world_node(&mut studio, 1)?.content else {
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
