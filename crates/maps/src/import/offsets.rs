//! A survey in which a few samples have been moved.

use glam::DVec2;
use rustc_hash::FxHashMap;
use upland_heightfield::{Error, Layout, Sampled, Samples, TILE_CELLS, Terrain, TileKey};

/// A point between four samples: the number of each, and its share of the height there.
#[derive(Clone, Copy)]
pub(super) struct Probe([(u32, f32); 4]);

pub(super) struct Offsets {
    survey: Terrain,
    numbers: FxHashMap<[u32; 2], u32>,
    /// By number: as the survey has it, and as it is now.
    surveyed: Vec<f64>,
    heights: Vec<f64>,
}

/// The finest tile that has a sample, and its column and row there.
fn locate(layout: Layout, sample: [u32; 2]) -> (TileKey, [u32; 2]) {
    let [x, z] = [0, 1].map(|axis| (sample[axis] / TILE_CELLS).min(layout.tile_counts(0)[axis] - 1));
    (TileKey { level: 0, x, z }, [sample[0] - x * TILE_CELLS, sample[1] - z * TILE_CELLS])
}

impl Offsets {
    pub(super) fn new(survey: &Terrain) -> Self {
        Self { survey: survey.clone(), numbers: FxHashMap::default(), surveyed: Vec::new(), heights: Vec::new() }
    }

    /// At a column and row.
    pub(super) fn sample(&mut self, sample: [u32; 2]) -> Result<Probe, Error> {
        let number = self.number(sample)?;
        Ok(Probe([(number, 1.0), (number, 0.0), (number, 0.0), (number, 0.0)]))
    }

    /// At the nearest point of the map.
    pub(super) fn probe(&mut self, point: DVec2) -> Result<Probe, Error> {
        let layout = self.survey.layout();
        let cells = DVec2::from(layout.clamp(point.x, point.y)) / DVec2::from(layout.cell_size());
        let [column, row] = [0, 1].map(|axis| (cells[axis] as u32).min(layout.cells()[axis] - 1));
        let [s, t] = [cells.x - f64::from(column), cells.y - f64::from(row)].map(|share| share as f32);
        Ok(Probe([
            (self.number([column, row])?, (1.0 - s) * (1.0 - t)),
            (self.number([column + 1, row])?, s * (1.0 - t)),
            (self.number([column, row + 1])?, (1.0 - s) * t),
            (self.number([column + 1, row + 1])?, s * t),
        ]))
    }

    fn number(&mut self, sample: [u32; 2]) -> Result<u32, Error> {
        if let Some(&number) = self.numbers.get(&sample) {
            return Ok(number);
        }
        let (key, [column, row]) = locate(self.survey.layout(), sample);
        let height = self.survey.tile(key)?.sample(column as i32, row as i32).into();
        let number = self.heights.len() as u32;
        self.numbers.insert(sample, number);
        self.surveyed.push(height);
        self.heights.push(height);
        Ok(number)
    }

    pub(super) fn height(&self, probe: Probe) -> f64 {
        // Measured from one corner, so that rounding in the shares leaves level ground level.
        let first = self.heights[probe.0[0].0 as usize];
        first
            + probe
                .0
                .iter()
                .map(|&(number, share)| (self.heights[number as usize] - first) * f64::from(share))
                .sum::<f64>()
    }

    /// Moves the ground at a probe about `share` of the way to a `target` height. No sample passes the target, which
    /// would dig a pit beside the probe, or is taken more than `limit` metres from the survey.
    pub(super) fn approach(&mut self, probe: Probe, target: f64, share: f64, limit: f64) {
        let metres = (target - self.height(probe)) * share;
        let norm: f32 = probe.0.iter().map(|(_, share)| share * share).sum();
        for (number, share) in probe.0 {
            let surveyed = self.surveyed[number as usize];
            let height = &mut self.heights[number as usize];
            let moved = (*height + metres * f64::from(share / norm)).clamp(height.min(target), height.max(target));
            *height = moved.clamp(height.min(surveyed - limit), height.max(surveyed + limit));
        }
    }

    pub(super) fn into_terrain(self) -> Result<Terrain, Error> {
        let mut rows = FxHashMap::<u32, Vec<(u32, f32)>>::default();
        for ([column, row], number) in self.numbers {
            let height = self.heights[number as usize];
            if (height - self.surveyed[number as usize]).abs() > 0.01 {
                rows.entry(row).or_default().push((column, height as f32));
            }
        }
        if rows.is_empty() {
            return Ok(self.survey);
        }
        rows.values_mut().for_each(|row| row.sort_unstable_by_key(|(column, _)| *column));
        let layout = self.survey.layout();
        let mut has_holes = false;
        for key in layout.tiles(0) {
            has_holes = has_holes || self.survey.tile(key)?.has_holes();
        }
        Ok(Terrain::new(Sampled::new(Moved { survey: self.survey, rows, has_holes })?))
    }
}

struct Moved {
    survey: Terrain,
    /// For each row, the columns that have moved and their heights, from west to east.
    rows: FxHashMap<u32, Vec<(u32, f32)>>,
    has_holes: bool,
}

impl Samples for Moved {
    fn layout(&self) -> Layout {
        self.survey.layout()
    }

    fn read(&self, column: u32, row: u32, out: &mut [f32]) -> Result<(), Error> {
        let mut done = 0;
        while done < out.len() {
            let (key, [first, own_row]) = locate(self.layout(), [column + done as u32, row]);
            let tile = self.survey.tile(key)?;
            let count = ((tile.cells()[0] + 1).saturating_sub(first).max(1) as usize).min(out.len() - done);
            (first as i32..)
                .zip(&mut out[done..done + count])
                .for_each(|(at, height)| *height = tile.sample(at, own_row as i32));
            done += count;
        }
        let moved = self.rows.get(&row).map_or(&[][..], Vec::as_slice);
        for &(at, height) in &moved[moved.partition_point(|(at, _)| *at < column)..] {
            let Some(sample) = out.get_mut((at - column) as usize) else { break };
            *sample = height;
        }
        Ok(())
    }

    fn has_holes(&self) -> bool {
        self.has_holes
    }

    fn is_hole(&self, column: u32, row: u32) -> bool {
        let (key, [column, row]) = locate(self.layout(), [column, row]);
        // A tile that cannot be loaded fails when its heights are read.
        self.survey.tile(key).is_ok_and(|tile| tile.is_hole(column, row))
    }
}
