//! Finding routes.

use std::sync::Arc;

use upland_heightfield::{Error, Placements, Terrain};

use crate::grid::{Grid, Square};
use crate::search::Search;
use crate::{Route, RouteLayer};

/// Metres from an end of a route within which open ground is looked for.
const LEEWAY: f64 = 4.0;

/// The farthest that [`Navigator::open_ground_near`] looks, in metres.
const FARTHEST: f64 = 500.0;

/// Who a route is for. The default is Upland's walker, on dry ground or wet.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Traveller {
    /// Of its body, in metres.
    pub radius: f64,
    /// The steepest ground that it can cross, in radians.
    pub max_slope: f64,
    /// The height under which it will not go, such as a water level.
    pub lowest: Option<f64>,
}

impl Default for Traveller {
    fn default() -> Self {
        Self { radius: 0.3, max_slope: 45f64.to_radians(), lowest: None }
    }
}

/// Finds routes that keep off steep ground, water, holes and trunks. It reads only the ground that
/// a search reaches, and remembers that until it is edited.
pub struct Navigator(Grid);

impl Navigator {
    /// Over bare ground. The traveller's radius is kept within 0 to 20 m, and its slope within 0 to 89 degrees.
    pub fn new(terrain: Terrain, mut traveller: Traveller) -> Self {
        let within = |value: f64, most: f64| if value > 0.0 { value.min(most) } else { 0.0 };
        (traveller.radius, traveller.max_slope) =
            (within(traveller.radius, 20.0), within(traveller.max_slope, 89f64.to_radians()));
        Self(Grid::new(terrain, traveller))
    }

    /// Keeps routes clear of trees or boulders whose radius is this share of their height.
    pub fn avoid(&mut self, placements: Arc<dyn Placements>, radius: f32) {
        self.0.avoid(placements, radius);
    }

    /// Lets routes know of roads, which they prefer, and of bridges, water and walls.
    pub fn add_layer(&mut self, layer: Arc<dyn RouteLayer>) {
        self.0.add_layer(layer);
    }

    /// A short route between two `[x, z]` points. An end that is not on open ground moves up to 4 m
    /// to some. `None` if there is no way, or none within 8 million squares of 1 to 2 m.
    pub fn route(&mut self, from: [f64; 2], to: [f64; 2]) -> Result<Option<Route>, Error> {
        let mut search = Search::new(&mut self.0);
        let (Some(start), Some(goal)) =
            (nearest_open(&mut search, from, LEEWAY)?, nearest_open(&mut search, to, LEEWAY)?)
        else {
            return Ok(None);
        };
        let Some(path) = search.path(start, goal)? else { return Ok(None) };
        let mut points = vec![from];
        let mut unguided = 0;
        for at in 0..=path.len() {
            let guided = path.get(at).and_then(|&square| search.grid.guide(square));
            if guided.is_some() || at == path.len() {
                if unguided < at {
                    let turns = search.straighten(&path[unguided..at])?;
                    points.extend(turns.into_iter().map(|square| search.grid.middle(square)));
                }
                points.extend(guided);
                unguided = at + 1;
            }
        }
        points.push(if self.0.square_at(to) == goal { to } else { self.0.middle(goal) });
        Ok(Some(Route::new(points)))
    }

    /// The nearest open ground to an `[x, z]` point, within `reach` metres (at most 500).
    pub fn open_ground_near(&mut self, point: [f64; 2], reach: f64) -> Result<Option<[f64; 2]>, Error> {
        Ok(nearest_open(&mut Search::new(&mut self.0), point, reach)?.map(|square| self.0.middle(square)))
    }
}

fn nearest_open(search: &mut Search, point: [f64; 2], reach: f64) -> Result<Option<Square>, Error> {
    let ([column, row], size) = (search.grid.square_at(point), search.grid.size());
    let (mut nearest, mut reach) = (None, reach.clamp(0.0, FARTHEST));
    for ring in 0.. {
        if !(point.iter().all(|at| at.is_finite()) && f64::from(ring - 1) * size[0].min(size[1]) < reach) {
            break;
        }
        for square in (-ring..=ring)
            .flat_map(|at| [[at, -ring], [at, ring], [-ring, at], [ring, at]])
            .map(|[x, z]| [column + x, row + z])
        {
            let [x, z] = search.grid.middle(square);
            let distance = if ring == 0 { 0.0 } else { (x - point[0]).hypot(z - point[1]) };
            if distance <= reach && search.is_open(square)? {
                (nearest, reach) = (Some(square), distance - 1e-9);
            }
        }
    }
    Ok(nearest)
}

impl std::fmt::Debug for Navigator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Navigator").field("terrain", &self.0.terrain).finish_non_exhaustive()
    }
}
