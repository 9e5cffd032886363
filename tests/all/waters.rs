//! Surf, reflections and the view from under water, each against its absence.

use upland_app::Pose;
use upland_app::prelude::*;

use crate::pictures::{daylight, difference, grey_world, looking_down, picture, studio};
use crate::skies::without_and_with;

const POND: &str = "[[lakes]]\noutline = [[156, 156], [356, 156], [356, 356], [156, 356]]\nlevel = 0\ndepth = 8";

#[test]
fn the_sea_and_a_lake_mirror_what_stands_beyond_them() -> Outcome {
    for world in [grey_world(|_, _| -9.0, "wind = 0\n[water]")?, grey_world(|_, _| 0.5, &format!("wind = 0\n{POND}"))?]
    {
        let mut studio = studio(&world, Pose::new([256.0, 2.0, 330.0], 0.0, 0.0))?;
        let tower = Mesh::new(Geometry::cuboid([30.0, 60.0, 2.0]), Appearance::colored([1.0, 0.0, 0.0]).unlit());
        studio.scene.add(studio.scene.root(), Node::new(tower).at([280.0, 0.0, 220.0]))?;
        let [plain, mirrored] = without_and_with(&mut studio, |settings, is_on| settings.reflections = is_on)?;
        let [under_tower, beside] = [194, 126].map(|x| mirrored.pixel(x, 108));
        assert!(under_tower[0] > under_tower[2] + 40 && beside[0] < beside[2], "{under_tower:?}, {beside:?}");
        assert!(plain.pixel(194, 108)[0] < plain.pixel(194, 108)[2]);
    }
    Ok(())
}

#[test]
fn surf_whitens_the_shallows_and_wets_the_shore_and_a_gale_whitens_the_open_sea() -> Outcome {
    let mut studio = studio(&grey_world(|x, _| -x / 10.0, "hour = 15\n[water]")?, looking_down(20.0, 40.0))?;
    // The shore is at 82, and there are 39 pixels to a metre of depth.
    let calm = picture(&mut studio)?;
    let whitest = |columns: std::ops::Range<u32>| {
        columns.flat_map(|x| (0..180).map(move |y| (x, y))).map(|(x, y)| calm.pixel(x, y)[0]).max()
    };
    let row = calm.resized(320, 1);
    let [shallows, deep] = [whitest(100..115), whitest(260..320)];
    assert!(shallows > Some(row.pixel(100, 0)[0] + 40) && deep < Some(130), "{shallows:?}, {deep:?}");
    assert!(f32::from(row.pixel(76, 0)[0]) < 0.92 * f32::from(row.pixel(50, 0)[0]));
    daylight(&mut studio).wind = 4.0;
    let gale = picture(&mut studio)?;
    assert!((260..320).flat_map(|x| (0..180).map(move |y| (x, y))).any(|(x, y)| gale.pixel(x, y)[0] > 160));
    Ok(())
}

#[test]
fn under_the_sea_or_a_lake_far_things_are_lost_and_the_sky_shows_only_overhead() -> Outcome {
    for world in [grey_world(|_, _| -9.0, "[water]")?, grey_world(|_, _| 0.5, POND)?] {
        let mut studio = studio(&world, Pose::new([256.0, -1.0, 256.0], 0.0, 0.5))?;
        let empty = picture(&mut studio)?;
        let [window, outside] = [5, 150].map(|y| empty.resized(1, 180).pixel(0, y));
        assert!(window[2] > outside[2] + 25 && outside[2] > 2 * outside[0], "{window:?}, {outside:?}");
        let wall = Mesh::new(Geometry::cuboid([60.0, 30.0, 1.0]), Appearance::colored([1.0, 0.0, 0.0]).unlit());
        studio.scene.add(studio.scene.root(), Node::new(wall).at([256.0, 0.0, 196.0]))?;
        assert!(difference(&empty, &picture(&mut studio)?) < 0.1);
    }
    Ok(())
}
