//! Features on the ground, and the operations that change them.

use std::sync::Arc;

use proptest::prelude::*;
use upland_features::*;
use upland_heightfield::{Edit, Heightfield, History, Layout, Ray, Shaping, Terrain, TileKey};

/// Features, and the ground that follows them.
struct Level {
    features: Features,
    shaping: Shaping,
}

impl Level {
    fn new(ground: &Terrain, sea_level: Option<f64>, all: impl IntoIterator<Item = Feature>) -> Self {
        let mut level = Self { features: Features::new(ground, sea_level), shaping: Shaping::new(ground, None) };
        level.apply(Operation::add_all(all)).unwrap();
        level
    }

    fn apply(&mut self, operation: Operation) -> Result<Change, Error> {
        let change = self.features.apply(operation)?;
        self.shaping.replace(Arc::new(self.features.clone()), change.ground_areas());
        Ok(change)
    }

    fn terrain(&self) -> &Terrain {
        self.shaping.terrain()
    }

    fn height(&self, [x, z]: [f64; 2]) -> f64 {
        self.terrain().ground_at(x, z).unwrap().unwrap().height
    }

    fn water(&self, point: [f64; 2]) -> Option<f64> {
        self.features.water_at(point, self.height(point)).map(|water| water.level)
    }

    fn id(&self, number: usize) -> FeatureId {
        self.features.iter().nth(number).unwrap().0
    }

    fn stations(&self, number: usize) -> Vec<Station> {
        self.features.stations(self.id(number)).copied().collect()
    }

    /// The steepest ground along a road, `aside` metres from its middle, in degrees.
    fn steepest(&self, number: usize, aside: f64) -> f64 {
        let points: Vec<[f64; 2]> = self.stations(number).iter().map(|station| beside(station, aside)).collect();
        let slope = |three: &[[f64; 2]]| {
            let length = distance(three[0], three[1]) + distance(three[1], three[2]);
            ((self.height(three[2]) - self.height(three[0])).abs() / length).atan().to_degrees()
        };
        points.windows(3).map(slope).fold(0.0, f64::max)
    }

    /// The most by which water stands over dry ground beside it.
    fn worst_hang(&self) -> f64 {
        let mut worst = 0.0f64;
        for [x, z] in (10..590).flat_map(|z| (10..590).map(move |x| [f64::from(x) / 2.0, f64::from(z) / 2.0])) {
            let Some(level) = self.water([x, z]) else { continue };
            for next in [[x + 0.5, z], [x - 0.5, z], [x, z + 0.5], [x, z - 0.5]] {
                // On rapids, the surface is lower there than here.
                let level = self.features.water_over(next).map_or(level, |water| water.level.min(level));
                worst = worst.max(if self.water(next).is_none() { level - self.height(next) } else { 0.0 });
            }
        }
        worst
    }
}

fn distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

fn beside(station: &Station, aside: f64) -> [f64; 2] {
    [station.position[0] - station.direction[1] * aside, station.position[1] + station.direction[0] * aside]
}

fn ground(samples: u32, height: impl Fn(f32, f32) -> f32) -> Terrain {
    let layout = Layout::new(samples, samples, [1.0; 2]).unwrap();
    Heightfield::from_fn(layout, |x, z| height(x as f32, z as f32)).unwrap().into()
}

/// 300 m of bumps on a slope that rises to the south.
fn hillside(rise: f32) -> Terrain {
    ground(301, |x, z| 100.0 + rise * z + 2.5 * (x / 17.0).sin() * (z / 23.0).cos() + 0.3 * (x / 3.0 + z / 4.0).sin())
}

/// A plain at 50 m with a bowl 10 m deep round `[150, 150]`.
fn bowl() -> Terrain {
    ground(301, |x, z| 50.0 - 10.0 * (1.0 - ((x - 150.0).powi(2) + (z - 150.0).powi(2)) / 3600.0).max(0.0))
}

fn square([x, z]: [f64; 2], half: f64) -> [[f64; 2]; 4] {
    [[x - half, z - half], [x + half, z - half], [x + half, z + half], [x - half, z + half]]
}

/// Every sample and bound of every level.
fn tiles(terrain: &Terrain) -> Vec<(Vec<f32>, upland_heightfield::TileBounds)> {
    let layout = terrain.layout();
    let keys = (0..=layout.root().level).flat_map(|level| layout.tiles(level));
    keys.map(|key| terrain.tile(key).unwrap()).map(|tile| (tile.samples().to_vec(), tile.bounds())).collect()
}

fn feature(width: f64) -> impl Strategy<Value = Feature> {
    let point = || [-10.0..width + 10.0, -10.0..width + 10.0];
    let points = || prop::collection::vec(point(), 2..5);
    let outline = || (point(), 3.0..25.0).prop_map(|(middle, half)| square(middle, half));
    prop_oneof![
        4 => (points(), 1.0..9.0, 3.0..20.0, prop::bool::weighted(0.1)).prop_map(|(points, width, slope, bridge)| {
            let mut road = Road::through(points);
            [road.width, road.max_slope] = [width, slope];
            road.bridge = bridge;
            road.into()
        }),
        2 => points().prop_map(|points| River::through(points).into()),
        1 => outline().prop_map(|outline| Lake::within(outline).into()),
        1 => outline().prop_map(|outline| Pad::within(outline).into()),
        1 => outline().prop_map(|outline| Building::within(outline).into()),
        1 => points().prop_map(|points| Row::through(points).into()),
    ]
}

fn cover(features: &Features) -> Vec<Cover> {
    let along: Vec<f64> = (0..100).map(|at| f64::from(at) * 3.0).collect();
    features.cover(&along, &along, 0.0)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 40, ..Default::default() })]

    #[test]
    fn updating_by_area_equals_building_afresh_and_undoing_restores_exactly(
        first in prop::collection::vec(feature(300.0), 0..4),
        steps in prop::collection::vec((0..4, any::<prop::sample::Index>(), feature(300.0), -20.0..20.0), 1..6),
    ) {
        let ground = hillside(0.15);
        let mut level = Level::new(&ground, Some(104.0), first);
        let mut undoing = Vec::new();
        for (choice, which, feature, shift) in steps {
            let before = (level.features.clone(), tiles(level.terrain()), cover(&level.features));
            let id = (!level.features.is_empty()).then(|| level.id(which.index(level.features.len())));
            let operation = match (choice, id) {
                (0, Some(id)) => Operation::Remove(id),
                (1, Some(id)) => Operation::Replace(id, feature),
                (2, Some(id)) => {
                    let mut moved = level.features.get(id).unwrap().clone();
                    moved.points_mut()[0][0] -= f64::abs(shift);
                    Operation::Replace(id, moved)
                }
                _ => Operation::Add(feature),
            };
            let change = level.apply(operation).unwrap();

            let all: Vec<Feature> = level.features.iter().map(|(_, feature)| feature.clone()).collect();
            let afresh = Level::new(&ground, Some(104.0), all.into_iter().rev());
            prop_assert!(tiles(level.terrain()) == tiles(afresh.terrain()));
            prop_assert!(cover(&level.features) == cover(&afresh.features));
            for (at, (old, new)) in before.2.iter().zip(cover(&level.features)).enumerate() {
                let spot = upland_heightfield::Area::around((at % 100) as f64 * 3.0, (at / 100) as f64 * 3.0, 0.0);
                prop_assert!(*old == new || change.areas().iter().any(|area| area.touches(&spot)));
            }
            undoing.push((change.into_undo(), before));
        }
        while let Some((undo, before)) = undoing.pop() {
            level.apply(undo).unwrap();
            prop_assert!(level.features.iter().eq(before.0.iter()));
            prop_assert!(tiles(level.terrain()) == before.1 && cover(&level.features) == before.2);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 8, rng_seed: prop::test_runner::RngSeed::Fixed(2), failure_persistence: None, max_shrink_iters: 20, ..Default::default() })]

    #[test]
    fn coarse_tiles_keep_their_promises_and_rays_meet_the_shaped_ground(all in prop::collection::vec(feature(640.0), 1..4)) {
        let ground = ground(641, |x, z| 0.2 * z + 9.0 * (x / 47.0).sin() * (z / 61.0).cos() + 0.4 * (x / 3.0).sin());
        let level = Level::new(&ground, None, all);
        History::default().apply(level.terrain(), &Edit::Crater { centre: [40.0, 40.0], radius: 9.0, depth: 0.5 }).unwrap();
        let layout = ground.layout();
        for fine in layout.tiles(0).map(|key| level.terrain().tile(key).unwrap()) {
            for key in std::iter::successors(Some(fine.key().parent()), |key| Some(key.parent())).take(3) {
                let coarse = level.terrain().tile(key).unwrap();
                let bounds = coarse.bounds();
                for (column, row) in (0..128).flat_map(|row| (0..128).map(move |column| (column, row))) {
                    let height = fine.sample(column, row);
                    let miss = (coarse.ground_at(fine.x(column), fine.z(row)).unwrap().height as f32 - height).abs();
                    prop_assert!(miss <= bounds.error + 1e-4, "{key:?} misses by {miss}, not {}", bounds.error);
                    prop_assert!((bounds.lowest..=bounds.highest).contains(&height));
                }
            }
        }
        for &[x, z] in level.features.iter().flat_map(|(_, feature)| feature.points()).filter(|at| layout.contains(at[0], at[1])) {
            let hit = level.terrain().cast_ray(&Ray::new([x, 900.0, z].into(), [0.0, -1.0, 0.0].into())).unwrap();
            prop_assert!((hit.unwrap().point.y - level.height([x, z])).abs() < 1e-3);
        }
    }
}

#[test]
fn a_road_with_a_hairpin_is_level_across_keeps_its_slope_and_leaves_far_ground_alone() {
    let ground = hillside(0.4);
    let points = [[30.0, 100.0], [170.0, 120.0], [186.0, 131.0], [170.0, 142.0], [30.0, 165.0]];
    let level = Level::new(&ground, None, [Road::through(points).into()]);
    for station in level.stations(0) {
        let worst = [-2.9, 0.0, 2.9].map(|aside| (level.height(beside(&station, aside)) - station.height).abs());
        assert!(worst.iter().all(|&miss| miss < 0.06), "{worst:?} at {station:?}");
        assert_eq!(level.features.paving_at(beside(&station, 2.9)), Some(Paving::Asphalt));
        assert_eq!(level.features.paving_at(beside(&station, 3.1)), None);
    }
    assert!(level.steepest(0, 0.0) < 8.3, "{}", level.steepest(0, 0.0));
    assert_eq!(level.terrain().height_at(280.0, 280.0).unwrap(), ground.height_at(280.0, 280.0).unwrap());
    // No step anywhere: the steepest bank is a retaining wall.
    for (x, z) in (0..300).flat_map(|z| (0..300).map(move |x| (f64::from(x), f64::from(z)))) {
        assert!(level.terrain().ground_at(x + 0.3, z + 0.3).unwrap().unwrap().steepness() < 2.5, "{x} {z}");
    }
}

#[test]
fn a_road_meets_the_ground_at_its_ends_where_its_slope_allows_and_warns_where_not() {
    let ground = hillside(0.4);
    let ends = [[20.0, 100.0], [280.0, 110.0]];
    let level = Level::new(&ground, None, [Road::through(ends).into()]);
    for [x, z] in ends {
        assert!((level.height([x, z]) - ground.ground_at(x, z).unwrap().unwrap().height).abs() < 0.03);
    }
    assert_eq!(level.features.warnings(level.id(0)).unwrap(), []);

    let level = Level::new(&ground, None, [Road::through([[150.0, 20.0], [150.0, 280.0]]).into()]);
    assert!(level.steepest(0, 0.0) < 8.1);
    let warnings = level.features.warnings(level.id(0)).unwrap();
    assert!(matches!(warnings[0].concern, Concern::DeepCutting { depth: 30.0.., .. }), "{warnings:?}");
}

#[test]
fn crossings_forks_loops_and_joined_ends_have_no_step() {
    let main = [[20.0, 150.0], [150.0, 150.0], [280.0, 170.0]];
    let others: [&[[f64; 2]]; 5] = [
        &[[140.0, 20.0], [160.0, 280.0]],
        &[[150.0, 150.0], [150.0, 280.0]],
        &[[60.0, 149.0], [280.0, 90.0]],
        &[[280.0, 170.0], [288.0, 171.3], [280.0, 250.0]],
        &[[20.0, 40.0], [200.0, 60.0], [220.0, 100.0], [180.0, 110.0], [170.0, 15.0]],
    ];
    for other in others {
        let level = Level::new(&hillside(0.1), None, [Road::through(main).into(), Road::through(other).into()]);
        assert!(level.features.joined_to(level.id(1)).count() > 0);
        for road in 0..2 {
            let steepest = [0.0, -2.0, 2.0].map(|aside| level.steepest(road, aside));
            assert!(steepest[0] < 8.5 && steepest[1].max(steepest[2]) < 10.5, "{steepest:?} with {other:?}");
            let miss = |station: &Station| (level.height(station.position) - station.height).abs();
            let worst = level.stations(road).iter().map(miss).fold(0.0, f64::max);
            assert!(worst < 0.08, "{worst} with {other:?}");
        }
    }
}

#[test]
fn moving_one_point_of_a_long_road_touches_only_the_ground_near_it() {
    let ground = ground(1025, |x, z| 3.0 * (x / 40.0).sin() + 0.05 * z);
    let points: Vec<[f64; 2]> =
        (0..20).map(|at| [30.0 + f64::from(at) * 50.0, 500.0 + f64::from(at % 2) * 9.0]).collect();
    let mut level = Level::new(&ground, None, [Road::through(points).into()]);
    let mut moved = level.features.get(level.id(0)).unwrap().clone();
    moved.points_mut()[3][1] += 12.0;
    let [near, far] = [1, 6].map(|x| TileKey { level: 0, x, z: 3 });
    let revisions = [near, far].map(|key| level.terrain().revision_of(key));
    let change = level.apply(Operation::Replace(level.id(0), moved)).unwrap();
    assert!(change.areas().iter().all(|area| area.max[0] < 450.0));
    assert!(level.terrain().revision_of(near) > revisions[0] && level.terrain().revision_of(far) == revisions[1]);
    assert_eq!(level.terrain().tile(near).unwrap().revision(), level.terrain().revision_of(near));
}

#[test]
fn rivers_never_climb_meet_their_banks_and_join_each_other_and_the_sea() {
    let main = River::through([[150.0, 290.0], [120.0, 200.0], [170.0, 110.0], [150.0, 10.0]]);
    let mut brook = River::through([[280.0, 260.0], [200.0, 230.0], [120.0, 200.0]]);
    brook.width = 2.0;
    let level = Level::new(&hillside(0.12), Some(104.0), [main.into(), brook.into()]);
    for river in 0..2 {
        let stations = level.stations(river);
        assert!(stations.windows(2).all(|pair| pair[1].height <= pair[0].height));
        for station in stations {
            let water = level.water(station.position).unwrap();
            assert!(
                (water - station.height).abs() < 0.1 && water - level.height(station.position) > 0.5,
                "{station:?}"
            );
        }
    }
    let mouth = *level.stations(1).last().unwrap();
    assert!(
        level.stations(0).iter().any(|station| station.position == mouth.position && station.height == mouth.height)
    );
    assert_eq!(level.stations(0).last().unwrap().height, 104.0);
    let flow = level.features.water_over(level.stations(0)[20].position).unwrap().flow;
    assert!(flow[1] < -0.3, "{flow:?}");
    assert!(level.worst_hang() < 0.1, "{}", level.worst_hang());
}

#[test]
fn a_river_runs_through_a_lake_at_its_level_and_a_road_bridges_both() {
    let river = River::through([[20.0, 150.0], [280.0, 150.0]]);
    let roads = [50.0, 150.0].map(|x| Road::through([[x, 20.0], [x, 280.0]]).into());
    let level =
        Level::new(&bowl(), None, [Lake::filling([150.0; 2], 47.0).into(), river.into()].into_iter().chain(roads));
    assert!(
        level.stations(1).iter().all(|station| distance(station.position, [150.0; 2]) > 48.0 || station.height == 47.0)
    );
    for road in [2, 3] {
        let stations = level.stations(road);
        assert!(stations.iter().any(|station| level.water(station.position).is_some()));
        for station in stations {
            match level.water(station.position) {
                Some(water) => assert!(station.support == Support::Span && station.height > water + 0.99),
                None if station.support == Support::Span => {}
                None => assert!(
                    station.support == Support::Abutment
                        || (level.height(station.position) - station.height).abs() < 0.03
                ),
            }
        }
    }
    assert!(level.worst_hang() < 0.1, "{}", level.worst_hang());
}

#[test]
fn a_dug_lake_holds_its_water_on_a_slope_and_keeps_its_island_dry() {
    let mut lake = Lake::within(square([150.0; 2], 40.0));
    lake.islands = vec![square([150.0; 2], 6.0).into()];
    lake.level = Some(122.0);
    let level = Level::new(&hillside(0.15), None, [lake.into()]);
    assert_eq!([[125.0, 175.0], [150.0; 2], [150.0, 90.0]].map(|at| level.water(at)), [Some(122.0), None, None]);
    assert!(level.height([125.0, 175.0]) <= 119.51);
    assert!(level.worst_hang() < 0.01, "{}", level.worst_hang());
}

#[test]
fn a_smooth_shore_curves_through_its_points() {
    let mut lake = Lake::within(square([150.0; 2], 40.0));
    lake.smooth = true;
    let level = Level::new(&hillside(0.0), None, [lake.into()]);
    let is_wet = [[150.0, 199.0], [150.0, 208.0], [188.0; 2], [192.0; 2]].map(|at| level.water(at).is_some());
    assert_eq!(is_wet, [true, false, true, false]);
}

#[test]
fn a_pad_is_level_to_its_outline_and_a_road_keeps_to_its_height() {
    let mut pad = Pad::within([[100.0, 100.0], [160.0, 110.0], [150.0, 150.0], [95.0, 140.0]]);
    pad.height = Some(120.0);
    let level = Level::new(&hillside(0.15), None, [pad.into(), Road::through([[20.0, 120.0], [280.0, 130.0]]).into()]);
    for point in [[100.1, 100.1], [159.9, 110.1], [130.0, 124.0], [130.0, 128.0], [95.2, 139.9]] {
        assert!((level.height(point) - 120.0).abs() < 1e-3, "{point:?}");
    }
}

#[test]
fn a_crater_on_a_road_outlasts_the_road_and_undoes_exactly() {
    let ground = hillside(0.4);
    let before = tiles(&ground);
    let mut level = Level::new(&ground, None, [Road::through([[20.0, 100.0], [280.0, 110.0]]).into()]);
    let mut history = History::default();
    let middle = [150.0, 105.0];
    let paved = level.height(middle);
    history.apply(level.terrain(), &Edit::Crater { centre: middle, radius: 8.0, depth: 2.0 }).unwrap();
    assert!((level.height(middle) - (paved - 2.0)).abs() < 1e-3);
    level.apply(Operation::Remove(level.id(0))).unwrap();
    let natural = ground.unedited().ground_at(middle[0], middle[1]).unwrap().unwrap().height;
    assert!((level.height(middle) - (natural - 2.0)).abs() < 1e-3);
    history.undo(level.terrain()).unwrap();
    assert!(tiles(level.terrain()).iter().zip(&before).all(|(now, before)| now.0 == before.0));
}

#[test]
fn a_faulty_operation_names_its_fault_and_changes_nothing() {
    let mut level = Level::new(&bowl(), None, [Pad::within(square([30.0; 2], 9.0)).into()]);
    let mut fault = |feature: Feature| {
        let batch = Operation::Batch(vec![Operation::Remove(level.id(0)), Operation::Add(feature)]);
        let Err(Error::Feature { fault, .. }) = level.apply(batch) else { panic!("it was taken") };
        assert_eq!(level.features.len(), 1);
        fault
    };
    assert_eq!(fault(Road::through([[1.0; 2]; 3]).into()), Fault::TooFewPoints { key: "points", least: 2, found: 1 });
    assert!(matches!(fault(River::through([[f64::NAN; 2], [1.0; 2]]).into()), Fault::OutOfRange { key: "points", .. }));
    let bow_tie = [[0.0, 0.0], [10.0, 10.0], [10.0, 0.0], [0.0, 10.0]];
    assert_eq!(fault(Pad::within(bow_tie).into()), Fault::Crossed { key: "outline", at: [5.0; 2] });
    assert_eq!(fault(Building::within([[0.0; 2], [1.0; 2], [2.0; 2]]).into()), Fault::NoArea { key: "outline" });
    assert_eq!(fault(Lake::default().into()), Fault::LakePlace);
    assert_eq!(fault(Lake::filling([150.0; 2], 30.0).into()), Fault::LakeDry { ground: 40.0 });
    assert!(matches!(fault(Lake::filling([150.0; 2], 51.0).into()), Fault::LakeSpills { rim: 50.0, .. }));
    assert!(matches!(fault(Lake::filling([20.0; 2], 51.0).into()), Fault::LakeOnSlope { .. }));
    assert!(matches!(
        level.apply(Operation::add_all(vec![Road::through([[0.0; 2], [7e5; 2]]).into(); 21])),
        Err(Error::TooLong)
    ));
    let removed = level.apply(Operation::Remove(level.id(0))).unwrap().ids()[0];
    assert!(matches!(level.apply(Operation::Remove(removed)), Err(Error::NoSuchFeature(_))));
}

#[test]
fn a_proposed_road_climbs_a_steep_hill_by_switchbacks_and_stays_near_the_ground() {
    let ground = hillside(0.3);
    let road = propose_road(&Features::new(&ground, None), [150.0, 30.0], [150.0, 270.0], &Road::default()).unwrap();
    assert_eq!([road.points[0], road.points[road.points.len() - 1]], [[150.0, 30.0], [150.0, 270.0]]);
    let level = Level::new(&ground, None, [road.into()]);
    let stations = level.stations(0);
    let earthworks = |station: &Station| {
        (ground.ground_at(station.position[0], station.position[1]).unwrap().unwrap().height - station.height).abs()
    };
    assert!(stations.iter().map(earthworks).fold(0.0, f64::max) < 4.0);
    assert!(stations.windows(2).any(|pair| pair[0].direction[0] * pair[1].direction[0] < 0.0));
    assert!(level.steepest(0, 0.0) < 8.5);
}

#[test]
fn an_embankment_beside_a_river_becomes_a_wall_rather_than_bury_it() {
    let cliff = |_, row: u32| if row < 111 { 10.0 } else { 16.0 };
    let ground = Heightfield::from_fn(Layout::new(257, 257, [1.0; 2]).unwrap(), cliff).unwrap().into();
    let river = River::through([[10.0, 100.0], [240.0, 100.0]]);
    let road = Road::through([[10.0, 114.0], [240.0, 114.0]]);
    let level = Level::new(&ground, None, [river.into(), road.into()]);
    assert!(level.water([128.0, 102.0]).is_some());
    assert!((level.height([128.0, 111.0]) - 16.0).abs() < 0.01);
}

#[test]
fn roads_that_part_slowly_on_a_hill_have_no_step_whatever_their_bounds_on_cut_and_fill() {
    let hill =
        Terrain::from(Heightfield::from_fn(Layout::new(257, 257, [2.0; 2]).unwrap(), |x, _| x as f32 * 0.12).unwrap());
    let road = |points: [[f64; 2]; 3]| {
        let mut road = Road::through(points);
        road.max_cut = Some(2.0);
        road.max_fill = Some(2.0);
        road.into()
    };
    let fork =
        [road([[20.0, 200.0], [250.0, 200.0], [480.0, 200.0]]), road([[100.0, 200.0], [250.0, 208.0], [400.0, 260.0]])];
    let level = Level::new(&hill, None, fork);
    for pair in [0, 1].map(|road| level.stations(road)).iter().flat_map(|stations| stations.windows(2)) {
        let run = (pair[1].position[0] - pair[0].position[0]).hypot(pair[1].position[1] - pair[0].position[1]);
        assert!((pair[1].height - pair[0].height).abs() < 0.3 * run, "{pair:?}");
    }
}
