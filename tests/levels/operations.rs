//! A world that has been changed is the world that its settings describe, and undoing gives back the first.

use upland_app::heightfield::Placements;
use upland_app::nav::Navigator;
use upland_app::prelude::*;
use upland_app::sim::navigator;
use upland_app::world::Noise;
use upland_app::world::features::{Building, Feature, Lake, Operation, Pad, Prop, River, Road, Row, Zone};

use crate::{RIVER, level};

const WOODS: &str = "[[foliage]]\ndensity = 60\ngrows = 'everywhere'\n";

fn ground(x: f32, z: f32) -> f32 {
    50.0 + 0.06 * z + 1.5 * (x / 23.0).sin()
}

fn feature(noise: Noise) -> Feature {
    let point = |at: i64| [0, 1].map(|axis| 20.0 + (216.0 * f64::from(noise.draws([at, 1])[axis])).round());
    let line = [point(0), point(1), point(2)];
    let [x, z] = point(3);
    let outline = [[x, z], [x + 18.0, z], [x + 18.0, z + 11.0], [x, z + 11.0]];
    let mut clearing = Zone::within(outline);
    clearing.clear = true;
    let all: [Feature; 8] = [
        Road::through(line).into(),
        River::through(line).into(),
        Row::through(line).into(),
        Lake::within(outline).into(),
        Pad::within(outline).into(),
        Building::within(outline).into(),
        Prop::at([x, z], "box.glb").into(),
        clearing.into(),
    ];
    all[(noise.draws([0, 0])[0] * 8.0) as usize].clone()
}

/// All that a game can tell of a world.
#[derive(PartialEq)]
struct Observed {
    trees: Vec<Point3<f64>>,
    /// Over a grid: the top of whatever is solid, the water's level, and whether a route could pass.
    spots: Vec<(Option<f64>, Option<f64>, bool)>,
}

/// Each keeps what it has made, so only operations can make it forget.
struct Observer {
    sim: Simulation,
    routes: Navigator,
}

impl Observer {
    fn new(world: &World) -> Outcome<Self> {
        Ok(Self { sim: Simulation::new(world.clone())?, routes: navigator(world) })
    }

    fn observe(&mut self) -> Outcome<Observed> {
        self.sim.follow_world()?;
        let world = self.sim.world();
        let mut trees = Vec::new();
        world.plants()[0].within(world.terrain().layout().area(), 0, &mut trees)?;
        let mut spots = Vec::new();
        for [x, z] in (0..64 * 64).map(|at| [at % 64, at / 64].map(|step| 1.3 + 4.0 * f64::from(step))) {
            let ray = Ray::new([x, 90.0, z].into(), -Vector3::y());
            let top = self.sim.physics().cast_ray(&ray, |thing| !matches!(thing, Thing::Walker(_)))?;
            let is_open = self.routes.open_ground_near([x, z], 0.1)?.is_some();
            spots.push((top.map(|hit| hit.point.y), world.water_at(x, z)?.map(|water| water.level), is_open));
        }
        Ok(Observed { trees: trees.iter().map(|tree| tree.position).collect(), spots })
    }
}

#[test]
fn plants_colliders_water_and_routes_match_a_world_built_afresh_and_come_back_when_undone() -> Outcome {
    for seed in 0..3 {
        let world = level(ground, &format!("{WOODS}{RIVER}[[props]]\nmodel = 'box.glb'\nposition = [101, 101]\n"))?;
        let mut observer = Observer::new(&world)?;
        let mut history = Vec::new();
        for noise in (0..8).map(|step| Noise::new(seed).variant(step)) {
            let before = observer.observe()?;
            let [choice, which, ..] = noise.draws([9, 9]);
            let ids: Vec<_> = world.features().iter().map(|(id, _)| id).collect();
            let operation = match (choice, ids.get((which * ids.len() as f32) as usize)) {
                (..0.15, Some(&id)) => Operation::Remove(id),
                (..0.35, Some(&id)) => Operation::Replace(id, feature(noise)),
                _ => Operation::Add(feature(noise)),
            };
            history.push((world.apply(operation)?.into_undo(), before));

            let text = world.current_settings().to_toml();
            let afresh = crate::from_text(ground, &text)?;
            assert!(observer.observe()? == Observer::new(&afresh)?.observe()?, "seed {seed}:\n{text}");
        }
        while let Some((undo, before)) = history.pop() {
            world.apply(undo)?;
            assert!(observer.observe()? == before, "seed {seed}, step {}", history.len());
        }
    }
    Ok(())
}

#[test]
fn a_newer_file_changes_only_the_features_that_differ_and_another_setting_is_not_an_operation() -> Outcome {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("flat.r32"), [0; 4 * 513 * 513])?;
    let open = |south: u32, seed: u32| -> Outcome<World> {
        let roads =
            format!("[[roads]]\npoints = [[9, 9], [99, 9]]\n[[roads]]\npoints = [[400, 400], [500, {south}]]\n");
        std::fs::write(
            folder.path().join("world.toml"),
            format!("seed = {seed}\n[terrain]\nheightmap = 'flat.r32'\n{roads}"),
        )?;
        Ok(World::open(folder.path(), &Overrides::default())?)
    };
    let world = open(400, 1)?;
    let change = world.update_to(&open(450, 1)?)?.ok_or("it was taken for another world")?;
    assert_eq!(Vec::from_iter(change.ids().iter().map(|id| id.number())), [2]);
    assert!(
        change.areas().iter().all(|area| area.min[0] > 350.0) && world.features().paving_at([500.0, 450.0]).is_some()
    );
    assert!(world.update_to(&open(450, 2)?)?.is_none());
    Ok(())
}
