//! A world, as routes see it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use nalgebra::{Point3, Vector2};
use upland_heightfield::{Area, Error, Placement, Placements};
use upland_nav::{Going, Navigator, RouteLayer, Squares, Traveller};
use upland_structures::{Deck, barriers, decks};
use upland_world::World;
use upland_world::features::{FeatureId, Features};
use upland_world::settings::Solid;

use crate::footprints::Footprints;

/// Metres of a lake or a river that a route may wade through.
const WADING_DEPTH: f32 = 0.05;

/// Finds routes for a world's walker, clear of its water, trunks, boulders, buildings, rows and solid props. They
/// prefer roads, cross bridges, and follow the world's operations.
pub fn navigator(world: &World) -> Navigator {
    let (settings, mut traveller) = (world.settings(), Traveller::default());
    (traveller.radius, traveller.max_slope) = (settings.walker.radius, settings.walker.max_slope.to_radians());
    traveller.lowest = world.water_level();
    let mut navigator = Navigator::new(world.terrain().clone(), traveller);
    for (plants, kind) in world.plants().iter().zip(&settings.foliage).filter(|(_, kind)| kind.solid != Solid::None) {
        navigator.avoid(Arc::clone(plants) as _, kind.radius);
    }
    navigator.add_layer(Arc::new(FeatureLayer(world.clone())));
    navigator.add_layer(Arc::new(PropLayer { world: world.clone(), index: Mutex::default() }));
    navigator
}

/// Roads, bridges, water, buildings and built-in rows.
struct FeatureLayer(World);

impl RouteLayer for FeatureLayer {
    fn mark(&self, squares: &mut Squares) -> Result<(), Error> {
        let features = self.0.features();
        // From the middle of a square to the far side of a traveller in its corner.
        let margin = Vector2::from(squares.size()).norm() / 2.0 + squares.radius();
        let area = squares.area().grown(margin);
        if !features.has_structures_in(area) {
            return Ok(());
        }
        self.close_water(&features, squares)?;
        let [xs, zs] = squares.middles();
        let cover = features.cover(&xs, &zs, 0.0);
        // A path may be narrower than a square.
        let slack = squares.size()[0].min(squares.size()[1]) as f32 / 2.0;
        squares.mark(area, |at, _| (cover[at].road_distance < slack).then_some(Going::Road));

        let all_decks = decks_in(&features, area, margin);
        // However narrow it is, the squares along it must join, and a whole closed one must lie to each side.
        let open = |deck: &Deck| (deck.half_width - margin).max(margin - squares.radius() + 0.01);
        let reaches: Vec<f64> = all_decks.iter().map(open).collect();
        let side = squares.size()[0].max(squares.size()[1]);
        for (deck, open) in all_decks.iter().zip(&reaches) {
            mark_near(squares, deck.ends, (deck.half_width + margin).max(open + side), Going::Closed, true);
        }
        for (deck, &open) in all_decks.iter().zip(&reaches) {
            mark_near(squares, deck.ends, open, Going::Bridge, false);
        }
        for building in features.buildings_in(area) {
            let is_near = |middle| building.polygon.signed_distance(middle, 2.0 * margin) < margin;
            squares.mark(building.polygon.bounds().grown(margin), |_, middle| is_near(middle).then_some(Going::Closed));
        }
        let layout = self.0.terrain().layout();
        for barrier in features.rows_in(area).into_iter().flat_map(|span| barriers(span, &features, layout)) {
            mark_near(squares, barrier.ends, barrier.half_width + margin, Going::Closed, false);
        }
        Ok(())
    }

    fn revision(&self, area: Area) -> u64 {
        self.0.terrain().revision_in(area.grown(4.0))
    }

    fn has_roads_in(&self, area: Area) -> bool {
        self.0.features().has_roads_in(area)
    }

    /// Along the middle of a narrow bridge.
    fn guide(&self, middle: [f64; 2], square_size: [f64; 2]) -> Option<[f64; 2]> {
        let reach = Vector2::from(square_size).norm() / 2.0 + 0.02;
        let middle = Vector2::from(middle);
        let mut all_decks = decks_in(&self.0.features(), Area::around(middle.x, middle.y, reach), reach);
        all_decks.retain(|deck| deck.half_width < 2.0 * reach);
        let nearest = all_decks.iter().map(|deck| nearest_on(deck.ends, middle).0);
        let nearest = nearest.min_by(|a, b| (a - middle).norm().total_cmp(&(b - middle).norm()))?;
        ((nearest - middle).norm() <= reach).then(|| nearest.into())
    }
}

impl FeatureLayer {
    fn close_water(&self, features: &Features, squares: &mut Squares) -> Result<(), Error> {
        let [xs, zs] = squares.middles();
        let mut is_wet = vec![false; xs.len() * zs.len()];
        for (at, level) in features.water_levels(&xs, &zs).into_iter().enumerate() {
            let Some(level) = level else { continue };
            let ground = self.0.terrain().height_at(xs[at % xs.len()], zs[at / xs.len()])?;
            is_wet[at] = ground.is_some_and(|ground| level - ground > WADING_DEPTH);
        }
        squares.mark(squares.area(), |at, _| is_wet[at].then_some(Going::Closed));
        Ok(())
    }
}

/// With the ends of each bridge drawn out by `lead` metres, so that a route comes to it straight.
fn decks_in(features: &Features, area: Area, lead: f64) -> Vec<Deck> {
    let all: Vec<Deck> = features.roads_in(area).into_iter().flat_map(decks).collect();
    let is_free = |end: [f64; 2]| all.iter().filter(|deck| deck.ends.contains(&end)).count() == 1;
    let drawn_out = |mut deck: Deck| {
        let [from, to] = deck.ends.map(Vector2::from);
        let lead = (to - from).try_normalize(1e-9).unwrap_or_default() * lead;
        let [starts, stops] = deck.ends.map(is_free);
        deck.ends = [if starts { from - lead } else { from }.into(), if stops { to + lead } else { to }.into()];
        deck
    };
    all.iter().copied().map(drawn_out).collect()
}

/// The point of a segment that is nearest to `point`, and whether that lies beside it rather than past an end.
fn nearest_on(ends: [[f64; 2]; 2], point: Vector2<f64>) -> (Vector2<f64>, bool) {
    let [from, to] = ends.map(Vector2::from);
    let share = (point - from).dot(&(to - from)) / (to - from).norm_squared().max(f64::MIN_POSITIVE);
    (from.lerp(&to, share.clamp(0.0, 1.0)), (0.0..=1.0).contains(&share))
}

/// Marks the squares whose middles are within `reach` of a segment; if `only_beside`, not those past its ends.
fn mark_near(squares: &mut Squares, ends: [[f64; 2]; 2], reach: f64, going: Going, only_beside: bool) {
    let [from, to] = ends.map(Vector2::from);
    squares.mark(Area { min: from.inf(&to).into(), max: from.sup(&to).into() }.grown(reach), |_, middle| {
        let (nearest, is_beside) = nearest_on(ends, middle.into());
        ((nearest - Vector2::from(middle)).norm() <= reach && (is_beside || !only_beside)).then_some(going)
    });
}

/// Solid props, and rows of models.
struct PropLayer {
    world: World,
    index: Mutex<PropIndex>,
}

#[derive(Default)]
struct PropIndex {
    /// The world's revision that it shows.
    revision: u64,
    /// Grows whenever `props` change.
    version: u64,
    /// Each prop counts as a thing as tall as it is wide.
    props: BTreeMap<FeatureId, Vec<Placement>>,
    /// A search looks as far round as the largest of a set reaches, so each set holds props of about one size.
    by_size: Vec<Footprints>,
}

impl PropIndex {
    fn follow(&mut self, world: &World) {
        let revision = world.revision();
        if revision == self.revision {
            return;
        }
        let changed = world.changed_since(std::mem::replace(&mut self.revision, revision));
        let mut has_changed = changed.iter().filter(|id| self.props.remove(id).is_some()).count() > 0;
        for footprint in world.model_footprints(&changed) {
            let [x, z] = footprint.position;
            self.props
                .entry(footprint.id)
                .or_default()
                .push(Placement::new(Point3::new(x, 0.0, z), footprint.reach as f32));
            has_changed = true;
        }
        if has_changed {
            let mut by_size: BTreeMap<u32, Vec<Placement>> = BTreeMap::new();
            for &prop in self.props.values().flatten() {
                by_size.entry((prop.height as u32).max(16).ilog2()).or_default().push(prop);
            }
            self.by_size = by_size.into_values().map(Footprints::new).collect();
            self.version += 1;
        }
    }
}

impl RouteLayer for PropLayer {
    fn mark(&self, squares: &mut Squares) -> Result<(), Error> {
        let index = self.index.lock().unwrap_or_else(PoisonError::into_inner);
        let mut found = Vec::new();
        for props in &index.by_size {
            props.within(squares.area().grown(f64::from(props.tallest()) + squares.radius()), 0, &mut found)?;
        }
        for prop in found {
            squares.close(Area::around(prop.position.x, prop.position.z, f64::from(prop.height) + squares.radius()));
        }
        Ok(())
    }

    fn revision(&self, _area: Area) -> u64 {
        let mut index = self.index.lock().unwrap_or_else(PoisonError::into_inner);
        index.follow(&self.world);
        index.version
    }

    fn has_roads_in(&self, _area: Area) -> bool {
        false
    }
}
