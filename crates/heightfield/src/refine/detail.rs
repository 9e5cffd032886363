//! Octaves of Perlin's gradient noise, a row at a time. They are in source cells, and zero at their corners.
//!
//! A lattice's gradients are drawn once for all the rows between them, which leaves arithmetic that vectorises.

use super::{NOISE_PEAK, PERSISTENCE, hermite};

/// A column or a row, in the source.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) cell: u32,
    /// From 0 to 1.
    pub(super) across: f32,
}

impl Place {
    /// In a lattice that is twice as fine for each octave.
    fn in_octave(self, octave: u32) -> Self {
        let scaled = self.across * (1 << octave) as f32;
        Self { cell: (self.cell << octave) + scaled as u32, across: scaled - (scaled as u32) as f32 }
    }
}

pub(super) struct Detail {
    octaves: Vec<Octave>,
    totals: Vec<f32>,
}

struct Octave {
    seed: u32,
    cells: Vec<u32>,
    across: Vec<f32>,
    north: Line,
    south: Line,
}

/// A line of the lattice. For each column, the gradients at the points to its west and east.
#[derive(Default)]
struct Line {
    row: Option<u32>,
    west: Vec<Gradient>,
    east: Vec<Gradient>,
}

#[derive(Clone, Copy)]
struct Gradient {
    x: f32,
    z: f32,
}

impl Detail {
    pub(super) fn new(seed: u32, octaves: u32, columns: &[Place]) -> Self {
        let octave = |octave: u32| {
            let (cells, across) =
                columns.iter().map(|column| column.in_octave(octave)).map(|at| (at.cell, at.across)).unzip();
            let seed = seed.wrapping_mul(31).wrapping_add(octave);
            Octave { seed, cells, across, north: Line::default(), south: Line::default() }
        };
        Self { octaves: (0..octaves).map(octave).collect(), totals: vec![0.0; columns.len()] }
    }

    /// The sum at each column.
    pub(super) fn row(&mut self, row: Place) -> &[f32] {
        self.totals.fill(0.0);
        let mut amplitude = 1.0;
        for (number, octave) in (0..).zip(&mut self.octaves) {
            octave.add(row.in_octave(number), amplitude, &mut self.totals);
            amplitude *= PERSISTENCE;
        }
        &self.totals
    }
}

impl Octave {
    fn add(&mut self, Place { cell: row, across: t }: Place, amplitude: f32, totals: &mut [f32]) {
        if t == 0.0 && self.across.iter().all(|&s| s == 0.0) {
            return;
        }
        if self.south.row == Some(row) {
            std::mem::swap(&mut self.north, &mut self.south);
        }
        self.north.move_to(row, self.seed, &self.cells);
        self.south.move_to(row + 1, self.seed, &self.cells);
        let across = &self.across[..totals.len()];
        let [a, b, c, d] =
            [&self.north.west, &self.north.east, &self.south.west, &self.south.east].map(|line| &line[..across.len()]);
        for (at, (total, &s)) in totals.iter_mut().zip(across).enumerate() {
            let north = hermite(a[at].dot(s, t), b[at].dot(s - 1.0, t), 0.0, 0.0, s);
            let south = hermite(c[at].dot(s, t - 1.0), d[at].dot(s - 1.0, t - 1.0), 0.0, 0.0, s);
            *total += amplitude * hermite(north, south, 0.0, 0.0, t);
        }
    }
}

impl Line {
    fn move_to(&mut self, row: u32, seed: u32, cells: &[u32]) {
        if self.row.replace(row) == Some(row) {
            return;
        }
        self.west.clear();
        self.east.clear();
        for run in cells.chunk_by(|a, b| a == b) {
            self.west.extend(std::iter::repeat_n(Gradient::at(seed, run[0], row), run.len()));
            self.east.extend(std::iter::repeat_n(Gradient::at(seed, run[0] + 1, row), run.len()));
        }
    }
}

impl Gradient {
    #[inline]
    fn at(seed: u32, x: u32, z: u32) -> Self {
        let mut hash = x.wrapping_mul(0x8da6_b343) ^ z.wrapping_mul(0xd816_3841) ^ seed.wrapping_mul(0xcb1a_b31f);
        hash = (hash ^ hash >> 15).wrapping_mul(0x2c1b_3c6d);
        hash = (hash ^ hash >> 13).wrapping_mul(0x297a_2d39);
        let [x, z] = [hash >> 20, hash >> 8 & 0xfff].map(|bits| (bits as f32 / 2047.5 - 1.0) * NOISE_PEAK);
        Self { x, z }
    }

    #[inline]
    fn dot(self, s: f32, t: f32) -> f32 {
        self.x * s + self.z * t
    }
}
