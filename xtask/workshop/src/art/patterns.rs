//! The detail that shaders add to far ground. Each channel has a mean of about a half, so it fades away in the mipmaps.

use upland_mesh::Image;

use super::canvas::{Dice, Place, cells, ramp, tiling};

const SIDE: usize = 512;

/// A value for each pixel, row by row.
struct Grid(Vec<f32>);

impl Grid {
    fn from_fn(value: impl Fn(Place) -> f32) -> Self {
        Self(
            (0..SIDE * SIDE)
                .map(|at| value(Place::new((at % SIDE) as f32, (at / SIDE) as f32) / SIDE as f32))
                .collect(),
        )
    }

    /// It repeats.
    fn at(&self, place: Place, [right, down]: [isize; 2]) -> f32 {
        let [x, y] = [(place.x, right), (place.y, down)]
            .map(|(share, step)| ((share * SIDE as f32) as isize + step).rem_euclid(SIDE as isize));
        self.0[y as usize * SIDE + x as usize]
    }

    /// How fast it falls along a step.
    fn lean(&self, [right, down]: [isize; 2]) -> Self {
        Self::from_fn(|at| self.at(at, [-right, -down]) - self.at(at, [right, down]))
    }

    /// As bytes round 128, with this standard deviation as a share of the way to either end.
    fn bytes(&self, deviation: f32) -> Vec<u8> {
        let count = self.0.len() as f32;
        let mean = self.0.iter().sum::<f32>() / count;
        let own = (self.0.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / count).sqrt();
        // Alpha stays over 0, or its pixel's colour could be lost.
        self.0
            .iter()
            .map(|value| (128.0 + 127.0 * ((value - mean) / own * deviation).clamp(-0.98, 1.0)) as u8)
            .collect()
    }
}

fn image(channels: [Vec<u8>; 4]) -> Image {
    Image::from_fn(SIDE as u32, SIDE as u32, |x, y| {
        channels.each_ref().map(|bytes| bytes[y as usize * SIDE + x as usize])
    })
}

/// A cliff from the side, 1024 m wide and 512 m tall: buttresses between gullies, broken into blocks, and stepped by its beds.
pub(crate) fn crags() -> Image {
    let beds = |at: Place| Place::new(0.0, at.y + 0.014 * tiling(300, at, [4, 2], 4, 0.45));
    let relief = Grid::from_fn(|at| {
        let wandering = at + Place::new(0.016 * tiling(301, at, [8, 9], 3, 0.55), 0.0);
        let octave = |octave: u32| {
            tiling(302 + octave, wandering, [8 << octave, 2 << octave], 1, 0.5).abs() * 0.56f32.powi(octave as i32)
        };
        let buttresses: f32 = (0..5).map(octave).sum();
        let blocks = [(310, [24, 11], 0.1), (311, [56, 28], 0.045)].map(|(seed, counts, depth)| {
            let (inside, offset, [_, _, across, down]) = cells(seed, wandering, counts);
            depth * (offset.x * (across - 0.5) + offset.y * (down - 0.5) + 0.7 * inside.min(0.3))
        });
        let ledges = 0.1
            * ramp(-0.25, 0.25, tiling(312, beds(at), [1, 16], 3, 0.7))
            * ramp(-0.5, 0.4, tiling(313, at, [9, 12], 2, 0.5));
        buttresses + 1.5 * (blocks[0] + blocks[1]) + 1.1 * ledges
    });
    let hollowness = |at: Place, reach: isize| {
        [[reach, 0], [-reach, 0], [0, reach], [0, -reach]].map(|step| relief.at(at, step)).iter().sum::<f32>() / 4.0
            - relief.at(at, [0, 0])
    };
    let tone = Grid::from_fn(|at| {
        let strata = (2.2 * tiling(314, beds(at), [1, 7], 5, 0.82)).clamp(-1.0, 1.0);
        0.9 * strata - 11.0 * hollowness(at, 2) - 3.0 * hollowness(at, 7) + 0.12 * tiling(315, at, [70, 9], 3, 0.7)
    });
    let standing_out = Grid::from_fn(|at| {
        0.8 * relief.at(at, [0, 0])
            + 0.3 * tiling(316, at, [14, 14], 5, 0.8)
            + 0.14 * tiling(312, beds(at), [1, 26], 3, 0.7)
    });
    image([tone.bytes(0.38), relief.lean([1, 0]).bytes(0.42), relief.lean([0, -1]).bytes(0.3), standing_out.bytes(0.4)])
}

/// Half a kilometre of wood from above.
pub(crate) fn crowns() -> Image {
    let mut dice = Dice::new(320);
    let mut tops = Grid(vec![0.0; SIDE * SIDE]);
    let mut tints = Grid(vec![0.0; SIDE * SIDE]);
    for _ in 0..5200 {
        let middle = dice.place();
        // Stands differ in age, which keeps some relief when single trees are too small to see.
        let age = 1.0 + 0.45 * tiling(321, middle, [9; 2], 3, 0.8);
        let radius = dice.within(3.2, 5.6) * age.sqrt();
        let height = dice.within(9.0, 16.0) * age;
        let tint = dice.spread(1.0) + tiling(322, middle, [6; 2], 3, 0.8);
        for [x, y] in (-8..=8).flat_map(|y| (-8..=8).map(move |x| [x, y])) {
            let share = (x as f32).hypot(y as f32) / radius;
            let [column, row] = [(middle.x, x), (middle.y, y)]
                .map(|(at, step)| ((at * SIDE as f32) as isize + step).rem_euclid(SIDE as isize) as usize);
            let top = height * (1.0 - 0.55 * share * share);
            if share < 1.0 && top > tops.0[row * SIDE + column] {
                tops.0[row * SIDE + column] = top;
                tints.0[row * SIDE + column] = tint;
            }
        }
    }
    let tone = Grid::from_fn(|at| tops.at(at, [0, 0]).min(13.0) + 2.2 * tints.at(at, [0, 0]));
    image([tone.bytes(0.4), tops.lean([1, 0]).bytes(0.45), tops.lean([0, 1]).bytes(0.45), tops.bytes(0.45)])
}
