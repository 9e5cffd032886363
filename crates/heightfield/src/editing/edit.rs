//! Changing the ground in play, with undo and redo.

use nalgebra::{Point3, Vector2};

use crate::editing::shaping::offset;
use crate::{Area, Error, Region, Terrain};

/// A change to the ground. Lengths are metres, and a `centre` is `[x, z]`. Nothing beyond the
/// radius changes, and heights ease to the old ground at its edge.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Edit {
    /// Lifts the centre by `height`; a negative one lowers it.
    Raise { centre: [f64; 2], radius: f64, height: f64 },
    /// Moves each sample towards the mean of its neighbours.
    Smooth { centre: [f64; 2], radius: f64 },
    /// Makes the inner half of the radius level at `height`.
    Flatten { centre: [f64; 2], radius: f64, height: f64 },
    /// Digs a bowl `depth` deep, with a low rim.
    Crater { centre: [f64; 2], radius: f64, depth: f64 },
    /// Lays a road, level from side to side, along a smooth curve through two or more `points`.
    /// Its banks reach a further `width` on each side.
    Road { points: Vec<Point3<f64>>, width: f64 },
    /// Removes the cells whose middles are within the radius.
    OpenHole { centre: [f64; 2], radius: f64 },
    /// Puts those cells back.
    CloseHole { centre: [f64; 2], radius: f64 },
}

/// The edits made to one terrain, for undo, redo and saving.
#[derive(Clone, Debug, Default)]
pub struct History {
    /// The ground before and after each edit.
    changes: Vec<[Region; 2]>,
    done: usize,
}

impl History {
    /// Makes an edit, and forgets any that were undone.
    ///
    /// # Errors
    ///
    /// If a value is not finite, the edit covers over 16,777,216 samples, or a tile cannot be loaded. Nothing then changes.
    pub fn apply(&mut self, terrain: &Terrain, edit: &Edit) -> Result<(), Error> {
        // The margin gives smoothing its neighbours, and the region a rim that does not move.
        let area = edit.area()?.grown(terrain.layout().spacing(0));
        let shown = terrain.region(area)?;
        let mut after = edit.applied(&shown, terrain.layout().cell_size());
        if terrain.active_shapes().is_none() {
            return self.commit(terrain, shown, after);
        }
        let before = terrain.unshaped().region(area)?;
        for ((after, &shown), &before) in after.heights.iter_mut().zip(&shown.heights).zip(&before.heights) {
            *after = offset(before, shown, *after);
        }
        self.commit(terrain, before, after)
    }

    /// Writes a region, such as one saved from [`regions`](Self::regions), as an edit. Its heights are
    /// those of the [unshaped](Terrain::unshaped) ground.
    pub fn apply_region(&mut self, terrain: &Terrain, region: Region) -> Result<(), Error> {
        let cell = terrain.layout().cell_size();
        // A quarter cell inwards, so that rounding takes in no further sample.
        let metres = |axis: usize, cells: f64| (f64::from(region.first()[axis]) + cells) * cell[axis];
        let max = [0, 1].map(|axis| metres(axis, f64::from(region.size()[axis]) - 1.25));
        let before = terrain.unshaped().region(Area { min: [0, 1].map(|axis| metres(axis, 0.25)), max })?;
        self.commit(terrain, before, region)
    }

    /// Takes back the last edit. Returns false if there is none.
    pub fn undo(&mut self, terrain: &Terrain) -> Result<bool, Error> {
        let Some([before, _]) = self.changes[..self.done].last() else { return Ok(false) };
        terrain.set_region(before)?;
        self.done -= 1;
        Ok(true)
    }

    /// Makes the last undone edit again. Returns false if there is none.
    pub fn redo(&mut self, terrain: &Terrain) -> Result<bool, Error> {
        let Some([_, after]) = self.changes.get(self.done) else { return Ok(false) };
        terrain.set_region(after)?;
        self.done += 1;
        Ok(true)
    }

    /// The results of the edits in force, oldest first. Written in order over the unedited terrain,
    /// they give exactly this ground.
    pub fn regions(&self) -> impl ExactSizeIterator<Item = &Region> {
        self.changes[..self.done].iter().map(|[_, after]| after)
    }

    fn commit(&mut self, terrain: &Terrain, before: Region, after: Region) -> Result<(), Error> {
        terrain.set_region(&after)?;
        self.changes.truncate(self.done);
        self.changes.push([before, after]);
        self.done += 1;
        Ok(())
    }
}

impl Edit {
    fn area(&self) -> Result<Area, Error> {
        let (points, reach) = match self {
            Self::Road { points, .. } if points.len() < 2 => {
                let value = points.len() as f64;
                return Err(Error::Setting { name: "a road's length", expected: "two points or more", value });
            }
            Self::Road { points, width } => (curve(points).iter().map(|p| [p.x, p.z]).collect(), width * 1.5),
            _ => (vec![self.circle().0], self.circle().1),
        };
        if let Some(&value) = points.as_flattened().iter().find(|value| !value.is_finite()) {
            return Err(Error::Setting { name: "an edit's position", expected: "finite", value });
        }
        if let Self::Raise { height: value, .. }
        | Self::Flatten { height: value, .. }
        | Self::Crater { depth: value, .. } = *self
            && !value.is_finite()
        {
            return Err(Error::Setting { name: "an edit's height or depth", expected: "finite", value });
        }
        if !(reach > 0.0 && reach.is_finite()) {
            return Err(Error::Setting { name: "an edit's radius or width", expected: "over 0", value: reach });
        }
        let extreme =
            |pick: fn(f64, f64) -> f64| [0, 1].map(|axis| points.iter().map(|p| p[axis]).fold(f64::NAN, pick));
        Ok(Area { min: extreme(f64::min), max: extreme(f64::max) }.grown(reach))
    }

    fn circle(&self) -> ([f64; 2], f64) {
        match *self {
            Self::Raise { centre, radius, .. }
            | Self::Smooth { centre, radius }
            | Self::Flatten { centre, radius, .. }
            | Self::Crater { centre, radius, .. }
            | Self::OpenHole { centre, radius }
            | Self::CloseHole { centre, radius } => (centre, radius),
            Self::Road { .. } => ([0.0; 2], 0.0),
        }
    }

    fn applied(&self, before: &Region, cell: [f64; 2]) -> Region {
        if let Self::Road { points, width } = self {
            return with_road(before, cell, &curve(points), *width);
        }
        let (mut after, (centre, radius)) = (before.clone(), self.circle());
        let shift = if matches!(self, Self::OpenHole { .. } | Self::CloseHole { .. }) { 0.5 } else { 0.0 };
        for (at, sample) in before.samples().enumerate() {
            let [x, z] = [0, 1].map(|axis| (f64::from(sample[axis]) + shift) * cell[axis] - centre[axis]);
            let (out, old) = ((x * x + z * z).sqrt() / radius, f64::from(before.heights[at]));
            if out >= 1.0 {
                continue;
            }
            after.heights[at] = match *self {
                Self::Raise { height, .. } => old + height * ease(1.0 - out),
                Self::Smooth { .. } => old + (neighbourhood_mean(before, sample) - old) * ease(2.0 - 2.0 * out),
                Self::Flatten { height, .. } => old + (height - old) * ease(2.0 - 2.0 * out),
                Self::Crater { depth, .. } => {
                    old + depth * (0.3 * ease((1.0 - out) / 0.3) - 1.3 * ease(1.0 - out / 0.85))
                }
                _ => {
                    after.holes[at] = matches!(self, Self::OpenHole { .. });
                    old
                }
            } as f32;
        }
        after
    }
}

fn ease(t: f64) -> f64 {
    let t = t.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

fn neighbourhood_mean(region: &Region, [column, row]: [u32; 2]) -> f64 {
    let around =
        (-1..=1).flat_map(|z| (-1..=1).map(move |x| (column.wrapping_add_signed(x), row.wrapping_add_signed(z))));
    let heights = around.filter_map(|(column, row)| region.index(column, row)).map(|at| f64::from(region.heights[at]));
    let (total, count) = heights.fold((0.0, 0.0), |(total, count), height| (total + height, count + 1.0));
    total / count
}

/// A Catmull-Rom spline through `points`, as short straight pieces.
fn curve(points: &[Point3<f64>]) -> Vec<Point3<f64>> {
    const PIECES: u32 = 16;
    let mut line = vec![points[0]];
    for (at, pair) in points.windows(2).enumerate() {
        let chord = pair[1] - pair[0];
        let leaving = at.checked_sub(1).map_or(chord, |before| (pair[1] - points[before]) / 2.0);
        let arriving = points.get(at + 2).map_or(chord, |next| (next - pair[0]) / 2.0);
        line.extend((1..=PIECES).map(|piece| {
            let t = f64::from(piece) / f64::from(PIECES);
            pair[0] + t * (chord + (1.0 - t) * ((1.0 - t) * (leaving - chord) - t * (arriving - chord)))
        }));
    }
    line
}

fn with_road(before: &Region, cell: [f64; 2], line: &[Point3<f64>], width: f64) -> Region {
    let (mut after, reach) = (before.clone(), width * 1.5);
    let mut nearest = vec![reach; before.heights.len()];
    for piece in line.windows(2) {
        let (from, along) = (piece[0].xz().coords, (piece[1] - piece[0]).xz());
        let span = |axis: usize| {
            let (low, high) = (from[axis] + along[axis].min(0.0) - reach, from[axis] + along[axis].max(0.0) + reach);
            let first = before.first()[axis];
            ((low / cell[axis]) as u32).max(first)..=((high / cell[axis]) as u32).min(first + before.size()[axis])
        };
        for (column, row) in span(1).flat_map(|row| span(0).map(move |column| (column, row))) {
            let Some(at) = before.index(column, row) else { continue };
            let offset = Vector2::new(f64::from(column) * cell[0], f64::from(row) * cell[1]) - from;
            let t = (offset.dot(&along) / along.norm_squared().max(1e-12)).clamp(0.0, 1.0);
            let distance = (offset - along * t).norm();
            if distance < nearest[at] {
                let (old, road) = (f64::from(before.heights[at]), piece[0].y + t * (piece[1].y - piece[0].y));
                nearest[at] = distance;
                after.heights[at] = (old + (road - old) * ease((reach - distance) / width)) as f32;
            }
        }
    }
    after
}
