//! What near trees hide of far ones.
//!
//! In the horizon's level picture an upright card is upright too. So for each column, the solid
//! parts of the nearest crowns make one span, and a tree within it or under the ground cannot be seen.

use nalgebra::{Point3, Vector3};

use crate::horizon::{COLUMNS, higher};
use crate::{CardShape, Horizon, Image, Instance};

/// Upright strips from a card's middle to its edge.
const STRIPS: usize = 12;

/// Pixels. Smaller trees hide too little, and their mipmaps have other holes.
const LEAST_PIXELS: f32 = 40.0;

/// Heights by which a small mipmap can spread a picture.
const BLUR: f32 = 0.04;

const NOTHING: [f32; 2] = [f32::MAX, f32::MIN];

/// The part of a tree's [cards](crate::Geometry::card) that nothing shows through.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crown {
    shape: CardShape,
    /// Half its width, in heights.
    reach: f32,
    /// The bottom and top of each strip's longest solid run on both sides, in heights.
    runs: [[f32; 2]; STRIPS],
    /// The same of all that shows, in each strip or farther out.
    outline: [[f32; 2]; STRIPS],
}

impl Crown {
    /// For cards of `image` that are cut out at an alpha of a half or less.
    pub fn of(image: &Image, shape: CardShape) -> Self {
        let (width, height) = (image.width(), image.height());
        let runs = std::array::from_fn(|strip| {
            // A pixel more all round allows for filtering.
            let [inner, outer] = [strip, strip + 1].map(|edge| (STRIPS + edge) as u32 * width / (2 * STRIPS as u32));
            let columns = inner.saturating_sub(1)..(outer + 2).min(width);
            let is_solid =
                |&y: &u32| columns.clone().all(|x| image.pixel(x, y)[3].min(image.pixel(width - 1 - x, y)[3]) >= 192);
            let solid: Vec<u32> = (0..height).filter(is_solid).collect();
            solid
                .chunk_by(|a, b| a + 1 == *b)
                .max_by_key(|run| run.len())
                .map_or(NOTHING, |run| [run[run.len() - 1], run[0] + 1].map(|y| 1.0 - y as f32 / height as f32))
        });
        let outline = std::array::from_fn(|strip| {
            // Small mipmaps spread the picture by about a strip.
            let outer = ((STRIPS + 1 - strip) as u32 * width).div_ceil(2 * STRIPS as u32).min(width);
            let shows = |&y: &u32| (0..outer).any(|x| image.pixel(x, y)[3] | image.pixel(width - 1 - x, y)[3] > 0);
            let [top, bottom] = [(0..height).find(shows), (0..height).rfind(shows)].map(|y| y.unwrap_or(height));
            [(bottom + 1, -BLUR), (top, BLUR)].map(|(y, blur)| (1.0 - y as f32 / height as f32 + blur).clamp(0.0, 1.0))
        });
        Self { shape, reach: width as f32 / height as f32 / 2.0, runs, outline }
    }
}

/// The crowns added so far, as one view sees them.
pub(crate) struct Thicket<'a> {
    horizon: &'a Horizon,
    crown: &'a Crown,
    /// From the point that trees are measured from.
    eye: Vector3<f32>,
    /// Tree heights within which a tree is large enough to add.
    range: f32,
    /// Metres from the eye, on the map, within which every crown lies.
    depth: f32,
    /// The lowest and highest rise per depth that is covered right across each column.
    spans: [[f32; 2]; COLUMNS],
}

impl<'a> Thicket<'a> {
    pub(crate) fn new(horizon: &'a Horizon, crown: &'a Crown, view: &crate::View, origin: Point3<f64>) -> Self {
        let (eye, range) = ((view.eye - origin).cast(), view.distance_for(LEAST_PIXELS));
        Self { horizon, crown, eye, range, depth: 0.0, spans: [NOTHING; COLUMNS] }
    }

    /// Drops the hidden ones from `cards`, which it sorts nearest first, and keeps the crowns of the rest.
    pub(crate) fn grow(&mut self, cards: &mut Vec<Instance>) {
        if !cards.iter().any(|tree| self.is_large(tree)) {
            return;
        }
        cards.sort_unstable_by_key(|tree| self.offset(tree).xz().norm_squared().to_bits());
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

    pub(crate) fn hides(&self, tree: &Instance) -> bool {
        let (offset, half) = (self.offset(tree), self.crown.reach * tree.height);
        let [right, depth] = self.horizon.level(offset.x, offset.z);
        let is_behind = self.depth > 0.0 && self.metres(tree)[0] > self.depth && depth > 4.0 * half;
        let Some(ground) = self.horizon.line_before(depth - half).filter(|_| is_behind) else { return false };
        // The most that a point of the tree can lie from its trunk, for each metre ahead.
        let (scales, middle) = ([(depth - half).recip(), (depth + half).recip()], right / depth);
        let spread = half * (1.0 + middle * middle).sqrt() * scales[0];
        let ([first, last], trunk) =
            ([-spread, spread].map(|side| self.horizon.column(middle + side)), self.horizon.column(middle));
        let strips_per_column = STRIPS as f32 / (last - trunk);
        (first as usize..((last + 1.0) as usize).min(COLUMNS)).all(|column| {
            let out = higher((column as f32 + 0.5 - trunk).abs() - 0.5, 0.0) * strips_per_column;
            let [bottom, top] =
                self.crown.outline[(out as usize).min(STRIPS - 1)].map(|share| offset.y + share * tree.height);
            let (bottom, top) =
                (-higher(-bottom * scales[0], -bottom * scales[1]), higher(top * scales[0], top * scales[1]));
            let (ground, [low, high]) = (-higher(-ground[column], -ground[column + 1]), self.spans[column]);
            top < ground || (top < high && low < higher(bottom, ground))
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
        if !self.is_large(tree) || near < 1.0 {
            return;
        }
        // Of two crossed cards, the one that is turned more to the eye.
        let (sine, cosine) = tree.yaw.sin_cos();
        let along = match self.crown.shape {
            CardShape::Billboard => [-offset.z, offset.x].map(|part| part / near.midpoint(far)),
            _ if (cosine * offset.x - sine * offset.z).abs() < (sine * offset.x + cosine * offset.z).abs() => {
                [cosine, -sine]
            }
            _ => [sine, cosine],
        };
        let [middle, way] = [[offset.x, offset.z], along].map(|[x, z]| self.horizon.level(x, z));
        let half = self.crown.reach * tree.height;
        if middle[1] - way[1].abs() * half < 1.0 {
            return;
        }
        // Where the side of a column meets the card: the strip, counted from the middle, and 1 over the depth.
        let meeting = |column: usize| {
            let across = self.horizon.across(column);
            let out = (across * middle[1] - middle[0]) / (way[0] - across * way[1]);
            (out / half * STRIPS as f32, (middle[1] + out * way[1]).recip())
        };
        let [one, other] =
            [-half, half].map(|out| self.horizon.column((middle[0] + out * way[0]) / (middle[1] + out * way[1])));
        for column in (one.min(other) + 1.0) as usize..(one.max(other) as usize).min(COLUMNS) {
            let ((left, left_scale), (right, right_scale)) = (meeting(column), meeting(column + 1));
            let inner = if left * right < 0.0 { 0 } else { left.abs().min(right.abs()) as usize };
            let Some(runs) = self.crown.runs.get(inner..=(left.abs().max(right.abs()) as usize).min(STRIPS)) else {
                continue;
            };
            let [bottom, top] = runs.iter().fold([0.0f32, 1.0], |all, run| [all[0].max(run[0]), all[1].min(run[1])]);
            let [low, high] = [bottom, top].map(|share| offset.y + share * tree.height);
            let (own, span) = (
                [(low * left_scale).max(low * right_scale), (high * left_scale).min(high * right_scale)],
                &mut self.spans[column],
            );
            if own[0] < own[1] && own[0] <= span[1] && own[1] >= span[0] {
                *span = [span[0].min(own[0]), span[1].max(own[1])];
            } else if own[1] - own[0] > (span[1] - span[0]).max(0.0) {
                *span = own;
            }
        }
        self.depth = self.depth.max(far);
    }
}
