//! Curves and outlines, made a click at a time.

use nalgebra::Point3;
use upland_app::heightfield::{Area, Terrain};
use upland_app::world::features::{Feature, FeatureId, Features, Kind, Operation};

use super::{Pointer, REACH, Tool, Workbench, place_of, rounded};
use crate::Error;
use crate::view::{Drape, Viewpoint};

/// Points of the screen within which an end snaps to another road or river.
const SNAP: f64 = 14.0;

/// A feature that is being drawn. It is in the document's open step whenever its points make one.
#[derive(Debug)]
pub(crate) struct Drawing {
    pub(crate) kind: Kind,
    pub(crate) points: Vec<[f64; 2]>,
    pub(crate) id: Option<FeatureId>,
    /// As it was before the first click.
    ground: Terrain,
    last_click: egui::Pos2,
}

pub(crate) fn is_outline(kind: Kind) -> bool {
    matches!(kind, Kind::Lake | Kind::Pad | Kind::Zone | Kind::Building)
}

/// The list of points of a curve or an outline, which can grow and shrink.
pub(super) fn point_list(feature: &mut Feature) -> Option<&mut Vec<[f64; 2]>> {
    match feature {
        Feature::Road(road) => Some(&mut road.points),
        Feature::River(river) => Some(&mut river.points),
        Feature::Row(row) => Some(&mut row.points),
        Feature::Lake(lake) if lake.position.is_none() => Some(&mut lake.outline),
        Feature::Pad(pad) => Some(&mut pad.outline),
        Feature::Zone(zone) => Some(&mut zone.outline),
        Feature::Building(building) => Some(&mut building.outline),
        _ => None,
    }
}

/// Where a road's or a river's point at `ground` joins another: at an end of that if one is near, or else its middle.
pub(super) fn snapped(
    features: &Features,
    kind: Kind,
    own: Option<FeatureId>,
    view: &Viewpoint,
    ground: Point3<f64>,
) -> Option<[f64; 2]> {
    let reach = SNAP * view.metres_per_point(ground);
    let area = Area::around(ground.x, ground.z, reach);
    let mut near = match kind {
        Kind::Road => features.roads_in(area),
        Kind::River => features.rivers_in(area),
        _ => return None,
    };
    near.retain(|stretch| Some(stretch.id()) != own);
    let here = [ground.x, ground.z];
    let distance = |at: &[f64; 2]| (at[0] - here[0]).hypot(at[1] - here[1]);
    let nearest = |a: &[f64; 2], b: &[f64; 2]| distance(a).total_cmp(&distance(b));
    let ends = near.iter().filter_map(|stretch| {
        let points = features.get(stretch.id())?.points();
        let ends = [*points.first()?, *points.last()?].into_iter();
        ends.filter(|end| distance(end) <= reach + stretch.width() / 2.0).min_by(nearest)
    });
    let middles = near.iter().flat_map(|stretch| {
        let feet = stretch.stations().windows(2).map(move |pair| {
            let (share, _) = crate::brushes::along_segment(here, pair[0].position, pair[1].position);
            [0, 1]
                .map(|axis| rounded(pair[0].position[axis] + (pair[1].position[axis] - pair[0].position[axis]) * share))
        });
        feet.filter(|foot| distance(foot) <= reach.max(stretch.width() / 2.0))
    });
    ends.min_by(nearest).or_else(|| middles.min_by(nearest))
}

impl Workbench {
    /// Where a click would put the next point, and whether it has snapped to another feature.
    pub(crate) fn next_point(&self, kind: Kind, view: &Viewpoint, at: egui::Pos2) -> Option<([f64; 2], bool)> {
        let world = self.document.world();
        let ground = view.ground(self.drawing.as_ref().map_or(world.terrain(), |drawing| &drawing.ground), at)?;
        let own = self.drawing.as_ref().and_then(|drawing| drawing.id);
        let snap = snapped(&world.features(), kind, own, view, ground);
        Some((snap.unwrap_or(place_of(ground)), snap.is_some()))
    }

    pub(super) fn add_point(&mut self, kind: Kind, pointer: Pointer) -> Result<(), Error> {
        let next = self.next_point(kind, pointer.view, pointer.at);
        let ground = self.drawing.as_ref().map(|drawing| drawing.ground.clone()).unwrap_or_else(|| self.frozen());
        let drape = Drape::new(&ground, pointer.view.pose.position);
        if let Some(drawing) = &mut self.drawing {
            let first = pointer.view.project(drape.at(drawing.points[0]));
            if drawing.points.len() >= 3 && first.is_some_and(|first| first.distance(pointer.at) < REACH) {
                if !is_outline(kind) {
                    drawing.points.push(drawing.points[0]);
                }
                return self.finish_drawing();
            }
            // The second click of a double one ends it, however slow it is.
            if drawing.last_click.distance(pointer.at) < REACH / 2.0 {
                return self.finish_drawing();
            }
        }
        let Some((point, _)) = next else { return Ok(()) };
        let drawing = self.drawing.get_or_insert_with(|| Drawing {
            kind,
            points: Vec::new(),
            id: None,
            ground: ground.clone(),
            last_click: pointer.at,
        });
        drawing.points.push(point);
        drawing.last_click = pointer.at;
        // An outline may cross itself until it is closed.
        self.show_drawing().or_else(|error| if is_outline(kind) { Ok(()) } else { Err(error) })
    }

    pub(crate) fn remove_last_point(&mut self) -> Result<(), Error> {
        let Some(drawing) = &mut self.drawing else { return Ok(()) };
        drawing.points.pop();
        drawing.last_click = egui::Pos2::new(f32::MIN, f32::MIN);
        if drawing.points.is_empty() {
            return self.cancel().map(drop);
        }
        // As for a click, points that make no feature yet are no mistake.
        _ = self.show_drawing();
        Ok(())
    }

    /// Puts the drawing into the world as its points and its template now are.
    pub(crate) fn show_drawing(&mut self) -> Result<(), Error> {
        let Some(drawing) = &mut self.drawing else { return Ok(()) };
        let Some(mut feature) = self.options.templates.get(&drawing.kind).cloned() else { return Ok(()) };
        if drawing.points.len() < if is_outline(drawing.kind) { 3 } else { 2 } {
            drawing.id = None;
            return self.document.cancel();
        }
        point_list(&mut feature).into_iter().for_each(|points| points.clone_from(&drawing.points));
        let operation =
            drawing.id.map_or_else(|| Operation::Add(feature.clone()), |id| Operation::Replace(id, feature.clone()));
        drawing.id = self.document.apply(operation)?.first().copied();
        Ok(())
    }

    /// Too few points are dropped. If they make a faulty feature, as a crossed outline does, so is that.
    pub(crate) fn finish_drawing(&mut self) -> Result<(), Error> {
        let shown = self.show_drawing();
        let Some(drawing) = self.drawing.take() else { return Ok(()) };
        if let Err(error) = shown {
            return self.document.cancel().and(Err(error));
        }
        let mut id = drawing.id;
        if let (Some(Feature::Lake(lake)), &[position]) =
            (self.options.templates.get(&drawing.kind), &drawing.points[..])
        {
            let mut lake = lake.clone();
            lake.position = Some(position);
            lake.smooth = false;
            id = self.document.apply(Operation::add(lake))?.first().copied();
        }
        if let Some(id) = id {
            self.select([id]);
        }
        self.document.commit(format!("Draw {}", Tool::Draw(drawing.kind).name().to_lowercase()))
    }
}
