//! Finding voids, and filling them smoothly.
//!
//! Voids take their first values from a half-size copy of the map, filled the same way, and then
//! relax towards their neighbours. Only a few rows are in memory at once.

use std::ops::Range;

use super::raster::Raster;
use crate::Error;

const RELAXATIONS: usize = 8;

/// Stored values beyond this are markers, such as the lowest `f32`, and never heights.
const MARKER: f32 = 1e30;

/// The voids of a raster, and the span of its other values.
pub(crate) struct Survey {
    /// For each row, its runs of voids.
    runs: Vec<Vec<Range<u32>>>,
    pub(crate) span: [f32; 2],
}

impl Survey {
    /// Values at or under `floor` are voids too.
    pub(crate) fn of(raster: &Raster, floor: f32) -> Result<Self, Error> {
        let ([columns, rows], floor) = (raster.size(), floor.max(-MARKER));
        let (mut line, mut survey) =
            (vec![0.0; columns as usize], Self { runs: Vec::new(), span: [f32::MAX, f32::MIN] });
        let is_ground = |value: f32| (value > floor) & (value < MARKER);
        for row in 0..rows {
            raster.read(0, row, &mut line)?;
            let (mut runs, mut column) = (Vec::new(), 0);
            if line.iter().fold(true, |all, &value| all & is_ground(value)) {
                survey.widen(&line);
            } else {
                for run in line.chunk_by(|&a, &b| is_ground(a) == is_ground(b)) {
                    let start = column;
                    column += run.len() as u32;
                    if is_ground(run[0]) { survey.widen(run) } else { runs.push(start..column) }
                }
            }
            survey.runs.push(runs);
        }
        Ok(survey)
    }

    fn widen(&mut self, values: &[f32]) {
        let (mut low, mut high) = ([self.span[0]; 16], [self.span[1]; 16]);
        for chunk in values.chunks(16) {
            for ((low, high), &value) in low.iter_mut().zip(&mut high).zip(chunk) {
                (*low, *high) = (if value < *low { value } else { *low }, if value > *high { value } else { *high });
            }
        }
        self.span = [low.into_iter().fold(f32::MAX, f32::min), high.into_iter().fold(f32::MIN, f32::max)];
    }

    pub(crate) fn voids(&self) -> u64 {
        self.runs.iter().flatten().map(|run| run.len() as u64).sum()
    }

    /// Whether any corner of a cell is a void.
    pub(crate) fn touches(&self, column: u32, row: u32) -> bool {
        self.runs.iter().skip(row as usize).take(2).any(|runs| {
            runs.get(runs.partition_point(|run| run.end <= column))
                .is_some_and(|run| run.start <= column.saturating_add(1))
        })
    }

    fn rows_with_voids(&self) -> impl Iterator<Item = (u32, &[Range<u32>])> {
        (0..).zip(&self.runs).filter(|(_, runs)| !runs.is_empty()).map(|(row, runs)| (row, runs.as_slice()))
    }

    pub(crate) fn set_voids(&self, raster: &mut Raster, value: f32) -> Result<(), Error> {
        let line = vec![value; raster.size()[0] as usize];
        self.rows_with_voids().try_for_each(|(row, runs)| {
            runs.iter().try_for_each(|run| raster.write(run.start, row, &line[..run.len()]))
        })
    }

    /// Some sample must not be a void. Filled values stay within the span of the others.
    pub(crate) fn fill(&self, raster: &mut Raster) -> Result<(), Error> {
        if self.rows_with_voids().next().is_none() {
            return Ok(());
        }
        self.set_voids(raster, f32::NAN)?;
        let mut coarse = halved(raster)?;
        Self::of(&coarse, f32::MIN)?.fill(&mut coarse)?;
        self.copy_up(&coarse, raster)?;
        (0..RELAXATIONS).try_for_each(|_| self.relax(raster))
    }

    fn copy_up(&self, coarse: &Raster, raster: &mut Raster) -> Result<(), Error> {
        let [mut near, mut far, mut line] =
            [coarse.size()[0], coarse.size()[0], raster.size()[0]].map(|count| vec![0.0; count as usize]);
        // The coarse sample that holds a fine one, and the next nearest.
        let pair = |at: u32, axis: usize| {
            [at / 2, if at % 2 == 1 { at / 2 + 1 } else { (at / 2).max(1) - 1 }.min(coarse.size()[axis] - 1)]
        };
        for (row, runs) in self.rows_with_voids() {
            coarse.read(0, pair(row, 1)[0], &mut near)?;
            coarse.read(0, pair(row, 1)[1], &mut far)?;
            raster.read(0, row, &mut line)?;
            for column in runs.iter().cloned().flatten() {
                let [own, other] =
                    pair(column, 0).map(|at| near[at as usize] + (far[at as usize] - near[at as usize]) / 4.0);
                line[column as usize] = own + (other - own) / 4.0;
            }
            raster.write(0, row, &line)?;
        }
        Ok(())
    }

    fn relax(&self, raster: &mut Raster) -> Result<(), Error> {
        let [columns, rows] = raster.size();
        let [mut north, mut line, mut south] = [(); 3].map(|()| vec![0.0; columns as usize]);
        for (row, runs) in self.rows_with_voids() {
            raster.read(0, row.max(1) - 1, &mut north)?;
            raster.read(0, row, &mut line)?;
            raster.read(0, (row + 1).min(rows - 1), &mut south)?;
            for at in runs.iter().cloned().flatten().map(|column| column as usize) {
                let sides = line[at.max(1) - 1] + line[(at + 1).min(columns as usize - 1)];
                line[at] = ((north[at] + south[at] + sides) / 4.0).clamp(self.span[0], self.span[1]);
            }
            raster.write(0, row, &line)?;
        }
        Ok(())
    }
}

/// Each value is the mean of those of four that are not voids.
fn halved(raster: &Raster) -> Result<Raster, Error> {
    let [columns, rows] = raster.size();
    let mut coarse = Raster::new([columns.div_ceil(2), rows.div_ceil(2)])?;
    let [mut north, mut south] = [(); 2].map(|()| vec![0.0f32; columns as usize]);
    for row in 0..rows.div_ceil(2) {
        raster.read(0, 2 * row, &mut north)?;
        raster.read(0, (2 * row + 1).min(rows - 1), &mut south)?;
        let mean = |(north, south): (&[f32], &[f32])| {
            let known = north.iter().chain(south).filter(|value| !value.is_nan());
            let (total, count) = known.fold((0.0, 0.0), |(total, count), value| (total + value, count + 1.0));
            total / count
        };
        coarse.write(0, row, &north.chunks(2).zip(south.chunks(2)).map(mean).collect::<Vec<f32>>())?;
    }
    Ok(coarse)
}
