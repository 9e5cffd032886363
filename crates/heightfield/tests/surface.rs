//! Queries, rays and tile bounds against a plain reading of the true triangles.

use nalgebra::{Point3, Vector3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use upland_heightfield::{Error, Follower, Heightfield, Layout, Ray, Refined, Terrain, TileKey};

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

fn hills(columns: u32, rows: u32, cell: [f64; 2], jitter: f32) -> Heightfield {
    let relief = cell[0] as f32;
    Heightfield::from_fn(Layout::new(columns, rows, cell).unwrap(), |column, row| {
        let hash = (column.wrapping_mul(73_856_093) ^ row.wrapping_mul(19_349_663)).wrapping_mul(0x9e37_79b1) >> 24;
        let (x, z) = (column as f32, row as f32);
        500.0 + relief * (4.0 * (x / 9.0).sin() * (z / 7.0 + 1.0).cos() + jitter * hash as f32 / 255.0)
    })
    .unwrap()
}

prop_compose! {
    fn maps(most: u32)(columns in 2..most, rows in 2..most, cell in 0.3..300.0, oblong in 0.7..1.5, jitter in 0.0f32..1.5)
        -> Heightfield { hills(columns, rows, [cell, cell * oblong], jitter) }
}

/// Fractions of the map, half of them snapped to grid lines by `place`.
fn spots(count: usize) -> impl Strategy<Value = Vec<[(f64, bool); 2]>> {
    prop::collection::vec([(0.0..=1.0, any::<bool>()), (0.0..=1.0, any::<bool>())], count)
}

fn place(layout: Layout, spot: [(f64, bool); 2]) -> [f64; 2] {
    [0, 1].map(|axis| {
        let cells = spot[axis].0 * f64::from(layout.cells()[axis]);
        (if spot[axis].1 { cells.round() } else { cells }) * layout.cell_size()[axis]
    })
}

/// The nearest hit among all triangles.
fn brute_force(map: &Heightfield, ray: &Ray) -> Option<f64> {
    let layout = map.layout();
    let corner = |column: u32, row: u32| {
        let y = map.heights()[(row * layout.columns() + column) as usize];
        Point3::new(f64::from(column) * layout.cell_size()[0], y.into(), f64::from(row) * layout.cell_size()[1])
    };
    let cells = (0..layout.rows() - 1).flat_map(|z| (0..layout.columns() - 1).map(move |x| (x, z)));
    let triangles =
        cells.flat_map(|(x, z)| [0, 1].map(|far| [corner(x + far, z + far), corner(x + 1, z), corner(x, z + 1)]));
    let hits = triangles.filter_map(|[a, b, c]| {
        let (normal, offset) = ((b - a).cross(&(c - a)), ray.origin() - a);
        let (facing, q) = (-normal.dot(&ray.direction()), offset.cross(&ray.direction()));
        let (t, u, v) = (offset.dot(&normal) / facing, (c - a).dot(&q) / facing, -(b - a).dot(&q) / facing);
        (t >= 0.0 && u >= -1e-9 && v >= -1e-9 && u + v <= 1.0 + 1e-9).then_some(t)
    });
    hits.min_by(f64::total_cmp)
}

fn assert_bounds_hold(terrain: &Terrain, spots: &[[(f64, bool); 2]]) {
    let layout = terrain.layout();
    for &spot in spots {
        let [x, z] = place(layout, spot);
        let truth = terrain.height_at(x, z).unwrap().unwrap();
        for level in 0..=layout.root().level {
            let tile = terrain.tile(layout.tile_at(level, x, z).unwrap()).unwrap();
            let (bounds, height) = (tile.bounds(), tile.ground_at(x, z).unwrap().height as f32);
            assert!((height - truth).abs() <= bounds.error + 1e-3, "{tile:?} is {} off", height - truth);
            assert!((bounds.lowest - 1e-3..=bounds.highest + 1e-3).contains(&truth));
        }
    }
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn single_batched_and_tiled_queries_and_vertical_rays_agree(map in maps(300), spots in spots(203)) {
        let mut points: Vec<_> = spots.into_iter().map(|spot| place(map.layout(), spot)).collect();
        let (terrain, mut batch) = (Terrain::from(map.clone()), vec![0.0; points.len() + 4]);
        points.splice(0..0, [[-1e-13, 0.0], [f64::NAN, 0.1], [0.1, 1e30], [0.1, map.layout().extent()[1] + 0.001]]);
        map.heights_at(&points, &mut batch).unwrap();
        let mut alone = [0.0; 4];
        map.heights_at(&[points[0], [0.0; 2], [0.0; 2], [0.0; 2]], &mut alone).unwrap();
        prop_assert!(alone[0].is_nan() && points[..4].iter().all(|&[x, z]| map.height_at(x, z).is_none()));
        prop_assert!(batch[..4].iter().all(|height| height.is_nan()));
        for (&[x, z], batched) in points.iter().zip(batch).skip(4) {
            let height = map.height_at(x, z).unwrap();
            let down = Ray::new(Point3::new(x, 9000.0, z), -Vector3::y());
            let hits = [map.cast_ray(&down), terrain.cast_ray(&down).unwrap()].map(|hit| hit.unwrap().point.y as f32);
            for other in [batched, terrain.height_at(x, z).unwrap().unwrap(), hits[0], hits[1]] {
                prop_assert!((height - other).abs() < 1e-3, "{height} against {other}");
            }
        }
    }

    #[test]
    fn rays_find_the_nearest_triangle(map in maps(160), spots in spots(30), climb in 0.05..1.0) {
        let terrain = Terrain::from(map.clone());
        for (eighth, spot) in spots.into_iter().enumerate() {
            let [x, z] = place(map.layout(), spot);
            let target = Point3::new(x, map.ground_at(x, z).unwrap().height, z);
            let angle = eighth as f64 * if eighth < 16 { std::f64::consts::FRAC_PI_4 } else { 1.0 };
            let away = Vector3::new(angle.cos(), climb, angle.sin());
            for ray in [Ray::new(target + away * 1e5, -away), Ray::new(target + Vector3::y(), away)] {
                let truth = brute_force(&map, &ray);
                for found in [map.cast_ray(&ray), terrain.cast_ray(&ray).unwrap()] {
                    prop_assert_eq!(found.is_some(), truth.is_some());
                    prop_assert!(found.zip(truth).is_none_or(|(hit, truth)| (hit.distance - truth).abs() < 1e-3));
                }
            }
        }
    }

    #[test]
    fn every_level_keeps_its_bounds(map in maps(700), spots in spots(2000)) {
        assert_bounds_hold(&map.into(), &spots);
    }

    #[test]
    fn refined_levels_keep_their_bounds(map in maps(50), factor in 1u32..24, spots in spots(3000)) {
        assert_bounds_hold(&Terrain::new(Refined::new(map.into(), factor, 3).unwrap()), &spots);
    }
}

#[test]
fn a_twisted_cell_is_two_triangles_not_a_saddle() {
    let map = Heightfield::from_slice(Layout::new(2, 2, [8.0; 2]).unwrap(), &[0.0, 4.0, 4.0, 0.0]).unwrap();
    assert_eq!([map.height_at(4.0, 4.0), map.height_at(2.0, 2.0), map.height_at(8.0, 8.0)], [4.0, 2.0, 0.0].map(Some));
    let ground = map.ground_at(7.0, 6.0).unwrap();
    assert_eq!(ground.gradient, [-0.5, -0.5]);
    assert!((ground.normal().y.acos() - ground.slope()).abs() < 1e-12);
    assert!((ground.resting_rotation(1.0) * Vector3::y() - *ground.normal()).norm() < 1e-12);
}

#[test]
fn levels_above_the_seventh_keep_their_bounds() {
    let spots: Vec<_> =
        (0..3000).map(|at| [(f64::from(at) / 2999.0, false), (f64::from(at % 7) / 6.0, false)]).collect();
    assert_bounds_hold(&hills(40_000, 5, [1.0; 2], 1.0).into(), &spots);
}

#[test]
fn segments_stop_and_bad_rays_meet_nothing() {
    let map = Heightfield::from_fn(Layout::new(9, 9, [1.0; 2]).unwrap(), |_, _| 0.0).unwrap();
    let from = Point3::new(4.0, 2.0, 4.0);
    assert!(map.cast_ray(&Ray::between(from, Point3::new(5.0, 0.01, 4.0))).is_none());
    assert!(map.cast_ray(&Ray::between(from, Point3::new(5.0, -0.01, 4.0))).is_some());
    for direction in [Vector3::zeros(), Vector3::repeat(f64::NAN), Vector3::new(0.0, f64::NEG_INFINITY, 0.0)] {
        assert!(map.cast_ray(&Ray::new(from, direction)).is_none());
    }
}

#[test]
fn bad_maps_are_refused() {
    assert!(matches!(Layout::new(1, 5, [1.0; 2]), Err(Error::Size { .. })));
    assert!(matches!(Layout::new(5, 5, [1.0, f64::NAN]), Err(Error::CellSize(_))));
    let layout = Layout::new(2, 2, [1.0; 2]).unwrap();
    assert!(matches!(Heightfield::from_slice(layout, &[0.0; 3]), Err(Error::SampleCount { expected: 4, actual: 3 })));
    for bad in [f32::NAN, f32::INFINITY, -1e30] {
        assert!(matches!(Heightfield::from_slice(layout, &[0.0, bad, 0.0, 0.0]), Err(Error::Height(_))));
    }
    let terrain = Terrain::from(hills(9, 9, [1.0; 2], 0.0));
    assert!(matches!(terrain.tile(TileKey { level: 200, x: u32::MAX, z: 0 }), Err(Error::NoSuchTile(_))));
}

#[test]
fn refining_keeps_samples_and_lakes_and_roughens_crags_most() {
    // A lake, then a gentle slope, then a crag.
    let profile = |x: u32| 0.1 * x.saturating_sub(10) as f32 + x.saturating_sub(20) as f32;
    let map = Heightfield::from_fn(Layout::new(31, 31, [30.0; 2]).unwrap(), |x, _| 30.0 * profile(x)).unwrap();
    let refined = Terrain::new(Refined::new(map.clone().into(), 12, 1).unwrap());
    let moved = |x: f64, z: f64| (refined.height_at(x, z).unwrap().unwrap() - map.height_at(x, z).unwrap()).abs();
    assert!((0..31 * 31).all(|at| moved(f64::from(at % 31) * 30.0, f64::from(at / 31) * 30.0) < 1e-3));
    let mean = |x: f64| (0..800).map(|z| moved(x, z.into())).sum::<f32>() / 800.0;
    assert_eq!(mean(290.0), 0.0);
    assert!(mean(460.0) > 0.005 && mean(760.0) > 5.0 * mean(460.0));
}

#[test]
fn refined_tiles_agree_along_their_seams() {
    let refined = Terrain::new(Refined::new(hills(40, 40, [30.0; 2], 0.5).into(), 10, 1).unwrap());
    let [west, east] = [0, 1].map(|x| refined.tile(TileKey { level: 0, x, z: 1 }).unwrap());
    assert!((-1..130).all(|row| (-1..=1).all(|side| west.sample(128 + side, row) == east.sample(side, row))));
}

#[test]
fn an_eased_follower_settles_and_never_sinks_in() {
    let map = Heightfield::from_fn(Layout::new(9, 9, [1.0; 2]).unwrap(), |x, _| x as f32).unwrap();
    let follower = Follower::new(2.0).eased(0.1);
    assert_eq!(follower.follow(&map, Point3::new(99.0, 0.0, 1.0), 0.001).unwrap(), Point3::new(8.0, 9.0, 1.0));
    assert_eq!(follower.follow(&map, Point3::new(1.0, 7.0, 1.0), 0.1).unwrap().y, 5.0);
    assert_eq!(Follower::new(2.0).follow(&map, Point3::new(1.0, 7.0, 1.0), 0.0).unwrap().y, 3.0);
}
