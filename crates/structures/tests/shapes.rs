//! The meshes and solids of features.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3};
use proptest::prelude::*;
use upland_features::*;
use upland_heightfield::{Area, Edit, Heightfield, History, Layout, Shaping, Terrain};
use upland_structures::*;

/// A hillside 128 m across, with these features.
fn hillside(cell: f64, all: impl IntoIterator<Item = Feature>) -> (Features, Terrain) {
    let samples = (128.0 / cell) as u32 + 1;
    let height = |x: u32, z: u32| (0.15 * f64::from(z) * cell + (f64::from(x) * cell / 9.0).sin()) as f32;
    let ground =
        Terrain::from(Heightfield::from_fn(Layout::new(samples, samples, [cell; 2]).unwrap(), height).unwrap());
    let mut features = Features::new(&ground, None);
    features.apply(Operation::add_all(all)).unwrap();
    let shaped = Shaping::new(&ground, Some(Arc::new(features.clone()))).terrain().clone();
    (features, shaped)
}

fn whole(features: &Features, terrain: &Terrain) -> Section {
    Section::build(features, terrain, terrain.layout().area(), 0.1).unwrap()
}

fn height(terrain: &Terrain, point: DVec3) -> f64 {
    let [x, z] = terrain.layout().clamp(point.x, point.z);
    terrain.ground_at(x, z).unwrap().unwrap().height
}

/// Square metres, as seen from above. It is negative for a triangle that faces down.
fn shadow([a, b, c]: [Vec3; 3]) -> f64 {
    f64::from((b - a).cross(c - a).y) / 2.0
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_footprint_is_roofed_once_and_neither_floats_nor_is_buried(
        radii in prop::collection::vec(4.0..20.0f64, 3..40),
        roof in prop::sample::select(vec![Roof::Gabled, Roof::Hipped, Roof::Flat]),
    ) {
        let turn = std::f64::consts::TAU / radii.len() as f64;
        let corners = (0..).zip(&radii).map(|(at, radius)| (64.0 + DVec2::from_angle(f64::from(at) * turn) * *radius).into());
        let mut building = Building::within(Vec::from_iter(corners));
        building.roof = roof;
        let (features, terrain) = hillside(2.0, [building.into()]);
        let area = terrain.layout().area();
        let [solid] = &solids_in(&features, &terrain, area).unwrap()[..] else { panic!("one solid was due") };

        let roofed: f64 = solid.triangles.iter().map(|corners| shadow(corners.map(|at| solid.corners[at as usize].into()))).sum();
        prop_assert!((roofed - features.buildings_in(area)[0].polygon.area()).abs() < 0.5);
        for corner in solid.corners.iter().map(|&corner| DVec3::from(solid.origin) + Vec3::from(corner).as_dvec3()) {
            let over = corner.y - height(&terrain, corner);
            prop_assert!(!(-1.0..5.5).contains(&over), "{corner} is {over} m up");
        }
        prop_assert!(!whole(&features, &terrain).parts.is_empty());
    }
}

#[test]
fn paving_keeps_to_the_ground_on_fine_and_coarse_cells_and_in_a_crater() {
    for cell in [1.0, 8.0] {
        let (features, terrain) = hillside(cell, [Road::through([[10.0, 50.0], [70.0, 60.0], [118.0, 45.0]]).into()]);
        History::default().apply(&terrain, &Edit::Crater { centre: [70.0, 60.0], radius: 12.0, depth: 2.0 }).unwrap();
        let section = whole(&features, &terrain);
        let sheet = &section.roads[&Paving::Asphalt];
        let triangles =
            sheet.triangles.iter().map(|corners| corners.map(|at| Vec3::from(sheet.vertices[at as usize].position)));
        for corners in triangles.clone() {
            let middle = DVec3::from(section.origin) + (corners.iter().sum::<Vec3>() / 3.0).as_dvec3();
            assert!((middle.y - height(&terrain, middle)).abs() < 0.04, "{middle} on cells of {cell} m");
        }
        // 112 m of road with its verges, and two round ends.
        let paved: f64 = triangles.map(shadow).sum();
        assert!((paved - (111.5 * 6.6 + 32.7)).abs() < 8.0, "{paved}");
    }
}

#[test]
fn lines_stop_at_a_crossing_and_nowhere_else() {
    let roads = [[[10.0, 64.0], [118.0, 64.0]], [[64.0, 10.0], [64.0, 118.0]]].map(|ends| Road::through(ends).into());
    let (features, terrain) = hillside(1.0, roads);
    let section = whole(&features, &terrain);
    for vertex in &section.roads[&Paving::Asphalt].vertices {
        let from_middle = vertex.position[0].abs().max(vertex.position[2].abs());
        assert!(
            if from_middle < 2.5 {
                vertex.clearance < 0.0
            } else {
                vertex.clearance > 0.0 || !(4.0..50.0).contains(&from_middle)
            },
            "{vertex:?}"
        );
    }
}

#[test]
fn water_is_drawn_once_wherever_there_is_some_and_ends_under_its_banks() {
    let river = River::through([[30.0, 120.0], [60.0, 70.0], [64.0, 30.0]]);
    let lake = Lake::within([[40.0, 10.0], [90.0, 10.0], [90.0, 45.0], [40.0, 45.0]]);
    let (features, terrain) = hillside(1.0, [river.into(), lake.into()]);
    let quarters = [[32.0, 32.0], [96.0, 32.0], [32.0, 96.0], [96.0, 96.0]].map(|[x, z]| Area::around(x, z, 32.0));
    let sections = quarters.map(|area| Section::build(&features, &terrain, area, 0.1).unwrap());
    let mut wet = 0;
    for point in (0..2500).map(|at| DVec2::new(f64::from(at % 50) * 2.53 + 0.21, f64::from(at / 50) * 2.53 + 0.67)) {
        let mut depths = Vec::new();
        for Section { origin, water, .. } in &sections {
            for corners in water.triangles.iter().map(|corners| corners.map(|at| water.vertices[at as usize])) {
                let [a, b, c] = corners.map(|at| {
                    DVec2::new(origin[0] + f64::from(at.position[0]), origin[2] + f64::from(at.position[2])) - point
                });
                let weights = DVec3::new(c.perp_dot(b), a.perp_dot(c), b.perp_dot(a));
                let depth = weights.dot(Vec3::from(corners.map(|at| at.depth)).as_dvec3()) / weights.element_sum();
                depths.extend((weights.min_element() > 0.0 && depth > 0.0).then_some(depth));
            }
        }
        let ground = height(&terrain, DVec3::new(point.x, 0.0, point.y));
        match (features.water_at(point.into(), ground).map(|water| water.level - ground), &depths[..]) {
            (Some(due), [drawn]) => assert!((drawn - due).abs() < 0.05 + 0.3 * due, "{point}: {drawn} for {due}"),
            (None | Some(..0.05), [] | [..0.05]) => {}
            other => panic!("{point}: {other:?}"),
        }
        wet += depths.len();
    }
    assert!(wet > 300);
}

#[test]
fn adjoining_sections_show_everything_once() {
    let (features, terrain) = hillside(
        1.0,
        [
            Building::within([[58.0, 58.0], [70.0, 58.0], [70.0, 70.0], [58.0, 70.0]]).into(),
            Row::through([[0.0, 20.0], [128.0, 100.0]]).into(),
            River::through([[100.0, 128.0], [100.0, 0.0]]).into(),
            Road::through([[10.0, 90.0], [128.0, 64.0]]).into(),
        ],
    );
    let count = |section: Section| section.parts.iter().map(|part| part.geometry.triangles().len()).sum::<usize>();
    let squares =
        (0..16).map(|at| Area::around(f64::from(at % 4) * 32.0 + 16.0, f64::from(at / 4) * 32.0 + 16.0, 16.0));
    let apart: usize = squares.map(|area| count(Section::build(&features, &terrain, area, 0.1).unwrap())).sum();
    assert_eq!(apart, count(whole(&features, &terrain)));
    assert!(apart > 1000);
}

#[test]
fn from_afar_things_keep_their_outlines_with_far_fewer_vertices() {
    let house = Building::within([[20.0, 20.0], [29.0, 20.0], [29.0, 27.0], [20.0, 27.0]]);
    let river = River::through([[100.0, 120.0], [90.0, 70.0], [100.0, 10.0]]);
    let road = Road::through([[10.0, 50.0], [40.0, 70.0], [60.0, 120.0]]);
    let width = river.width;
    let (features, terrain) = hillside(1.0, [house.into(), river.into(), road.into()]);
    let [near, far] = [0.5, 2.0].map(|finest| {
        let Section { parts, roads, water, .. } =
            Section::build(&features, &terrain, terrain.layout().area(), finest).unwrap();
        let measure = |positions: Vec<[f32; 3]>, triangles: &[[u32; 3]]| {
            let shadows = triangles.iter().map(|corners| shadow(corners.map(|at| positions[at as usize].into())));
            (positions.len(), shadows.filter(|&area| area > 0.0).sum::<f64>())
        };
        let houses = parts.iter().map(|part| {
            measure(part.geometry.vertices().iter().map(|vertex| vertex.position).collect(), part.geometry.triangles())
        });
        let paving = &roads[&Paving::Asphalt];
        [
            houses.fold((0, 0.0), |(vertices, area), part| (vertices + part.0, area + part.1)),
            measure(paving.vertices.iter().map(|vertex| vertex.position).collect(), &paving.triangles),
            measure(water.vertices.iter().map(|vertex| vertex.position).collect(), &water.triangles),
        ]
    });
    assert!(near.iter().zip(&far).all(|(near, far)| 4 * far.0 < near.0), "{near:?} and {far:?}");
    let due = [9.0 * 7.0, near[1].1, width * 112.0];
    assert!(far.iter().zip(due).all(|(far, due)| (far.1 / due - 1.0).abs() < 0.07), "{far:?} for {due:?}");
}
