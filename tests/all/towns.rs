//! Solid props by the thousand, and walkers that a reload puts inside one.

use upland_app::formats::write_glb;
use upland_app::mesh::{Model, Part};
use upland_app::prelude::*;
use upland_app::sim::navigator;

/// A plain with a dome at each `[x, z]`, of the radius that follows.
fn town(domes: impl IntoIterator<Item = [f64; 3]>) -> Outcome<World> {
    let mut model = Vec::new();
    write_glb(&Model::new(vec![Part::new(Geometry::ball(1.0))]), &mut model)?;
    let mut text = "[terrain]\nheightmap = 'flat.r32'\ncell_size = 32\n[walker]\nstart = [10, 10]\n".to_owned();
    for [x, z, radius] in domes {
        text += &format!("[[props]]\nmodel = 'dome.glb'\nposition = [{x}, {z}]\nscale = {radius}\n");
    }
    let heights = [0; 4 * 65 * 65];
    let files = [("world.toml", text.as_bytes()), ("dome.glb", &model), ("flat.r32", &heights)];
    Ok(World::from_files(&files, &Overrides::default())?)
}

#[test]
fn a_walker_leaves_a_prop_that_a_reload_puts_round_it_and_that_a_second_reload_keeps_there() -> Outcome {
    let mut sim = Simulation::new(town([])?)?;
    sim.steer(Controls::towards([1.0, 0.0]));
    for _ in 0..2 {
        sim.set_world(town([[12.0, 10.0, 7.0]])?)?;
        (0..100).try_for_each(|_| sim.tick())?;
    }
    assert!(sim.player().position().x > 22.0, "{:?}", sim.player());
    Ok(())
}

#[test]
fn thousands_of_props_each_have_their_own_size_for_rays_and_routes() -> Outcome {
    let dome = |at: u32| [f64::from(at % 60 + 1) * 30.0, f64::from(at / 60 + 1) * 30.0, 3.0 + f64::from(at) / 1e3];
    let world = town((0..3600).map(dome))?;
    let mut navigator = navigator(&world);
    let sim = Simulation::new(world)?;
    for [x, z, radius] in (0..3600).step_by(97).map(dome) {
        let hit = sim.physics().cast_ray(&Ray::new([x + 0.01, 50.0, z].into(), -Vector3::y()), |_| true)?;
        assert!(hit.is_some_and(|hit| (hit.point.y - radius).abs() < 0.01), "{hit:?} for a radius of {radius}");
        let route = navigator.route([x - 14.0, z], [x + 14.0, z])?.ok_or("no route")?;
        assert!(route.points().iter().any(|point| (point[1] - z).abs() > radius));
    }
    Ok(())
}
