//! Tiles, rays, edits and refining, against the plain heightfield.

use nalgebra::{Point3, Vector3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use upland_heightfield::{Area, Edit, Follower, Heightfield, History, Layout, Ray, Refined, Terrain, TileKey};

fn rough(columns: u32, rows: u32, cell: [f64; 2]) -> Heightfield {
    let height = |x: u32, z: u32| {
        (x as f32 / 23.0).sin() * 30.0 + (z as f32 / 17.0).cos() * 20.0 + ((x * 7919 + z * z * 47) % 97) as f32 / 30.0
    };
    Heightfield::from_fn(Layout::new(columns, rows, cell).unwrap(), height).unwrap()
}

/// Every level's tile at a point keeps the promises that it makes about the true ground there.
fn assert_bounds_hold(terrain: &Terrain, x: f64, z: f64) {
    let (layout, truth) = (terrain.layout(), terrain.height_at(x, z).unwrap().unwrap());
    for key in (0..=layout.root().level).map(|level| layout.tile_at(level, x, z).unwrap()) {
        let tile = terrain.tile(key).unwrap();
        let (bounds, height) = (tile.bounds(), tile.ground_at(x, z).unwrap().height as f32);
        assert!((height - truth).abs() <= bounds.error + 1e-3, "{key:?} strays by {} at {x}, {z}", height - truth);
        assert!((bounds.lowest - 1e-3..=bounds.highest + 1e-3).contains(&truth));
    }
}

fn everything(terrain: &Terrain) -> upland_heightfield::Region {
    terrain.region(Area { min: [0.0; 2], max: terrain.layout().extent() }).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn tiles_agree_with_the_map_and_bound_their_error(
        size in [2u32..700, 2..300], cell in [0.3..30.0, 0.3..30.0], points in prop::collection::vec([0.0..=1.0, 0.0..=1.0], 200),
    ) {
        let map = rough(size[0], size[1], cell);
        let (terrain, extent) = (Terrain::from(map.clone()), map.layout().extent());
        for [x, z] in points.into_iter().map(|[u, v]: [f64; 2]| [u * extent[0], v * extent[1]]) {
            prop_assert!((terrain.height_at(x, z).unwrap().unwrap() - map.height_at(x, z).unwrap()).abs() < 1e-4);
            assert_bounds_hold(&terrain, x, z);
        }
    }

    #[test]
    fn a_ray_stops_at_the_first_ground_on_its_way(target in [0u32..299, 0..199], way in [-1.0..1.0, -0.6..-0.02, -1.0..1.0]) {
        let map = rough(300, 200, [2.0, 3.0]);
        let (x, z, way) = (f64::from(target[0]) * 2.0, f64::from(target[1]) * 3.0, Vector3::<f64>::from(way).normalize());
        let ray = Ray::new(Point3::new(x, f64::from(map.height_at(x, z).unwrap()) - 0.01, z) - way * 120.0 / -way.y, way);
        let (hit, tiled) = (map.cast_ray(&ray), Terrain::from(map.clone()).cast_ray(&ray).unwrap());
        let clearance = |distance: f64| map.ground_at(ray.point_at(distance).x, ray.point_at(distance).z).map(|ground| ray.point_at(distance).y - ground.height);
        let signs: Vec<bool> = (0..4000).filter_map(|step| clearance(hit.map_or(6000.0, |hit| hit.distance - 1e-3) * f64::from(step) / 4000.0)).map(|gap| gap > 0.0).collect();
        prop_assert!(signs.windows(2).all(|pair| pair[0] == pair[1]), "it passed through the ground");
        prop_assert_eq!(hit.is_some(), tiled.is_some());
        if let Some((hit, tiled)) = hit.zip(tiled) {
            prop_assert!((hit.distance - tiled.distance).abs() < 1e-4 && clearance(hit.distance).is_none_or(|gap| gap.abs() < 1e-4));
        }
    }

    #[test]
    fn an_edit_is_local_keeps_every_level_true_and_is_undone_exactly(kind in 0..5usize, centre in [200.0..320.0, 200.0..320.0], radius in 3.0..60.0) {
        let (terrain, mut history) = (Terrain::from(rough(520, 300, [2.0; 2])), History::default());
        let edits = [
            Edit::Raise { centre, radius, height: -25.0 },
            Edit::Smooth { centre, radius },
            Edit::Flatten { centre, radius, height: 90.0 },
            Edit::Crater { centre, radius, depth: 12.0 },
            Edit::Road { points: [-0.5, 0.0, 0.5].map(|along: f64| Point3::new(centre[0] + along * radius, 5.0, centre[1])).into(), width: radius / 3.0 },
        ];
        let before = everything(&terrain);
        history.apply(&terrain, &edits[kind]).unwrap();
        let after = everything(&terrain);
        prop_assert_ne!(&before, &after);
        for (at, (old, new)) in before.heights().iter().zip(after.heights()).enumerate() {
            prop_assert!(old == new || ((at % 520) as f64 * 2.0 - centre[0]).hypot((at / 520) as f64 * 2.0 - centre[1]) < radius);
        }
        (0..900).for_each(|at| assert_bounds_hold(&terrain, centre[0] + f64::from(at % 30 - 15) * 4.3, centre[1] + f64::from(at / 30 - 15) * 4.3));
        let [west, east] = [0, 1].map(|x| terrain.tile(TileKey { level: 0, x, z: 0 }).unwrap());
        prop_assert!((0..=128).all(|row| (-1..=1).all(|step| west.sample(128 + step, row) == east.sample(step, row))));
        prop_assert!(history.undo(&terrain).unwrap() && everything(&terrain) == before);
        prop_assert!(history.redo(&terrain).unwrap() && everything(&terrain) == after && !history.redo(&terrain).unwrap());
    }

    #[test]
    fn refining_keeps_the_samples_and_its_bounds(factor in 2u32..20, sample in [0u32..59, 0..39], within in [0.0..1.0, 0.0..1.0]) {
        let map = rough(60, 40, [30.0; 2]);
        let refined = Terrain::new(Refined::new(map.clone().into(), factor, 5).unwrap());
        let [x, z] = sample.map(|at| f64::from(at) * 30.0);
        prop_assert!((refined.height_at(x, z).unwrap().unwrap() - map.height_at(x, z).unwrap()).abs() < 1e-3);
        let [u, v]: [f64; 2] = within;
        assert_bounds_hold(&refined, x + u * 30.0, z + v * 30.0);
    }
}

#[test]
fn refined_tiles_meet_in_any_order_and_leave_lakes_level() {
    let lake = |x: u32, z: u32| if x < 20 { 100.0 } else { 100.0 + ((x - 19) * (z % 5 + 3)) as f32 };
    let refined = || {
        Terrain::new(
            Refined::new(Heightfield::from_fn(Layout::new(40, 40, [30.0; 2]).unwrap(), lake).unwrap().into(), 16, 1)
                .unwrap(),
        )
    };
    let [west, east] = [2, 3].map(|x| refined().tile(TileKey { level: 0, x, z: 1 }).unwrap());
    assert!((0..=128).all(|row| west.sample(128, row) == east.sample(0, row)));
    assert!((0..50).all(|step| refined().height_at(f64::from(step) * 11.0, 333.0).unwrap() == Some(100.0)));
}

#[test]
fn a_hole_opens_the_query_and_rays_until_it_is_closed() {
    let (terrain, mut history) = (Terrain::from(rough(300, 300, [1.0; 2])), History::default());
    let (centre, down) = ([128.0, 128.0], Ray::new(Point3::new(127.5, 500.0, 128.5), -Vector3::y()));
    history.apply(&terrain, &Edit::OpenHole { centre, radius: 4.0 }).unwrap();
    assert_eq!((terrain.height_at(128.5, 127.5).unwrap(), terrain.cast_ray(&down).unwrap()), (None, None));
    assert!(
        terrain.height_at(133.5, 128.0).unwrap().is_some()
            && terrain.unedited().height_at(128.5, 127.5).unwrap().is_some()
    );
    history.apply(&terrain, &Edit::CloseHole { centre, radius: 4.0 }).unwrap();
    assert!(terrain.cast_ray(&down).unwrap().is_some());
}

#[test]
fn absurd_edits_change_nothing() {
    let (terrain, mut history) = (Terrain::from(rough(50, 50, [1.0; 2])), History::default());
    for bad in [f64::NAN, f64::INFINITY, -1e300] {
        let edits = [
            Edit::Raise { centre: [20.0; 2], radius: 5.0, height: bad },
            Edit::Crater { centre: [20.0; 2], radius: bad, depth: 1.0 },
            Edit::Road { points: vec![Point3::new(5.0, bad, 5.0), Point3::new(30.0, 0.0, 9.0)], width: 3.0 },
        ];
        assert!(edits.iter().all(|edit| history.apply(&terrain, edit).is_err()));
    }
    assert_eq!(terrain.revision(), 0);
}

#[test]
fn a_follower_stays_on_the_map_and_over_the_ground() {
    let map = rough(50, 50, [2.0; 2]);
    let place = Follower::new(1.5).follow(&map, Point3::new(-9.0, -500.0, 31.0), 0.1).unwrap();
    assert_eq!(place, Point3::new(0.0, map.ground_at(0.0, 31.0).unwrap().height + 1.5, 31.0));
}
