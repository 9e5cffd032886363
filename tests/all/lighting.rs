//! Lamps, the night, and shadow cascades.

use upland_app::mesh::Image;
use upland_app::prelude::*;
use upland_app::scene::{Light, LightKind};
use upland_app::world::settings::Quality;
use upland_app::{Pose, Studio};

use crate::pictures::{brightness, daylight, difference, grey_world, looking_down, picture, studio};

fn set_quality(studio: &mut Studio, quality: Quality) -> Outcome {
    let mut style = studio.style();
    style.quality = quality;
    Ok(studio.set_style(style)?)
}

fn add(studio: &mut Studio, node: Node) -> Outcome {
    studio.scene.add(studio.scene.root(), node)?;
    Ok(())
}

#[test]
fn a_lamp_lights_the_ground_to_its_range_and_a_spot_only_its_cone() -> Outcome {
    let seen = |lights: &str| {
        let world = grey_world(|_, _| 0.0, &format!("hour = 0\nfov = 90\n{lights}"))?;
        // A metre is 3 pixels.
        picture(&mut studio(&world, looking_down(0.0, 30.0))?)
    };
    let dark = seen("")?;
    let gain = |lit: &Image, east: u32| {
        i32::from(lit.pixel(160 + 3 * east, 90)[0]) - i32::from(dark.pixel(160 + 3 * east, 90)[0])
    };
    let point = seen("[[lights]]\nposition = [256, 256]\nlift = 4")?;
    assert!(gain(&point, 0) > 60 && gain(&point, 6) > 15 && gain(&point, 6) < gain(&point, 0) && gain(&point, 21) == 0);
    let spot = seen("[[lights]]\nposition = [256, 256]\nlift = 4\nkind = 'spot'\npitch = -45\nyaw = -90\nangle = 20")?;
    assert!(gain(&spot, 4) > 30 && gain(&spot, 0) == 0 && gain(&spot, 12) == 0);
    Ok(())
}

#[test]
fn a_lamp_lights_trees_and_models_of_its_scope() -> Outcome {
    let folder = tempfile::tempdir()?;
    let list = folder.path().join("tree.csv");
    std::fs::write(&list, "x,z,height\n250,250,10")?;
    let world = grey_world(|_, _| 0.0, &format!("hour = 0\n[[foliage]]\npositions = '{}'", list.display()))?;
    let [dark, lit] = [0, 1].map(|scope| -> Outcome<Image> {
        let mut studio = studio(&world, Pose::new([256.0, 4.0, 262.0], 0.0, 0.0))?;
        add(&mut studio, Node::new(Mesh::new(Geometry::ball(2.0), Appearance::default())).at([262.0, 4.0, 250.0]))?;
        let mut lamp = Node::new(Light::new(LightKind::Point { range: 8.0 }, [3.0; 3])).at([256.0, 4.0, 256.0]);
        lamp.scope = scope;
        add(&mut studio, lamp)?;
        picture(&mut studio)
    });
    let (dark, lit) = (dark?, lit?);
    for (name, columns) in [("tree", 80..92), ("ball", 228..240)] {
        let green = |picture: &Image| columns.clone().map(|x| f32::from(picture.pixel(x, 88)[1])).sum::<f32>();
        assert!(green(&lit) > 1.5 * green(&dark), "the {name}: {} against {}", green(&lit), green(&dark));
    }
    Ok(())
}

#[test]
fn the_nearest_8_lamps_shine_at_low_quality_and_64_at_high() -> Outcome {
    let mut studio = studio(&grey_world(|_, _| 0.0, "hour = 0\nfov = 90")?, looking_down(0.0, 45.0))?;
    // A row and a column of each, so that no two are as far from the eye. A metre is 2 pixels.
    let places: Vec<[f64; 2]> =
        (0..80).map(|at| [f64::from(at % 10) * 8.0 - 34.3, f64::from(at / 10) * 8.0 - 27.1]).collect();
    for &[x, z] in &places {
        let lamp = Light::new(LightKind::Point { range: 1.0 }, [300.0; 3]);
        add(&mut studio, Node::new(lamp).at([256.0 + x, 1.0, 256.0 + z]))?;
    }
    for (quality, count) in [(Quality::Low, 8), (Quality::High, 64)] {
        set_quality(&mut studio, quality)?;
        let picture = picture(&mut studio)?;
        let is_lit = |&[x, z]: &[f64; 2]| picture.pixel((160.0 + 2.0 * x) as u32, (90.0 + 2.0 * z) as u32)[0] > 120;
        let mut nearest_first = places.clone();
        nearest_first.sort_by(|a, b| a[0].hypot(a[1]).total_cmp(&b[0].hypot(b[1])));
        let (near, far) = nearest_first.split_at(count);
        assert!(near.iter().all(is_lit) && !far.iter().any(is_lit), "{quality:?}");
    }
    Ok(())
}

#[test]
fn the_night_has_a_moon_and_stars_and_the_day_has_neither() -> Outcome {
    let bright_pixels = |hour: u32, yaw: f64| -> Outcome<usize> {
        let pose = Pose::new([256.0, 2.0, 256.0], yaw.to_radians(), 55f64.to_radians());
        let picture = picture(&mut studio(&grey_world(|_, _| 0.0, &format!("hour = {hour}\nfov = 30"))?, pose)?)?;
        let sky = picture.resized(1, 1).pixel(0, 0)[0];
        Ok(picture.pixels().iter().filter(|pixel| pixel[0] > sky + 50).count())
    };
    let [stars, moon, day] = [bright_pixels(0, 0.0)?, bright_pixels(0, 180.0)?, bright_pixels(12, 0.0)?];
    assert!(stars > 10 && moon > stars + 100 && day == 0, "{stars}, {moon}, {day}");
    Ok(())
}

/// How much darker the middle of the picture is for a roof over it, `metres` from the eye.
fn shadow_at(quality: Quality, metres: f64) -> Outcome<f32> {
    let eye = Pose::new([256.0, metres, 256.0], 0.0, -90f64.to_radians());
    let mut studio = studio(&grey_world(|_, _| 0.0, "hour = 12\nfov = 1")?, eye)?;
    set_quality(&mut studio, quality)?;
    let sunlit = brightness(&picture(&mut studio)?);
    let sun = daylight(&mut studio).sun.into_inner().cast::<f64>();
    let side = metres as f32 / 10.0;
    let roof = Mesh::new(Geometry::cuboid([side, 0.1, side]), Appearance::default());
    let place = Point3::new(256.0, 0.0, 256.0) + sun * metres / 4.0;
    add(&mut studio, Node::new(roof).at([place.x, place.y, place.z]))?;
    Ok(brightness(&picture(&mut studio)?) / sunlit)
}

#[test]
fn shadows_fall_in_every_cascade_and_out_to_500_m_at_high_quality() -> Outcome {
    for (quality, metres) in
        [(Quality::Medium, 140.0), (Quality::High, 5.0), (Quality::High, 48.0), (Quality::High, 500.0)]
    {
        let share = shadow_at(quality, metres)?;
        assert!(share < 0.75, "{quality:?} at {metres} m: {share}");
    }
    assert_eq!(shadow_at(Quality::Low, 140.0)?, 1.0);
    Ok(())
}

#[test]
fn a_shadows_edge_holds_still_as_the_camera_moves() -> Outcome {
    let mut studio = studio(&grey_world(|_, _| 0.0, "hour = 10")?, looking_down(0.0, 5.0))?;
    set_quality(&mut studio, Quality::Medium)?;
    // The eye of a parallel view can back away, across the cascade's steps, with the picture unchanged.
    let camera = studio.camera();
    studio.scene.node_mut(camera)?.content = upland_app::scene::Camera::parallel(3.0, 100.0).into();
    daylight(&mut studio).visibility = 1e9;
    let bare = picture(&mut studio)?;
    add(&mut studio, Node::new(Mesh::new(Geometry::ball(0.6), Appearance::default())).at([256.5, 1.0, 256.3]))?;
    let first = picture(&mut studio)?;
    assert!(difference(&bare, &first) > 3.0);
    for height in [6.3, 8.1, 11.7] {
        studio.set_pose(looking_down(0.0, height))?;
        let later = picture(&mut studio)?;
        let changed = first.pixels().iter().zip(later.pixels()).filter(|(a, b)| a[1].abs_diff(b[1]) > 10).count();
        assert!(changed < 5, "{changed} pixels from {height} m");
    }
    Ok(())
}
