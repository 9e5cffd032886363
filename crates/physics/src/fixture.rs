//! Solids and trigger areas that stay put.

use nalgebra::{Isometry3, Point3};
use rustc_hash::FxHashMap;

use crate::arena::Arena;
use crate::convert::local_pose;
use crate::queries::collider::Collider;
use crate::{CollisionGroups, Shape};

/// Metres across a square of the index.
pub(crate) const SQUARE: f64 = 64.0;

/// Metres. Each fixture is indexed this far beyond itself, so a small actor need look in one square only.
pub(crate) const SLACK: f64 = 4.0;

crate::arena::id_type! {
    /// Names a solid that stays put, or a trigger area.
    FixtureId
}

pub(crate) struct Fixture {
    pub(crate) shape: Shape,
    pub(crate) pose: Isometry3<f64>,
    pub(crate) reach: f64,
    pub(crate) is_trigger: bool,
    pub(crate) groups: CollisionGroups,
    /// The revision of the fixtures that first held it.
    pub(crate) revision: u64,
}

impl Fixture {
    pub(crate) fn new(shape: Shape, pose: Isometry3<f64>, is_trigger: bool, revision: u64) -> Self {
        let shape = if is_trigger { shape.with_scale_applied() } else { shape };
        Self { reach: shape.reach(), shape, pose, is_trigger, groups: CollisionGroups::default(), revision }
    }

    /// Measured from `origin`.
    pub(crate) fn collider(&self, origin: Point3<f64>) -> Collider<'_> {
        self.shape.collider(local_pose(&self.pose, origin))
    }

    pub(crate) fn is_near(&self, point: Point3<f64>, reach: f64) -> bool {
        (self.pose.translation.vector - point.coords).norm_squared() <= (self.reach + reach).powi(2)
    }

    /// `None` if it is so large that it is better checked everywhere.
    fn squares(&self) -> Option<impl Iterator<Item = [i32; 2]> + use<>> {
        let reach = self.reach + SLACK;
        (reach < 8.0 * SQUARE).then(|| squares_around(self.pose.translation.vector.into(), reach))
    }
}

fn squares_around(at: Point3<f64>, reach: f64) -> impl Iterator<Item = [i32; 2]> + use<> {
    let [west, north] = square(at.x - reach, at.z - reach);
    let [east, south] = square(at.x + reach, at.z + reach);
    (north..=south).flat_map(move |z| (west..=east).map(move |x| [x, z]))
}

fn square(x: f64, z: f64) -> [i32; 2] {
    [x, z].map(|at| (at / SQUARE).floor() as i32)
}

#[derive(Default)]
pub(crate) struct Fixtures {
    pub(crate) all: Arena<FixtureId, Fixture>,
    pub(crate) revision: u64,
    squares: FxHashMap<[i32; 2], Vec<FixtureId>>,
    huge: Vec<FixtureId>,
    /// The least and greatest corner of a box round all that have ever been added.
    pub(crate) bounds: Option<[Point3<f64>; 2]>,
}

impl Fixtures {
    /// Indexed in the order in which they were added, which is the order in which actors meet them.
    pub(crate) fn of(all: Arena<FixtureId, Fixture>, revision: u64) -> Self {
        let mut ids: Vec<FixtureId> = all.keys().collect();
        ids.sort_by_key(|&id| all[id].revision);
        let mut fixtures = Self { all, revision, ..Self::default() };
        ids.into_iter().for_each(|id| fixtures.index(id));
        fixtures
    }

    pub(crate) fn add(&mut self, shape: Shape, pose: Isometry3<f64>, is_trigger: bool) -> FixtureId {
        self.revision += 1;
        let id = self.all.insert(Fixture::new(shape, pose, is_trigger, self.revision));
        self.index(id);
        id
    }

    fn index(&mut self, id: FixtureId) {
        let Fixture { pose, reach, .. } = self.all[id];
        let [min, max] = [-reach, reach].map(|out| Point3::from(pose.translation.vector.add_scalar(out)));
        self.bounds = Some(self.bounds.map_or([min, max], |[least, greatest]| [least.inf(&min), greatest.sup(&max)]));
        match self.all[id].squares() {
            Some(squares) => squares.for_each(|square| self.squares.entry(square).or_default().push(id)),
            None => self.huge.push(id),
        }
    }

    pub(crate) fn remove(&mut self, id: FixtureId) -> Option<()> {
        for square in self.all.remove(id)?.squares().into_iter().flatten() {
            self.squares.entry(square).or_default().retain(|&other| other != id);
        }
        self.huge.retain(|&other| other != id);
        self.revision += 1;
        Some(())
    }

    /// Those that may be within `reach` of a point.
    #[inline]
    pub(crate) fn near(&self, point: Point3<f64>, reach: f64) -> impl Iterator<Item = (FixtureId, &Fixture)> {
        let is_small = reach <= SLACK;
        let square = (is_small && !self.all.is_empty()).then(|| self.squares.get(&square(point.x, point.z))).flatten();
        let small = square.into_iter().flatten().chain(self.huge.iter().filter(move |_| is_small)).copied();
        small
            .chain(if is_small { Vec::new() } else { self.in_squares_around(point, reach) })
            .map(|id| (id, &self.all[id]))
            .filter(move |(_, fixture)| fixture.is_near(point, reach))
    }

    fn in_squares_around(&self, point: Point3<f64>, reach: f64) -> Vec<FixtureId> {
        if (2.0 * reach / SQUARE + 1.0).powi(2) > self.all.len() as f64 {
            return self.all.keys().collect();
        }
        let indexed = squares_around(point, reach).filter_map(|square| self.squares.get(&square)).flatten();
        let mut ids: Vec<FixtureId> = indexed.chain(&self.huge).copied().collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }
}
