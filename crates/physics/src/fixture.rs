//! Solids and trigger areas that stay put.

use nalgebra::{Isometry3, Point3};
use rustc_hash::FxHashMap;
use slotmap::SlotMap;

use crate::Shape;

/// Metres across a square of the index.
const SQUARE: f64 = 64.0;

/// Metres. Each fixture is indexed this far beyond itself, so a small actor need look in one square only.
pub(crate) const SLACK: f64 = 4.0;

slotmap::new_key_type! {
    /// Names a solid that stays put, or a trigger area.
    pub struct FixtureId;
}

pub(crate) struct Fixture {
    pub(crate) shape: Shape,
    pub(crate) pose: Isometry3<f64>,
    pub(crate) reach: f64,
    pub(crate) is_trigger: bool,
}

impl Fixture {
    pub(crate) fn is_near(&self, point: Point3<f64>, reach: f64) -> bool {
        (self.pose.translation.vector - point.coords).norm_squared() <= (self.reach + reach).powi(2)
    }

    /// `None` if it is so large that it is better checked everywhere.
    fn squares(&self) -> Option<impl Iterator<Item = [i32; 2]> + use<>> {
        let (at, reach) = (self.pose.translation, self.reach + SLACK);
        let ([west, north], [east, south]) = (square(at.x - reach, at.z - reach), square(at.x + reach, at.z + reach));
        (reach < 8.0 * SQUARE).then(|| (north..=south).flat_map(move |z| (west..=east).map(move |x| [x, z])))
    }
}

fn square(x: f64, z: f64) -> [i32; 2] {
    [x, z].map(|at| (at / SQUARE).floor() as i32)
}

#[derive(Default)]
pub(crate) struct Fixtures {
    pub(crate) all: SlotMap<FixtureId, Fixture>,
    pub(crate) revision: u64,
    squares: FxHashMap<[i32; 2], Vec<FixtureId>>,
    huge: Vec<FixtureId>,
}

impl Fixtures {
    pub(crate) fn add(&mut self, shape: Shape, pose: Isometry3<f64>, is_trigger: bool) -> FixtureId {
        let id = self.all.insert(Fixture { reach: shape.reach(), shape, pose, is_trigger });
        match self.all[id].squares() {
            Some(squares) => squares.for_each(|square| self.squares.entry(square).or_default().push(id)),
            None => self.huge.push(id),
        }
        self.revision += 1;
        id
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
        let indexed = square
            .into_iter()
            .flatten()
            .chain(self.huge.iter().filter(move |_| is_small))
            .map(|&id| (id, &self.all[id]));
        indexed
            .chain((!is_small).then(|| self.all.iter()).into_iter().flatten())
            .filter(move |(_, fixture)| fixture.is_near(point, reach))
    }
}
