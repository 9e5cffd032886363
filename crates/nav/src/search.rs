//! A* over open squares, and straightening what it finds.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use upland_heightfield::{Area, Error};

use crate::grid::{BLOCK, Block, Grid, Square};

/// Leaning this much on the distance left makes the search far smaller. A route is then at worst
/// this many times the shortest, and usually within a few per cent.
const GREED: f32 = 1.6;

/// Squares after which a search gives up: about 30 km² of 2 m cells.
const MOST_SQUARES: usize = 8_000_000;

/// Where there are roads, a metre off them costs this many on them. It is over `GREED`, so the search spreads out and
/// finds them.
const CROSS_COUNTRY: f32 = 1.9;

/// Squares after which a search stops preferring roads, and starts again.
const MOST_SQUARES_FOR_ROADS: usize = 1_500_000;

/// Squares along the longest straight leg, and the share of a square kept clear to each side of one.
const LONGEST_LEG: usize = 96;
const CLEARANCE: f64 = 0.2;

/// Along the axes, and then diagonals between them.
const STEPS: [Square; 8] = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];
const UNREACHED: u8 = u8::MAX;

struct Page {
    block: Block,
    /// The step by which each square was reached.
    steps: [u8; (BLOCK * BLOCK) as usize],
}

enum Flood {
    Arrived,
    /// Every square that can be reached has been.
    Enclosed,
    GaveUp,
}

/// The blocks that one search has touched.
pub(crate) struct Search<'a> {
    pub(crate) grid: &'a mut Grid,
    pages: Vec<Page>,
    numbers: FxHashMap<Square, usize>,
    last: Option<(Square, usize)>,
    /// What a metre off the roads costs.
    cross_country: f32,
}

impl<'a> Search<'a> {
    pub(crate) fn new(grid: &'a mut Grid) -> Self {
        Self { grid, pages: Vec::new(), numbers: FxHashMap::default(), last: None, cross_country: 1.0 }
    }

    /// What a metre of a square costs if it is open, and the step by which it was reached.
    #[inline]
    fn look(&mut self, square: Square) -> Result<(Option<f32>, &mut u8), Error> {
        let (block, [column, row]) =
            (square.map(|at| at.div_euclid(BLOCK)), square.map(|at| at.rem_euclid(BLOCK) as usize));
        let number = match self.last {
            Some((last, number)) if last == block => number,
            _ => self.turn_to(block)?,
        };
        let page = &mut self.pages[number];
        let cost = if page.block.paved[row] >> column & 1 == 1 { 1.0 } else { self.cross_country };
        Ok((
            (page.block.closed[row] >> column & 1 == 0).then_some(cost),
            &mut page.steps[row * BLOCK as usize + column],
        ))
    }

    fn turn_to(&mut self, block: Square) -> Result<usize, Error> {
        let number = self.numbers.get(&block).copied().unwrap_or(self.pages.len());
        if number == self.pages.len() {
            self.pages.push(Page { block: self.grid.block(block)?, steps: [UNREACHED; _] });
            self.numbers.insert(block, number);
        }
        self.last = Some((block, number));
        Ok(number)
    }

    pub(crate) fn is_open(&mut self, square: Square) -> Result<bool, Error> {
        Ok(self.look(square)?.0.is_some())
    }

    /// The squares from `start` to `goal`, both open.
    pub(crate) fn path(&mut self, start: Square, goal: Square) -> Result<Option<Vec<Square>>, Error> {
        let [from, to] = [start, goal].map(|square| self.grid.middle(square));
        let distance = (to[0] - from[0]).abs().max((to[1] - from[1]).abs());
        if self.grid.has_roads_in(Area::around(from[0].midpoint(to[0]), from[1].midpoint(to[1]), distance)) {
            self.cross_country = CROSS_COUNTRY;
            match self.flood(start, goal, MOST_SQUARES_FOR_ROADS)? {
                Flood::Arrived => return self.trace(start, goal).map(Some),
                Flood::Enclosed => return Ok(None),
                Flood::GaveUp => self.pages.iter_mut().for_each(|page| page.steps.fill(UNREACHED)),
            }
            self.cross_country = 1.0;
        }
        let has_arrived = matches!(self.flood(start, goal, MOST_SQUARES)?, Flood::Arrived);
        has_arrived.then(|| self.trace(start, goal)).transpose()
    }

    fn flood(&mut self, start: Square, goal: Square, most_squares: usize) -> Result<Flood, Error> {
        let [width, depth] = self.grid.size().map(|size| size as f32);
        let metres = |[x, z]: Square| ((x as f32 * width).powi(2) + (z as f32 * depth).powi(2)).sqrt();
        let costs = STEPS.map(metres);
        // Searching from the goal leaves each square pointing the way there. Bits of floats over 0 sort as they do.
        let mut frontier = BinaryHeap::from([Reverse((0, 0, goal))]);
        *self.look(goal)?.1 = 0;
        for _ in 0..most_squares {
            let Some(Reverse((_, so_far, square))) = frontier.pop() else { return Ok(Flood::Enclosed) };
            if square == start {
                return Ok(Flood::Arrived);
            }
            let mut is_open = [false; 8];
            for (number, step) in STEPS.into_iter().enumerate() {
                // A diagonal step must not cut a closed corner.
                if number >= 4 && !(is_open[number - 4] && is_open[(number - 3) % 4]) {
                    continue;
                }
                let next = [square[0] + step[0], square[1] + step[1]];
                let (going, reached_by) = self.look(next)?;
                is_open[number] = going.is_some();
                if let Some(going) = going.filter(|_| *reached_by == UNREACHED) {
                    *reached_by = number as u8;
                    let cost = f32::from_bits(so_far) + costs[number] * going;
                    frontier.push(Reverse((
                        (cost + GREED * metres([start[0] - next[0], start[1] - next[1]])).to_bits(),
                        cost.to_bits(),
                        next,
                    )));
                }
            }
        }
        Ok(Flood::GaveUp)
    }

    fn trace(&mut self, mut square: Square, goal: Square) -> Result<Vec<Square>, Error> {
        let mut path = vec![square];
        while square != goal {
            let step = STEPS[usize::from(*self.look(square)?.1)];
            square = [square[0] - step[0], square[1] - step[1]];
            path.push(square);
        }
        Ok(path)
    }

    /// The squares of `path` at which it has to turn.
    pub(crate) fn straighten(&mut self, path: &[Square]) -> Result<Vec<Square>, Error> {
        let (mut turns, mut at) = (vec![path[0]], 0);
        while at + 1 < path.len() {
            let mut reach = LONGEST_LEG.min(path.len() - 1 - at);
            while reach > 1
                && !(self.is_clear(path[at], path[at + reach])? && self.is_shortcut(&path[at..=at + reach])?)
            {
                reach = reach * 3 / 4;
            }
            at += reach;
            turns.push(path[at]);
        }
        Ok(turns)
    }

    /// Whether going straight from the first of these squares to the last costs no more than following them.
    fn is_shortcut(&mut self, path: &[Square]) -> Result<bool, Error> {
        if self.cross_country == 1.0 {
            return Ok(true);
        }
        let [from, to] = [path[0], path[path.len() - 1]];
        let length = |a: Square, b: Square| ((b[0] - a[0]).pow(2) as f32 + (b[1] - a[1]).pow(2) as f32).sqrt();
        let count = (path.len() - 1) as f32;
        let mut saving = 0.0;
        for (number, pair) in (1u16..).zip(path.windows(2)) {
            let share = f32::from(number) / count;
            let beside = [0, 1].map(|axis| from[axis] + ((to[axis] - from[axis]) as f32 * share).round() as i32);
            saving += self.look(pair[1])?.0.unwrap_or(1.0) * length(pair[0], pair[1]);
            saving -= self.look(beside)?.0.unwrap_or(CROSS_COUNTRY) * length(from, to) / count;
        }
        Ok(saving > -0.01)
    }

    /// Column by column along the line's longer axis.
    fn is_clear(&mut self, from: Square, to: Square) -> Result<bool, Error> {
        let long = usize::from((to[1] - from[1]).abs() > (to[0] - from[0]).abs());
        let (length, sign) = ((to[long] - from[long]).abs(), (to[long] - from[long]).signum());
        let slope = f64::from(to[1 - long] - from[1 - long]) / f64::from(length);
        let spread = slope.abs() * (0.5 + CLEARANCE) + CLEARANCE;
        for step in 0..=length {
            let middle = f64::from(from[1 - long]) + 0.5 + slope * f64::from(step);
            for across in (middle - spread) as i32..=(middle + spread) as i32 {
                let along = from[long] + sign * step;
                if !self.is_open(if long == 0 { [along, across] } else { [across, along] })? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}
