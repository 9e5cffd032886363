//! Clouds, mist, weather, exposure and the effects on the finished picture, each against its absence.

use upland_app::mesh::Image;
use upland_app::prelude::*;
use upland_app::render::Settings;
use upland_app::{Pose, Studio};

use crate::pictures::{
    brightness, daylight, difference, from_middle, grey_world, looking_down, picture, studio, valley,
};

/// The picture without a setting, and with it.
pub(crate) fn without_and_with(studio: &mut Studio, set: fn(&mut Settings, bool)) -> Outcome<[Image; 2]> {
    let [without, with] = [false, true].map(|is_on| {
        let mut settings = studio.renderer.settings();
        set(&mut settings, is_on);
        studio.renderer.set_settings(settings)?;
        picture(studio)
    });
    Ok([without?, with?])
}

#[test]
fn clouds_have_lit_and_shaded_sides_and_cast_shadows_that_drift() -> Outcome {
    let mut studio = studio(&valley("hour = 10\nclouds = 0.6\nmist = 0")?, from_middle(12.0, 0.0, 35.0))?;
    let sky = picture(&mut studio)?;
    let mut greys: Vec<u8> =
        sky.pixels().iter().filter(|[red, _, blue, _]| blue.abs_diff(*red) < 30).map(|pixel| pixel[1]).collect();
    greys.sort_unstable();
    assert!(greys[greys.len() * 19 / 20] - greys[greys.len() / 20] > 40);

    studio.set_pose(from_middle(1500.0, 0.0, -90.0))?;
    let shadowed = picture(&mut studio)?;
    daylight(&mut studio).seconds = 120.0;
    assert!(difference(&shadowed, &picture(&mut studio)?) > 2.0);
    daylight(&mut studio).clouds = 0.0;
    assert!(brightness(&shadowed) < 0.95 * brightness(&picture(&mut studio)?));
    Ok(())
}

#[test]
fn clouds_that_hills_hide_are_skipped_and_those_in_view_are_not() -> Outcome {
    let world = valley("clouds = 0.7\nbeyond = 'mist'")?;
    let near_wall = Pose::new([5200.0, 12.0, 1024.0], -1.0, 0.3);
    let fresh = picture(&mut studio(&world, near_wall)?)?;
    let mut used = studio(&world, from_middle(12.0, 90.0, 60.0))?;
    picture(&mut used)?;
    used.set_pose(near_wall)?;
    // A part of the clouds' picture that was skipped but shows would still hold the last view's.
    assert_eq!(difference(&fresh, &picture(&mut used)?), 0.0);
    Ok(())
}

#[test]
fn mist_lies_in_the_valley_at_dawn_and_leaves_the_heights_clear() -> Outcome {
    let veil = |hour: f32, height: f64| -> Outcome<f64> {
        let world = valley(&format!("hour = {hour}\nmist = 0.4\nfov = 2\nclouds = 0"))?;
        let mut studio = studio(&world, from_middle(height, -90.0, 0.0))?;
        let misty = picture(&mut studio)?;
        daylight(&mut studio).mist = 0.0;
        Ok(difference(&misty, &picture(&mut studio)?))
    };
    let [low, high, noon] = [veil(7.0, 50.0)?, veil(7.0, 800.0)?, veil(12.0, 50.0)?];
    assert!(low > 4.0 * high && low > 2.0 * noon, "{low}, {high}, {noon}");
    Ok(())
}

#[test]
fn weather_changes_smoothly_and_rain_wets_the_ground() -> Outcome {
    let mut studio = studio(&valley("hour = 12")?, from_middle(12.0, 0.0, -30.0))?;
    studio.set_weather(Weather::RAIN, 10.0);
    let mut sunlight = Vec::new();
    for _ in 0..=120 {
        studio.advance_particles(0.1)?;
        sunlight.push(daylight(&mut studio).sunlight[1]);
    }
    assert!(sunlight[120] < 0.2 * sunlight[0]);
    assert!(sunlight.windows(2).all(|pair| (0.0..0.06 * sunlight[0]).contains(&(pair[0] - pair[1]))));
    assert_eq!(studio.weather(), Weather::RAIN);
    assert!((0.3..1.0).contains(&daylight(&mut studio).wetness));
    let wet = brightness(&picture(&mut studio)?);
    daylight(&mut studio).wetness = 0.0;
    assert!(wet < 0.97 * brightness(&picture(&mut studio)?));

    let mut nonsense = Weather::FAIR;
    [nonsense.rain, nonsense.wind] = [f32::NAN, 1e9];
    studio.set_weather(nonsense, f64::NAN);
    assert_eq!([studio.weather().rain, studio.weather().wind], [0.0, 4.0]);
    Ok(())
}

#[test]
fn the_eye_gets_used_to_dusk_over_a_few_seconds() -> Outcome {
    let mut studio = studio(&valley("hour = 12")?, from_middle(12.0, 0.0, -30.0))?;
    picture(&mut studio)?;
    let mut style = studio.style();
    style.hour = 18.0;
    studio.set_style(style)?;
    studio.advance_particles(0.1)?;
    let at_first = brightness(&picture(&mut studio)?);
    (0..20).try_for_each(|_| studio.advance_particles(0.25))?;
    assert!(brightness(&picture(&mut studio)?) > 1.1 * at_first);
    Ok(())
}

#[test]
fn a_bright_thing_glows_and_the_sun_throws_shafts_past_a_post() -> Outcome {
    let mut night = studio(&grey_world(|_, _| 0.0, "hour = 0")?, looking_down(0.0, 10.0))?;
    let lamp = Mesh::new(Geometry::ball(0.6), Appearance::colored([1.0; 3]).unlit());
    night.scene.add(night.scene.root(), Node::new(lamp).at([256.0, 1.0, 256.0]))?;
    let [plain, glowing] = without_and_with(&mut night, |settings, is_on| settings.bloom = is_on)?;
    assert!(glowing.pixel(178, 90)[1] > plain.pixel(178, 90)[1] + 15);
    assert!(glowing.pixel(5, 5)[1].abs_diff(plain.pixel(5, 5)[1]) <= 2);

    let mut dusk = studio(&grey_world(|_, _| 0.0, "hour = 17.3")?, Pose::new([256.0, 2.0, 256.0], 1.68, 0.1))?;
    let sun = daylight(&mut dusk).sun.cast::<f64>();
    let ground_glow = |dusk: &mut Studio| -> Outcome<i32> {
        let [plain, glowing] = without_and_with(dusk, |settings, is_on| settings.bloom = is_on)?;
        Ok(i32::from(glowing.pixel(160, 150)[0]) - i32::from(plain.pixel(160, 150)[0]))
    };
    let open = ground_glow(&mut dusk)?;
    let post = Mesh::new(Geometry::cuboid([0.3, 20.0, 3.0]), Appearance::colored([0.0; 3]).unlit());
    dusk.scene.add(dusk.scene.root(), Node::new(post).at(Point3::new(256.0, 2.0, 256.0) + sun.into_inner() * 20.0))?;
    let shaded = ground_glow(&mut dusk)?;
    assert!(open > 8 && shaded < open / 2, "{open}, {shaded}");
    Ok(())
}

#[test]
fn the_ground_is_darker_beside_what_stands_on_it_and_nowhere_else() -> Outcome {
    let mut studio = studio(&grey_world(|x, _| x * 0.3, "")?, looking_down(0.0, 6.0))?;
    daylight(&mut studio).shadow_range = 0.0;
    let block = Mesh::new(Geometry::cuboid([2.0, 1.0, 2.0]), Appearance::default());
    studio.scene.add(studio.scene.root(), Node::new(block).at([256.0, 0.2, 256.0]))?;
    let [plain, shaded] = without_and_with(&mut studio, |settings, is_on| settings.ambient_occlusion = is_on)?;
    let share = |y: u32| f32::from(shaded.pixel(160, y)[1]) / f32::from(plain.pixel(160, y)[1]);
    assert!(share(123) < 0.93 && share(165) > 0.99, "{}, {}", share(123), share(165));
    Ok(())
}
