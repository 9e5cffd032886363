//! What near trees hide of far ones.
//!
//! In the horizon's level picture an upright card is upright too. So each column has a bit for each row
//! that the nearest crowns cover, and a tree within those or under the ground cannot be seen.

use std::ops::Range;

use nalgebra::{Point3, Vector3};

use crate::extremes::{higher, lower};
use crate::forest::crown::STRIPS;
use crate::horizon::COLUMNS;
use crate::{CardShape, Crown, Horizon, Instance};

const ROWS: usize = 512;

/// Pixels. Smaller trees hide too little, and their mipmaps have other holes.
const LEAST_PIXELS: f32 = 40.0;

/// Metres ahead. What is nearer may be clipped away.
const LEAST_DEPTH: f32 = 1.0;

/// A bit for each row that is covered right across, from the bottom.
#[derive(Clone, Copy, Default)]
struct Column([u64; ROWS / 64]);

impl Column {
    #[inline]
    fn cover(&mut self, rows: Range<usize>) {
        Self::words(rows).for_each(|(word, bits)| self.0[word] |= bits);
    }

    #[inline]
    fn covers(&self, rows: Range<usize>) -> bool {
        Self::words(rows).all(|(word, bits)| bits & !self.0[word] == 0)
    }

    /// The words that hold those of `rows` that are in the picture, and their bits in each.
    #[inline]
    fn words(Range { start, end }: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
        let end = if start < end { end.min(ROWS) } else { 0 };
        (start / 64..end.div_ceil(64)).map(move |word| {
            (word, u64::MAX << start.saturating_sub(64 * word) & u64::MAX >> (64 * word + 64).saturating_sub(end))
        })
    }
}

/// The crowns added so far, as one view sees them.
pub(crate) struct Occluders<'a> {
    horizon: &'a Horizon,
    crown: &'a Crown,
    /// From the point that trees are measured from.
    eye: Vector3<f32>,
    /// Tree heights within which a tree is large enough to add.
    range: f32,
    /// Metres from the eye, on the map, within which every crown lies.
    depth: f32,
    /// The rise per depth at the foot of the picture, and at the top of all that is covered.
    bottom: f32,
    highest: f32,
    rows_per_rise: f32,
    columns: [Column; COLUMNS],
}

impl<'a> Occluders<'a> {
    pub(crate) fn new(horizon: &'a Horizon, crown: &'a Crown, view: &crate::View, origin: Point3<f64>) -> Self {
        let (eye, range) = ((view.eye - origin).cast(), view.distance_for(LEAST_PIXELS));
        let ([bottom, top], columns) = (horizon.rises(), [Column::default(); COLUMNS]);
        let rows_per_rise = ROWS as f32 / (top - bottom);
        Self { horizon, crown, eye, range, depth: 0.0, bottom, highest: f32::NEG_INFINITY, rows_per_rise, columns }
    }

    /// Drops the hidden ones from `cards`, which it sorts nearest first, and keeps the crowns of the rest.
    pub(crate) fn grow(&mut self, cards: &mut Vec<Instance>) {
        if !cards.iter().any(|tree| self.is_large(tree)) {
            return cards.retain(|tree| !self.hides(tree));
        }
        cards.sort_unstable_by_key(|tree| higher(self.metres(tree)[0], 0.0).to_bits());
        let (mut added, mut kept) = (0, 0);
        for at in 0..cards.len() {
            while added < kept && self.metres(&cards[added])[1] < self.metres(&cards[at])[0] {
                self.add(&cards[added]);
                added += 1;
            }
            cards[kept] = cards[at];
            kept += usize::from(!self.hides(&cards[at]));
        }
        cards.truncate(kept);
        cards[added..].iter().for_each(|tree| self.add(tree));
    }

    #[inline]
    pub(crate) fn hides(&self, tree: &Instance) -> bool {
        let (offset, half) = (self.offset(tree), self.crown.reach * tree.height);
        let [right, depth] = self.horizon.level(offset.x, offset.z);
        let Some(ground) = self.horizon.line_before(depth - half).filter(|_| depth > 4.0 * half) else { return false };
        // Most trees that show, show their tip.
        let per_depth = depth.recip();
        let (tip, column) = ((offset.y + tree.height) * per_depth, self.horizon.column(right * per_depth));
        (tip < ground[(column as usize).min(COLUMNS)] || tip < self.highest)
            && offset.xz().norm_squared() > (self.depth + half).powi(2)
            && self.covers(tree, [right, offset.y, depth], ground)
    }

    /// For a tree behind every crown, whose foot is so far to the right, up and ahead.
    fn covers(&self, tree: &Instance, [right, up, depth]: [f32; 3], ground: &[f32; COLUMNS + 1]) -> bool {
        let half = self.crown.reach * tree.height;
        // The most that a point of the tree can lie from its trunk, for each metre ahead.
        let (scales, middle) = ([(depth - half).recip(), (depth + half).recip()], right / depth);
        let spread = half * (1.0 + middle * middle).sqrt() * scales[0];
        let ([first, last], trunk) =
            ([-spread, spread].map(|side| self.horizon.column(middle + side)), self.horizon.column(middle));
        let strips_per_column = STRIPS as f32 / (last - trunk);
        (first as usize..((last + 1.0) as usize).min(COLUMNS)).all(|column| {
            let out = higher((column as f32 + 0.5 - trunk).abs() - 0.5, 0.0) * strips_per_column;
            let [bottom, top] =
                self.crown.outline[(out as usize).min(STRIPS - 1)].map(|share| up + share * tree.height);
            let (bottom, top) =
                (lower(bottom * scales[0], bottom * scales[1]), higher(top * scales[0], top * scales[1]));
            let ground = lower(ground[column], ground[column + 1]);
            top < ground
                || self.columns[column]
                    .covers(self.row(higher(bottom, ground)) as usize..(self.row(top) + 1.0) as usize)
        })
    }

    fn offset(&self, tree: &Instance) -> Vector3<f32> {
        Vector3::from(tree.position) - self.eye
    }

    fn is_large(&self, tree: &Instance) -> bool {
        self.offset(tree).norm_squared() < (self.range * tree.height).powi(2)
    }

    /// To its nearest and farthest points, on the map.
    fn metres(&self, tree: &Instance) -> [f32; 2] {
        let middle = self.offset(tree).xz().norm();
        [middle - self.crown.reach * tree.height, middle + self.crown.reach * tree.height]
    }

    fn add(&mut self, tree: &Instance) {
        let (offset, [near, far]) = (self.offset(tree), self.metres(tree));
        if !self.is_large(tree) {
            return;
        }
        // From left to right in its picture. Of two crossed cards, this is the one turned more to the eye.
        let (sine, cosine) = tree.yaw.sin_cos();
        let along = match self.crown.shape {
            CardShape::Billboard => [-offset.z, offset.x].map(|part| part / near.midpoint(far)),
            _ if (cosine * offset.x - sine * offset.z).abs() < (sine * offset.x + cosine * offset.z).abs() => {
                [cosine, -sine]
            }
            _ => [-sine, -cosine],
        };
        let [middle, way] = [[offset.x, offset.z], along].map(|[x, z]| self.horizon.level(x, z));
        let half = self.crown.reach * tree.height;
        // Metres from the trunk to each end of what is far enough ahead.
        let ends = [-half, half]
            .map(|out| if middle[1] + out * way[1] < LEAST_DEPTH { (LEAST_DEPTH - middle[1]) / way[1] } else { out });
        if !ends.iter().all(|out| out.abs() <= half) {
            return;
        }
        let [one, other] = ends.map(|out| self.horizon.column((middle[0] + out * way[0]) / (middle[1] + out * way[1])));
        // Where the side of a column meets the card: the strip, counted from the left, and 1 over the depth.
        let (horizon, strips_per_metre) = (self.horizon, STRIPS as f32 / half);
        let meeting = |column: usize| {
            let across = horizon.across(column);
            let out = (across * middle[1] - middle[0]) / (way[0] - across * way[1]);
            ((out * strips_per_metre + STRIPS as f32) as usize, (middle[1] + out * way[1]).recip())
        };
        let columns = (one.min(other) + 1.0) as usize..(one.max(other) as usize).min(COLUMNS);
        let mut right = meeting(columns.start);
        for column in columns {
            let left = std::mem::replace(&mut right, meeting(column + 1));
            for run in self.crown.runs(left.0.min(right.0)..left.0.max(right.0) + 1) {
                let [low, high] = run.map(|share| offset.y + share * tree.height);
                let [low, high] = [higher(low * left.1, low * right.1), lower(high * left.1, high * right.1)];
                let rows = (self.row(low) + 1.0) as usize..self.row(high) as usize;
                self.columns[column].cover(rows);
                self.highest = higher(self.highest, high);
            }
        }
        self.depth = self.depth.max(far);
    }

    /// The row of a rise per depth.
    #[inline]
    fn row(&self, rise: f32) -> f32 {
        (rise - self.bottom) * self.rows_per_rise
    }
}
