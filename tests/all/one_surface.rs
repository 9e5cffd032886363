//! The query, the ray, the collider and the picture are the same triangles.

use upland_app::mesh::Loading;
use upland_app::physics::Physics;
use upland_app::prelude::*;
use upland_app::world::settings::Look;
use upland_app::world::{Noise, Settings};
use upland_app::{Pose, Studio, offscreen_renderer};

#[test]
fn all_four_agree_to_a_millimetre_across_tile_seams_near_and_far_and_after_an_edit() -> Outcome {
    for corner in [256.0, 199_936.0] {
        let bumps = |x: f64, z: f64| 900.0 + Noise::new(4).layered(x / 9.0, z / 9.0, 3) * 1.5;
        let terrain = Terrain::new(upland_app::heightfield::Procedural::new(
            Layout::new(110_000, 110_000, [2.0; 2])?,
            bumps,
            |_| 4.0,
        ));
        upland_app::heightfield::History::default()
            .apply(&terrain, &Edit::Crater { centre: [corner + 3.0, corner], radius: 4.0, depth: 1.0 })?;
        let mut settings = Settings::default();
        settings.view.look = Look::Plain;
        let (mut studio, physics) = (
            Studio::new(offscreen_renderer()?, &World::new(terrain.clone(), settings)?)?,
            Physics::new(terrain.clone()),
        );
        studio.renderer.resize([400, 400])?;
        studio.set_pose(Pose::new([corner + 0.3, 906.0, corner - 0.2], 0.5, -1.5))?;
        studio.draw(Loading::Wait)?;
        let (depths, pebble, ahead) = (
            studio.renderer.read_depth()?,
            Shape::ball(0.001)?,
            studio.scene.camera_ray(studio.camera(), [0.5; 2], 1.0)?.direction(),
        );
        for pixel in (0..400 * 400).step_by(211) {
            let ray = studio.scene.camera_ray(
                studio.camera(),
                [pixel % 400, pixel / 400].map(|at| (at as f64 + 0.5) / 400.0),
                1.0,
            )?;
            let cast = terrain.cast_ray(&ray)?.ok_or("the ray missed")?.point;
            let drawn = ray.point_at((f64::from(depths[pixel]) - 0.1) / ray.direction().dot(&ahead));
            let touched = physics
                .cast_shape(&pebble, UnitQuaternion::identity(), &Ray::new(cast + Vector3::y(), -Vector3::y()), |_| {
                    true
                })?
                .ok_or("no collider")?;
            for point in [cast, drawn, cast + Vector3::y() * (1.0 - touched.distance - 0.001 / touched.normal.y)] {
                assert!(
                    (terrain.ground_at(point.x, point.z)?.ok_or("no ground")?.height - point.y).abs() < 0.001,
                    "{point} of {cast}, {drawn}, {touched:?}"
                );
            }
        }
    }
    Ok(())
}
