//! One dab of erosion.
//!
//! Water cuts by the stream power law, solved from the lowest sample up as in Braun and Willett, "A very efficient
//! O(n), implicit and parallel method to solve the stream power equation" (2013), so no sample sinks under the one
//! that it drains to. We sort by height instead of building their stack, and rain falls on the dab alone. It
//! spreads over all lower neighbours as in Holmgren (1994), or gullies would follow the grid.

use upland_app::world::Strokes;

use super::dab::Dab;

const NEIGHBOURS: [[isize; 2]; 8] = [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]];

/// How readily water cuts, for the square root of the samples that drain through one.
const ERODIBILITY: f32 = 0.07;

/// Rise per metre beyond which loose ground slumps: 38 degrees.
const TALUS: f32 = 0.78;

pub(super) fn erode(dab: &Dab, strokes: &mut Strokes, rate: f32) {
    let runs = NEIGHBOURS.map(|[east, south]| (east as f64 * dab.cell[0]).hypot(south as f64 * dab.cell[1]) as f32);
    let around =
        |at: usize| NEIGHBOURS.iter().zip(runs).filter_map(move |(&step, run)| Some((dab.neighbour(at, step)?, run)));
    let falls = |at: usize| {
        let falls = around(at).map(move |(other, run)| (other, (dab.heights[at] - dab.heights[other]) / run));
        falls.filter(|(_, fall)| *fall > 0.0)
    };
    let receiver = |at: usize| falls(at).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(other, _)| other);
    let mut upwards: Vec<usize> = (0..dab.heights.len()).collect();
    upwards.sort_by(|&a, &b| dab.heights[a].total_cmp(&dab.heights[b]));

    let mut catchments = vec![1.0f32; dab.heights.len()];
    for &at in upwards.iter().rev() {
        let share = catchments[at] / falls(at).map(|(_, fall)| fall.powi(4)).sum::<f32>().max(f32::EPSILON.powi(4));
        falls(at).for_each(|(other, fall)| catchments[other] += share * fall.powi(4));
    }
    let mut cut = dab.heights.clone();
    for (at, receiver) in upwards.iter().filter_map(|&at| Some((at, receiver(at)?))) {
        let power = ERODIBILITY * (catchments[at] - 1.0).sqrt() * dab.weights[at];
        cut[at] = (cut[at] + power * cut[receiver]) / (1.0 + power);
    }
    dab.pull(strokes, rate, |at| {
        let excess = |(other, run): (usize, f32)| {
            let rise = cut[other] - cut[at];
            rise - rise.clamp(-TALUS * run, TALUS * run)
        };
        cut[at] + around(at).map(excess).sum::<f32>() / 12.0
    });
}
