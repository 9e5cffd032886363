//! Trees from a table.

use nalgebra::Point3;
use upland_formats::{Column, read_table};
use upland_heightfield::{Area, Error, Placement};

use crate::document::areas::Plantings;
use crate::queries::ground::GroundReader;
use crate::{Sampling, plants};

/// Metres. Trees are sorted into strips this deep, and from west to east within each.
const STRIP: f64 = 32.0;

const COLUMNS: [Column; 4] = [
    Column::required(&["x"]),
    Column::required(&["z"]),
    Column::required(&["height", "heightm", "h"]),
    Column::optional(&["yaw_deg", "yaw"], 0.0),
];

struct Tree {
    x: f64,
    z: f64,
    height: f32,
    yaw: f32,
}

fn strip(z: f64) -> u64 {
    (z / STRIP) as u64
}

pub(crate) struct TreeList(Vec<Tree>);

impl TreeList {
    pub(crate) fn read(bytes: &[u8]) -> Result<Self, upland_formats::Error> {
        let mut trees = read_table(bytes, COLUMNS, |[x, z, height, yaw]| match height {
            0.01..=200.0 => Ok(Tree { x, z, height: height as f32, yaw: (yaw % 360.0).to_radians() as f32 }),
            _ => Err(format!("a tree's height must be from 0.01 to 200 m, but is {height}")),
        })?;
        trees.sort_by(|a, b| strip(a.z).cmp(&strip(b.z)).then(a.x.total_cmp(&b.x)));
        Ok(Self(trees))
    }

    pub(crate) fn tallest(&self) -> f32 {
        self.0.iter().map(|tree| tree.height).fold(0.0, f32::max)
    }

    pub(crate) fn count_where(&self, test: impl Fn(f64, f64) -> bool) -> usize {
        self.0.iter().filter(|tree| test(tree.x, tree.z)).count()
    }

    fn within(&self, area: Area) -> impl Iterator<Item = &Tree> {
        let from = move |row: u64, x: f64| self.0.partition_point(|tree| (strip(tree.z), tree.x) < (row, x));
        let next_row = move |row: u64| {
            self.0.get(from(row, f64::NEG_INFINITY)).map(|tree| strip(tree.z)).filter(|&row| row <= strip(area.max[1]))
        };
        let rows = std::iter::successors(next_row(strip(area.min[1])), move |row| next_row(row.checked_add(1)?));
        rows.flat_map(move |row| self.0.get(from(row, area.min[0])..from(row, area.max[0])).unwrap_or_default())
            .filter(move |tree| area.contains(tree.x, tree.z))
    }

    /// Those that no area has cleared.
    fn standing(&self, area: Area, plantings: &Plantings) -> impl Iterator<Item = &Tree> {
        self.within(area).filter(|tree| {
            let planting = plantings.at([tree.x, tree.z]);
            planting.kept.max(planting.planted) >= 0.5
        })
    }

    pub(crate) fn place(
        &self,
        area: Area,
        plantings: &Plantings,
        ground: &mut GroundReader,
        out: &mut Vec<Placement>,
    ) -> Result<(), Error> {
        for tree in self.standing(area, plantings) {
            out.extend(ground.at(tree.x, tree.z)?.map(|foot| {
                let mut placement = Placement::new(Point3::new(tree.x, foot.height, tree.z), tree.height);
                placement.yaw = tree.yaw;
                placement
            }));
        }
        Ok(())
    }

    /// Spreads each crown's area over the points round it.
    pub(crate) fn add_crowns(&self, sampling: &Sampling, plantings: &Plantings, tallest: f32, crowns: &mut [f32]) {
        let Sampling { first, spacing, size, .. } = *sampling;
        let spread = |height: f32| spacing.map(|spacing| (f64::from(height) * 0.8).max(spacing));
        let area = Area { min: first, max: [0, 1].map(|axis| first[axis] + spacing[axis] * size[axis] as f64) };
        for tree in self.standing(area.grown(spread(tallest)[0].max(spread(tallest)[1])), plantings) {
            let (reach, middle) = (spread(tree.height), [tree.x - first[0], tree.z - first[1]]);
            let weights = |axis: usize| {
                let end = (((middle[axis] + reach[axis]) / spacing[axis] + 1.0) as usize).min(size[axis]);
                let points = ((middle[axis] - reach[axis]) / spacing[axis]) as usize..end;
                points.map(move |at| {
                    (
                        at,
                        ((1.0 - (at as f64 * spacing[axis] - middle[axis]).abs() / reach[axis]).max(0.0) / reach[axis])
                            as f32,
                    )
                })
            };
            for (row, down) in weights(1) {
                weights(0).for_each(|(column, across)| {
                    crowns[row * size[0] + column] += plants::crown_area(tree.height) * across * down
                });
            }
        }
    }
}
