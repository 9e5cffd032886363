//! Each crate on its own, beside its peer. In every group the peer, or the baseline, comes first.

use std::hint::black_box;
use std::time::Duration;

use criterion::Criterion;
use rapier3d::control::KinematicCharacterController;
use rapier3d::parry::query::RayCast;
use rapier3d::parry::utils::Array2;
use rapier3d::prelude as rapier;
use upland_app::formats::{Heightmap, Options};
use upland_app::heightfield::{History, Procedural};
use upland_app::mesh::{Effort, simplify};
use upland_app::physics::{Physics, WalkerSettings};
use upland_app::prelude::*;
use upland_app::scene::Scene;
use upland_app::world::Noise;
use upland_tests::hills;

/// rapier's field, and the point of the map that is its origin.
fn collider(map: &Heightfield) -> (rapier::HeightField, Vector3<f64>) {
    let (side, width) = (map.layout().columns() as usize, map.layout().extent()[0]);
    let heights = (0..side * side).map(|at| map.heights()[at % side * side + at / side]).collect();
    (
        rapier::HeightField::new(
            Array2::new(side, side, heights),
            rapier::Vector::new(width as f32, 1.0, width as f32),
        ),
        Vector3::new(width / 2.0, 0.0, width / 2.0),
    )
}

fn narrow(vector: Vector3<f64>) -> rapier::Vector {
    rapier::Vector::from_array(vector.cast().into())
}

fn points(count: i64, width: f64) -> Vec<[f64; 2]> {
    (0..count)
        .map(|at| Noise::new(2).draws([at, 0]))
        .map(|[u, v, ..]| [u, v].map(|share| f64::from(share) * width))
        .collect()
}

fn queries(criterion: &mut Criterion) -> Outcome {
    let (map, points) = (hills(129)?, points(1024, 256.0));
    let ((field, origin), mut heights) = (collider(&map), vec![0.0; points.len()]);
    let single = |heights: &mut [f32]| {
        heights
            .iter_mut()
            .zip(black_box(&points))
            .for_each(|(height, &[x, z])| *height = map.height_at(x, z).unwrap_or(f32::NAN))
    };
    let rays: Vec<_> = points
        .iter()
        .map(|&[x, z]| rapier::Ray::new(narrow(Vector3::new(x, 300.0, z) - origin), rapier::Vector::NEG_Y))
        .collect();
    let mut group = criterion.benchmark_group("1024 height queries");
    group.bench_function("1 rapier", |bench| {
        bench.iter(|| {
            heights
                .iter_mut()
                .zip(black_box(&rays))
                .for_each(|(height, ray)| *height = field.cast_local_ray(ray, 1e3, true).unwrap_or(f32::NAN))
        })
    });
    group.bench_function("2 single", |bench| bench.iter(|| single(black_box(&mut heights))));
    group.bench_function("3 batched", |bench| {
        bench.iter(|| map.heights_at(black_box(&points), black_box(&mut heights)))
    });
    Ok(())
}

/// From 2 m over the highest ground, down to a point 2 to 6 km away.
fn rays(criterion: &mut Criterion, map: &Heightfield) {
    let ((field, origin), ends, top) = (collider(map), points(2000, 8192.0), f64::from(map.height_span()[1]) + 2.0);
    let aim = |&[[x, z], [to_x, to_z]]: &[[f64; 2]; 2]| {
        Some(Ray::new(
            Point3::new(x, top, z),
            Vector3::new(to_x - x, map.ground_at(to_x, to_z)?.height - top - 0.01, to_z - z),
        ))
    };
    let rays: Vec<Ray> = ends
        .as_chunks()
        .0
        .iter()
        .filter(|[a, b]| (2000.0..6000.0).contains(&(a[0] - b[0]).hypot(a[1] - b[1])))
        .filter_map(aim)
        .take(256)
        .collect();
    let theirs = || {
        rays.iter()
            .filter_map(|ray| {
                field.cast_local_ray(
                    &rapier::Ray::new(narrow(ray.origin().coords - origin), narrow(ray.direction())),
                    1e5,
                    true,
                )
            })
            .count()
    };
    let ours = || rays.iter().filter_map(|ray| map.cast_ray(black_box(ray))).count();
    println!("Of {} rays aimed at the ground, rapier hit with {} and Upland with {}", rays.len(), theirs(), ours());
    let mut group = criterion.benchmark_group("256 grazing rays");
    group.bench_function("1 rapier", |bench| bench.iter(theirs));
    group.bench_function("2 upland", |bench| bench.iter(ours));
}

/// Both walk in a circle 80 m across.
fn walking(criterion: &mut Criterion) -> Outcome {
    let map = hills(257)?;
    let ((field, _), mut world, mut yaw) = (collider(&map), rapier3d::pipeline::PhysicsWorld::new(), 0.0f64);
    world.insert_collider(rapier::ColliderBuilder::new(rapier::SharedShape::new(field)), None);
    world.step();
    let (controller, body) = (KinematicCharacterController::default(), rapier::Capsule::new_y(0.6, 0.3));
    let mut pose =
        rapier::Pose::from_translation(rapier::Vector::Y * (map.height_at(256.0, 256.0).unwrap_or(0.0) + 1.0));
    let mut group = criterion.benchmark_group("walker step");
    group.bench_function("1 rapier", |bench| {
        bench.iter(|| {
            yaw += 0.1 * TICK;
            let way = narrow(Vector3::new(-4.0 * yaw.sin(), -1.0, -4.0 * yaw.cos()) * TICK);
            pose.translation +=
                controller.move_shape(TICK as f32, &world.query_pipeline(), &body, &pose, way, |_| ()).translation;
        });
    });
    let mut physics = Physics::new(map.into());
    let id = physics.add_walker([256.0; 2], WalkerSettings::default())?;
    group.bench_function("2 upland", |bench| {
        bench.iter(|| {
            yaw = (yaw + 0.1 * TICK) % std::f64::consts::TAU;
            physics
                .walker_mut(id)
                .map(|walker| walker.controls = Controls::ahead(yaw))
                .and_then(|()| physics.step(TICK))
        });
    });
    Ok(())
}

fn nodes(criterion: &mut Criterion) -> Outcome {
    let (mut scene, mesh, mut ids) =
        (Scene::new(), Mesh::new(Geometry::cuboid([1.0; 3]), Appearance::default()), Vec::new());
    for _ in 0..1000 {
        let group = scene.add(scene.root(), Node::group())?;
        ids.extend((0..100).flat_map(|_| scene.add(group, mesh.clone())));
    }
    let (mut group, mut turn) = (criterion.benchmark_group("100000 nodes"), 0);
    for (name, step) in [("1 all moved", 1), ("2 one in a hundred moved", 100)] {
        group.bench_function(name, |bench| {
            bench.iter(|| {
                turn += 37;
                ids[turn % step..]
                    .iter()
                    .step_by(step)
                    .for_each(|&id| _ = scene.node_mut(id).map(|node| node.transform.translation.x += 0.1));
                scene.update();
            });
        });
    }
    Ok(())
}

/// All on 8 km of wooded hills.
fn game(criterion: &mut Criterion, map: Heightfield) -> Outcome {
    let world = World::natural(map.into(), Some(70.0))?;
    let (mut group, mut sim) = (criterion.benchmark_group("game"), Simulation::new(world.clone())?);
    let crowd = points(1000, 8192.0).into_iter().map(|at| sim.add_walker(at)).collect::<Result<Vec<_>, _>>()?;
    group.bench_function("one second of 1000 walkers", |bench| {
        bench.iter(|| {
            for (number, &id) in (0..).zip(&crowd) {
                let yaw = Noise::new(3).draws([number, (sim.time() as i64 + number) / 20])[0] * std::f32::consts::TAU;
                sim.physics_mut().walker_mut(id)?.controls = Controls::ahead(yaw.into()).running();
            }
            (0..60).try_for_each(|_| sim.tick())
        });
    });

    let mut navigator = upland_app::sim::navigator(&world);
    let ends = points(60, 6000.0).into_iter().map(|[x, z]| [[x, z], [x + 1200.0, z + 1600.0]]);
    let ends: Vec<_> = ends
        .filter(|&[from, to]| {
            [from, to].iter().all(|&[x, z]| world.terrain().height_at(x, z).is_ok_and(|height| height > Some(90.0)))
        })
        .collect();
    let ends: Vec<_> =
        ends.into_iter().filter(|&[from, to]| navigator.route(from, to).is_ok_and(|route| route.is_some())).collect();
    let mut turns = ends.iter().cycle();
    group.bench_function("2 km route with nothing remembered", |bench| {
        bench.iter(|| turns.next().map(|&[from, to]| upland_app::sim::navigator(&world).route(from, to)))
    });

    let dunes = |x: f64, z: f64| 10.0 * ((x + z) / 50.0).sin() as f32;
    let vast = Terrain::new(Procedural::new(Layout::new(500_001, 500_001, [2.0; 2])?, dunes, |_| 20.0));
    for (name, terrain) in [("crater of 20 m radius", world.terrain()), ("the same on 1000 km", &vast)] {
        let mut centres = points(64, 8000.0).into_iter().cycle();
        group.bench_function(name, |bench| {
            bench.iter(|| {
                centres.next().map(|centre| {
                    History::default().apply(&terrain.unedited(), &Edit::Crater { centre, radius: 20.0, depth: 5.0 })
                })
            });
        });
    }
    Ok(())
}

/// `cargo xtask bench` names the map that its Python peers were given, and the errors that they reached.
fn meshes(criterion: &mut Criterion) -> Outcome {
    let map = std::env::var_os("UPLAND_MESH_MAP")
        .map_or_else(|| hills(1025), |path| Ok(Heightmap::open(path, &Options::default())?.to_heightfield()?))?;
    let mut group = criterion.benchmark_group("whole-map mesh");
    for (name, effort, variable) in
        [("fast", Effort::Fast, "UPLAND_MARTINI_ERROR"), ("thorough", Effort::Thorough, "UPLAND_DELATIN_ERROR")]
    {
        let error = std::env::var(variable).map_or(Ok(1.0), |error| error.parse())?;
        println!("The {name} mesh has {} triangles within {error} m", simplify(&map, error, effort)?.triangles().len());
        group.bench_function(name, |bench| bench.iter(|| simplify(&map, error, effort)));
    }
    Ok(())
}

fn main() -> Outcome {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    let large = hills(4097)?;
    queries(&mut criterion)?;
    rays(&mut criterion, &large);
    walking(&mut criterion)?;
    nodes(&mut criterion)?;
    meshes(&mut criterion)?;
    game(&mut criterion, large)
}
