//! Meshes against the true ground.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use nalgebra::{Point3, UnitQuaternion, Vector3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use upland_heightfield::{
    Edit, Error, Heightfield, History, Layout, Placement, Ray, Sampled, Terrain, Tile, TileKey, TileSource,
};
use upland_mesh::{
    CardShape, Effort, ForestLod, Geometry, Image, Loading, Painter, Patch, Surroundings, TerrainLod, View, simplify,
    simplify_terrain,
};

const SIZE: [u32; 2] = [640, 360];

fn hills(columns: u32, rows: u32) -> Heightfield {
    let height = |x: u32, z: u32| {
        (x as f32 / 31.0).sin() * (z as f32 / 43.0).cos() * 45.0 + ((x * 7919 + z * z * 47) % 97) as f32 / 120.0
    };
    Heightfield::from_fn(Layout::new(columns, rows, [2.0, 3.0]).unwrap(), height).unwrap()
}

fn turned(yaw: f64, pitch: f64) -> UnitQuaternion<f64> {
    UnitQuaternion::from_euler_angles(pitch, yaw, 0.0)
}

/// Points all over a triangle, edges included.
fn points_of([a, b, c]: [Point3<f64>; 3], steps: u32) -> impl Iterator<Item = Point3<f64>> {
    (0..=steps).flat_map(move |i| {
        (0..=steps - i).map(move |j| a + ((b - a) * f64::from(i) + (c - a) * f64::from(j)) / f64::from(steps))
    })
}

fn stray(map: &Heightfield, point: Point3<f64>) -> f64 {
    let [x, z] = map.layout().clamp(point.x, point.z);
    map.ground_at(x, z).unwrap().height - point.y
}

fn shadow_area([a, b, c]: [Point3<f64>; 3]) -> f64 {
    (b - a).cross(&(c - a)).y / 2.0
}

fn triangles(geometry: &Geometry) -> impl Iterator<Item = [Point3<f64>; 3]> {
    geometry
        .triangles()
        .iter()
        .map(|corners| corners.map(|at| Point3::from(geometry.vertices()[at as usize].position).cast()))
}

/// Without the skirt.
fn surface(patch: &Patch) -> impl Iterator<Item = [Point3<f64>; 3]> {
    let corners = patch.mesh.indices()[patch.indices.clone()]
        .as_chunks::<3>()
        .0
        .iter()
        .map(|corners| corners.map(|at| patch.mesh.vertices()[usize::from(at)]));
    corners
        .filter(|corners| corners.iter().all(|corner| corner.hem == 0.0))
        .map(|corners| corners.map(|corner| patch.mesh.origin() + Vector3::from(corner.position).cast()))
}

/// Wherever a ray of the picture meets the true ground, some patch must be.
fn assert_no_gap(map: &Heightfield, patches: &[Patch], eye: Point3<f64>, rotation: UnitQuaternion<f64>) {
    for pixel in 0..400 {
        let way =
            Vector3::new((f64::from(pixel % 20) / 9.5 - 1.0) * 0.96, (f64::from(pixel / 20) / 9.5 - 1.0) * 0.54, -1.0);
        let Some(hit) = map.cast_ray(&Ray::new(eye, rotation * way)) else { continue };
        assert!(
            patches.iter().any(|patch| patch.bounds.distance_to(hit.point) < 1e-3),
            "nothing is drawn at {}",
            hit.point
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_simplified_map_is_covered_once_and_within_its_error_between_samples(size in [2u32..70, 2..70], limit in 0.0f32..3.0, is_thorough: bool) {
        let map = hills(size[0], size[1]);
        let mesh = simplify(&map, limit, if is_thorough { Effort::Thorough } else { Effort::Fast }).unwrap();
        prop_assert!(triangles(&mesh).all(|corners| shadow_area(corners) > 0.0));
        prop_assert!((triangles(&mesh).map(shadow_area).sum::<f64>() - map.layout().extent().iter().product::<f64>()).abs() < 1e-6);
        prop_assert!(triangles(&mesh).flat_map(|corners| points_of(corners, 23)).all(|point| stray(&map, point).abs() <= f64::from(limit) + 6e-4));
    }

    #[test]
    fn a_view_keeps_its_pixel_error_and_hides_nothing_that_shows(
        size in [300u32..700, 300..500], place in [0.05..0.95, 0.05..0.95], above in prop::sample::select(vec![1.8, 120.0]), yaw in 0.0..6.3, pitch in -0.9..0.1,
    ) {
        let (map, rotation) = (hills(size[0], size[1]), turned(yaw, pitch));
        let [x, z]: [f64; 2] = [0, 1].map(|axis| map.layout().extent()[axis] * place[axis]);
        let (eye, mut lod) = (Point3::new(x, map.ground_at(x, z).unwrap().height + above, z), TerrainLod::new(map.clone().into()));
        let patches = lod.select(&View::new(eye, rotation, 1.0, SIZE), Loading::Wait).unwrap();
        assert_no_gap(&map, patches, eye, rotation);
        let focal = 180.0 / 0.5f64.tan();
        let project = |point: Point3<f64>| Some(rotation.inverse() * (point - eye)).filter(|seen| seen.z < -0.1).map(|seen| seen.xy() * focal / -seen.z);
        for point in patches.iter().flat_map(surface).flat_map(|corners| points_of(corners, 5)) {
            let Some(drawn) = project(point).filter(|pixel| pixel.x.abs() < 320.0 && pixel.y.abs() < 180.0) else { continue };
            prop_assert!(project(point + Vector3::y() * stray(&map, point)).is_some_and(|truth| (truth - drawn).norm() <= 2.02));
            prop_assert!((point - eye).norm() > 10.0 || stray(&map, point).abs() < 1e-3);
        }
    }
}

#[test]
fn holes_are_cut_out_exactly() {
    let terrain = Terrain::from(hills(200, 150));
    History::default().apply(&terrain, &Edit::OpenHole { centre: [256.0, 200.0], radius: 15.0 }).unwrap();
    let open = terrain
        .region(upland_heightfield::Area::around(256.0, 200.0, 30.0))
        .unwrap()
        .holes()
        .iter()
        .filter(|&&hole| hole)
        .count();
    let area: f64 = triangles(&simplify_terrain(&terrain, 2.0, Effort::Fast).unwrap()).map(shadow_area).sum();
    assert!(open > 100 && (area + open as f64 * 6.0 - 398.0 * 447.0).abs() < 1e-6);
    let (mut lod, eye) = (TerrainLod::new(terrain.clone()), Point3::new(256.0, 150.0, 200.0));
    let patches = lod.select(&View::new(eye, turned(0.0, -1.57), 1.0, SIZE), Loading::Wait).unwrap();
    assert!(
        patches
            .iter()
            .flat_map(surface)
            .all(|[a, b, c]| terrain.height_at((a.x + b.x + c.x) / 3.0, (a.z + b.z + c.z) / 3.0).unwrap().is_some())
    );
}

struct Unreliable(Sampled<Heightfield>, Arc<AtomicBool>);

impl TileSource for Unreliable {
    fn layout(&self) -> Layout {
        self.0.layout()
    }

    fn tile(&self, key: TileKey) -> Result<Tile, Error> {
        std::thread::sleep(Duration::from_millis(3));
        if self.1.load(Ordering::Relaxed) && key.level == 0 {
            Err(Error::from_source("the disk is on fire"))
        } else {
            self.0.tile(key)
        }
    }
}

#[test]
fn a_slow_source_and_no_budget_leave_no_gap_and_a_failing_one_is_reported() {
    let (map, fails) = (hills(900, 600), Arc::new(AtomicBool::new(false)));
    let terrain = Terrain::new(Unreliable(Sampled::new(map.clone()).unwrap(), Arc::clone(&fails)));
    terrain.set_budget(0);
    let (mut lod, mut stand_ins) = (TerrainLod::new(terrain), 0);
    lod.set_budget(0);
    let pose =
        |step: u32| (Point3::new(100.0 + f64::from(step) * 9.0, 70.0, 900.0), turned(f64::from(step) * 0.2, -0.3));
    for (eye, rotation) in (0..100).map(pose) {
        assert_no_gap(&map, lod.select(&View::new(eye, rotation, 1.0, SIZE), Loading::Stream).unwrap(), eye, rotation);
        stand_ins += u32::from(!lod.is_complete());
    }
    lod.select(&View::new(pose(7).0, pose(7).1, 1.0, SIZE), Loading::Wait).unwrap();
    assert!(stand_ins > 0 && lod.is_complete());
    fails.store(true, Ordering::Relaxed);
    let failure = lod
        .select(&View::new(Point3::new(1700.0, 50.0, 100.0), turned(2.0, -0.5), 1.0, SIZE), Loading::Wait)
        .unwrap_err();
    assert_eq!(failure.to_string(), "the disk is on fire");
}

#[test]
fn a_streamed_view_has_no_gap_until_it_reports_its_failing_source() {
    let map = hills(900, 600);
    let source = Unreliable(Sampled::new(map.clone()).unwrap(), Arc::new(true.into()));
    let (mut lod, eye, rotation) =
        (TerrainLod::new(Terrain::new(source)), Point3::new(900.0, 70.0, 900.0), turned(0.0, -0.3));
    let failure = (0..5000).find_map(|_| {
        std::thread::sleep(Duration::from_millis(2));
        let patches = lod.select(&View::new(eye, rotation, 1.0, SIZE), Loading::Stream);
        patches.map(|patches| assert_no_gap(&map, patches, eye, rotation)).err()
    });
    assert_eq!(failure.unwrap().to_string(), "the disk is on fire");
}

/// Paints one image of 4 MiB.
struct Heavy;

impl Painter for Heavy {
    fn paint(&self, _: &Tile) -> Result<Vec<Image>, Error> {
        Ok(vec![Image::from_fn(1024, 1024, |_, _| [0; 4])])
    }
}

#[test]
fn paint_that_is_ready_all_at_once_is_handed_over_a_little_each_frame() {
    let view = View::new(Point3::new(250.0, 200.0, 380.0), turned(0.0, -1.57), 2.0, [1280, 720]);
    let mut lod = TerrainLod::new(hills(257, 257).into());
    lod.set_budget(1 << 30);
    lod.select(&view, Loading::Wait).unwrap();
    lod.set_painter(Arc::new(Heavy));
    lod.prepare(&view, Surroundings::Margin, Loading::Wait).unwrap();
    let progress = [(); 4].map(|()| {
        let paints = lod.select(&view, Loading::Stream).unwrap().iter().map(|patch| &patch.paint);
        let heavy: HashSet<_> = paints.filter(|paint| paint.images()[0].width() == 1024).map(Arc::as_ptr).collect();
        assert!(heavy.len() == 4 || !lod.is_complete());
        heavy.len()
    });
    assert_eq!(progress, [1, 2, 3, 4]);
}

#[test]
fn a_ridge_hides_the_trees_behind_it_and_no_others() {
    let ridge = Heightfield::from_fn(Layout::new(257, 513, [2.0; 2]).unwrap(), |_, z| {
        (60.0 - (z as f32 - 400.0).abs()).max(0.0)
    })
    .unwrap();
    let trees = [[250.0, 10.0, 950.0], [262.0, 10.0, 500.0], [290.0, 400.0, 400.0]]
        .map(|[x, height, z]| Placement::new(Point3::new(x, 0.0, z), height as f32));
    let view = View::new(Point3::new(256.0, 2.0, 1000.0), turned(0.0, 0.1), 1.0, SIZE);
    let (mut forest, mut lod) =
        (ForestLod::new(Arc::new(trees.to_vec()), ridge.layout(), 0.1), TerrainLod::new(ridge.into()));
    lod.select(&view, Loading::Wait).unwrap();
    let mut count = |horizon| {
        forest.select(&view, horizon, std::iter::once(0.0..1000.0), Loading::Wait).unwrap()[0].instances().len()
    };
    assert_eq!([count(None), count(Some(lod.horizon()))], [3, 2]);
}

#[test]
fn mipmaps_of_a_cut_out_keep_its_coverage_and_colour() {
    let leaves =
        Image::from_fn(
            128,
            128,
            |x, y| if (x * x * 31 + y * y * 17 + x * y) % 23 < 6 { [40, 200, 60, 255] } else { [0; 4] },
        );
    let coverage = |image: &Image| {
        image.pixels().iter().filter(|pixel| pixel[3] >= 128).count() as f32 / image.pixels().len() as f32
    };
    for level in &leaves.mipmaps(Some(0.5))[..5] {
        assert!((coverage(level) - coverage(&leaves)).abs() < 0.1, "{} of {}", coverage(level), coverage(&leaves));
        assert!(level.pixels().iter().all(|pixel| pixel[1] > 195));
    }
}

#[test]
fn a_card_is_trimmed_to_its_picture_and_bakes_back_to_it() {
    let cone = Image::from_fn(64, 128, |x, y| [0, 255, 0, if x.abs_diff(32) * 4 < y { 255 } else { 0 }]);
    let card = Geometry::card(&cone, CardShape::Billboard);
    let area: f64 = triangles(&card).map(|[a, b, c]| (b - a).cross(&(c - a)).z / 2.0).sum();
    assert!((0.25..0.32).contains(&area), "{area}");
    assert_eq!(Geometry::card(&cone, CardShape::Crossed).triangles().len(), 2 * card.triangles().len());
    let mut part = upland_mesh::Part::new(card);
    (part.texture, part.opacity) = (Some(Arc::new(cone.clone())), upland_mesh::Opacity::Mask(0.5));
    let baked = upland_mesh::Model::new(vec![part]).bake_card(128);
    assert!(baked.pixels().iter().zip(cone.pixels()).filter(|(a, b)| (a[3] > 127) != (b[3] > 127)).count() < 150);
}
