//! Selecting features, and moving, reshaping, copying and deleting them.

use egui::{Pos2, Rect};
use nalgebra::{Point3, Vector3};
use upland_app::heightfield::Terrain;
use upland_app::world::features::{Feature, FeatureId, Kind, Operation, propose_road};

use super::drawing::{point_list, snapped};
use super::gizmo::{Gizmo, Part, Transform};
use super::{Gesture, Pointer, REACH, Tool, Workbench, is_outline, picking, place_of, rounded};
use crate::view::{Drape, Viewpoint};
use crate::{Document, Error};

/// Points of the screen that the cursor moves before a press becomes a drag.
const DRAG_THRESHOLD: f32 = 4.0;

/// Points of the screen between two of a feature's points, below which no handle to add one lies between them.
const ROOM_TO_ADD: f32 = 44.0;

/// Something of the selection that can be grabbed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Handle {
    Point(usize),
    /// A new point, which gets this number.
    Add(usize),
    Gizmo(Part),
}

#[derive(Debug)]
pub(crate) struct Dragging {
    pub(crate) handle: Handle,
    gizmo: Gizmo,
    /// As they were when the drag began, but with any new point.
    features: Vec<(FeatureId, Feature)>,
    ground: Terrain,
    from: Pos2,
    has_begun: bool,
    /// Where they are to be when they are next shown.
    wanted: Option<Operation>,
}

impl Dragging {
    pub(super) fn drag(&mut self, document: &Document, pointer: Pointer) {
        self.has_begun |= self.from.distance(pointer.at) > DRAG_THRESHOLD;
        if self.has_begun {
            self.wanted = self.moved(document, pointer).or(self.wanted.take());
        }
    }

    fn moved(&self, document: &Document, pointer: Pointer) -> Option<Operation> {
        let ground = |at: Pos2| pointer.view.ground(&self.ground, at);
        let part = match self.handle {
            Handle::Gizmo(part) => part,
            Handle::Point(number) | Handle::Add(number) => {
                let (id, mut feature) = self.features.first()?.clone();
                let under = ground(pointer.at)?;
                let last = feature.points().len() - 1;
                let is_end = number == 0 || number == last;
                let is_loop = last > 1 && feature.points()[0] == feature.points()[last];
                let snap = snapped(&document.world().features(), feature.kind(), Some(id), pointer.view, under);
                let point = snap.filter(|_| is_end).unwrap_or(place_of(under));
                let numbers = if is_end && is_loop { [0, last] } else { [number; 2] };
                numbers.into_iter().for_each(|number| feature.points_mut()[number] = point);
                return Some(Operation::Replace(id, feature));
            }
        };
        let snaps = pointer.modifiers.command;
        let mut transform = self.gizmo.transform(part, pointer.view, [self.from, pointer.at], snaps);
        // What is moved freely keeps under the cursor, up hill and down.
        let foot = Drape::new(&self.ground, self.gizmo.centre).at(self.gizmo.centre.xz().into());
        let under = pointer.view.project(foot).and_then(|at| ground(at + (pointer.at - self.from)));
        if let (Part::Move, false, Some(under)) = (part, snaps, under) {
            transform = Some(Transform { shift: (under - foot).xz().into(), ..Transform::about(foot.xz().into()) });
        }
        let transform = transform?;
        Some(Operation::Batch(
            self.features.iter().map(|(id, feature)| Operation::Replace(*id, transform.feature(feature))).collect(),
        ))
    }

    /// Where the features cannot go, as when an outline would cross, they stay where they last could.
    pub(super) fn show(&mut self, document: &mut Document) -> Result<bool, Error> {
        Ok(self.wanted.take().map(|operation| document.apply(operation)).transpose()?.is_some())
    }

    pub(super) fn finish(mut self, document: &mut Document) -> Result<(), Error> {
        let shown = self.show(document);
        let things = describe(self.features.iter().map(|(_, feature)| feature.kind()));
        let label = match self.handle {
            Handle::Point(_) => format!("Move a point of {things}"),
            Handle::Add(_) => format!("Add a point to {things}"),
            Handle::Gizmo(Part::Turn) => format!("Turn {things}"),
            Handle::Gizmo(Part::Scale) => format!("Scale {things}"),
            Handle::Gizmo(_) => format!("Move {things}"),
        };
        document.commit(label).and(shown.map(drop))
    }
}

/// `road`, or `3 things`.
fn describe(mut kinds: impl ExactSizeIterator<Item = Kind>) -> String {
    match (kinds.len(), kinds.next()) {
        (1, Some(kind)) => Tool::Draw(kind).name().to_lowercase(),
        (count, _) => format!("{count} things"),
    }
}

impl Workbench {
    pub(crate) fn select(&mut self, ids: impl IntoIterator<Item = FeatureId>) {
        self.selection = ids.into_iter().collect();
        self.point = None;
    }

    pub(crate) fn toggle(&mut self, id: FeatureId) {
        if !self.selection.remove(&id) {
            self.selection.insert(id);
        }
        self.point = None;
    }

    pub(crate) fn selected(&self) -> Vec<(FeatureId, Feature)> {
        let features = self.document.world().features();
        self.selection.iter().filter_map(|&id| Some((id, features.get(id)?.clone()))).collect()
    }

    /// In the middle of the selection.
    pub(crate) fn gizmo(&self, view: &Viewpoint) -> Option<Gizmo> {
        let features = self.document.world().features();
        let selected = || self.selection.iter().filter_map(|&id| features.get(id));
        let points = || selected().flat_map(Feature::points);
        let count = points().count();
        let middle = [0, 1].map(|axis| points().map(|point| point[axis]).sum::<f64>() / count as f64);
        let lift = selected().find_map(|feature| match feature {
            Feature::Prop(prop) => Some(prop.lift),
            Feature::Lamp(lamp) => Some(lamp.lift),
            Feature::SoundSource(sound) => Some(sound.lift),
            Feature::Emitter(emitter) => Some(emitter.lift),
            _ => None,
        });
        let drape = Drape::new(self.document.world().terrain(), view.pose.position);
        (count > 0).then(|| Gizmo::new(view, drape.at(middle) + Vector3::y() * lift.unwrap_or(0.0), lift.is_some()))
    }

    /// The points of the one selected curve or outline, and the places between them where one can be added.
    pub(crate) fn point_handles(&self, view: &Viewpoint) -> Vec<(Handle, [f64; 2], Pos2)> {
        let features = self.document.world().features();
        let only = self.selection.first().filter(|_| self.selection.len() == 1);
        let Some((id, feature)) = only.and_then(|&id| Some((id, features.get(id)?))) else { return Vec::new() };
        let points = feature.points();
        if points.len() < 2 {
            return Vec::new();
        }
        let drape = Drape::new(self.document.world().terrain(), view.pose.position);
        let project = |point: [f64; 2]| view.project(drape.at(point));
        // The points of something small would hide it, and be grabbed instead of it.
        let shown: Option<Vec<Pos2>> = points.iter().map(|&point| project(point)).collect();
        if shown.is_some_and(|shown| Rect::from_points(&shown).size().max_elem() < ROOM_TO_ADD) {
            return Vec::new();
        }
        let own = points
            .iter()
            .enumerate()
            .filter_map(|(number, &point)| Some((Handle::Point(number), point, project(point)?)));
        let trace = picking::trace(&features, id);
        let is_closed = is_outline(feature.kind());
        let between = (1..points.len() + usize::from(is_closed)).filter_map(|number| {
            let [from, to] = [points[number - 1], points[number % points.len()]];
            let [start, end] = [project(from)?, project(to)?];
            if start.distance(end) < ROOM_TO_ADD || !view.screen.intersects(Rect::from_two_pos(start, end)) {
                return None;
            }
            let middle = [0, 1].map(|axis| from[axis].midpoint(to[axis]));
            let distance = |at: &&[f64; 2]| (at[0] - middle[0]).hypot(at[1] - middle[1]);
            let on_curve = trace.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).filter(|_| !is_closed);
            let point = on_curve.copied().unwrap_or(middle).map(rounded);
            Some((Handle::Add(number), point, project(point)?))
        });
        own.chain(between).collect()
    }

    pub(crate) fn handle_at(&self, view: &Viewpoint, at: Pos2) -> Option<Handle> {
        let point = self.point_handles(view).into_iter().find(|(_, _, shown)| shown.distance(at) < REACH);
        point.map(|(handle, ..)| handle).or_else(|| self.gizmo(view)?.part_at(view, at).map(Handle::Gizmo))
    }

    pub(super) fn begin_selecting(&mut self, pointer: Pointer) -> Result<(), Error> {
        let handle = self.handle_at(pointer.view, pointer.at).filter(|_| !pointer.modifiers.shift);
        let handle = match handle.ok_or_else(|| picking::feature_at(self.document.world(), pointer.view, pointer.at)) {
            Ok(handle) => handle,
            Err(Some(id)) if pointer.modifiers.shift => {
                self.toggle(id);
                return Ok(());
            }
            Err(Some(id)) if self.selection.contains(&id) => Handle::Gizmo(Part::Move),
            // A large thing is dragged only once it is selected, so that a box can be drawn over it.
            Err(Some(id)) if self.is_small(id) => {
                self.select([id]);
                Handle::Gizmo(Part::Move)
            }
            Err(under) => {
                if !pointer.modifiers.shift {
                    self.select(under);
                }
                self.gesture = Some(Gesture::Boxing { from: pointer.at, to: pointer.at });
                return Ok(());
            }
        };
        let Some(gizmo) = self.gizmo(pointer.view) else { return Ok(()) };
        let mut features = self.selected();
        let mut wanted = None;
        if let (Handle::Add(number), Some((id, feature))) = (handle, features.first_mut()) {
            let added = self.point_handles(pointer.view).into_iter().find(|(other, ..)| *other == handle);
            point_list(feature).into_iter().zip(added).for_each(|(points, (_, point, _))| points.insert(number, point));
            wanted = Some(Operation::Replace(*id, feature.clone()));
        }
        self.point = if let Handle::Point(number) | Handle::Add(number) = handle { Some(number) } else { None };
        let dragging =
            Dragging { handle, gizmo, features, ground: self.frozen(), from: pointer.at, has_begun: false, wanted };
        self.gesture = Some(Gesture::Dragging(Box::new(dragging)));
        Ok(())
    }

    fn is_small(&self, id: FeatureId) -> bool {
        let kind = self.document.world().features().get(id).map(Feature::kind);
        matches!(
            kind,
            Some(Kind::Prop | Kind::Lamp | Kind::Marker | Kind::Building | Kind::SoundSource | Kind::Emitter)
        )
    }

    /// The features whose points all lie in a box on the screen.
    pub(super) fn select_within(&mut self, rect: Rect, pointer: Pointer) {
        if rect.size().max_elem() <= DRAG_THRESHOLD {
            return;
        }
        if !pointer.modifiers.shift {
            self.select([]);
        }
        let world = self.document.world();
        let drape = Drape::new(world.terrain(), pointer.view.pose.position);
        let is_inside = |point: &[f64; 2]| pointer.view.project(drape.at(*point)).is_some_and(|at| rect.contains(at));
        let features = world.features();
        let is_boxed = |feature: &Feature| !feature.points().is_empty() && feature.points().iter().all(is_inside);
        self.selection.extend(features.iter().filter(|(_, feature)| is_boxed(feature)).map(|(id, _)| id));
    }

    /// The point in hand, if its feature can spare it, or else the selection.
    pub(crate) fn delete(&mut self) -> Result<(), Error> {
        self.finish()?;
        let mut selected = self.selected();
        let things = describe(selected.iter().map(|(_, feature)| feature.kind()));
        if let (Some(number), [(id, feature)]) = (self.point.take(), &mut selected[..]) {
            let least = if is_outline(feature.kind()) { 3 } else { 2 };
            let Some(points) = point_list(feature).filter(|points| points.len() > least.max(number)) else {
                return Err(Error::Value(format!("a {things} needs {least} points: press Delete again to remove it")));
            };
            points.remove(number);
            let operation = Operation::Replace(*id, feature.clone());
            return self.document.perform(format!("Delete a point of {things}"), operation).map(drop);
        }
        let operation = Operation::Batch(selected.iter().map(|(id, _)| Operation::Remove(*id)).collect());
        self.document.perform(format!("Delete {things}"), operation)?;
        self.select([]);
        Ok(())
    }

    /// The copies are selected. Their middle is `at` a point, or else a little to the east.
    pub(crate) fn duplicate(&mut self, view: &Viewpoint, at: Option<Point3<f64>>) -> Result<(), Error> {
        self.finish()?;
        let Some(gizmo) = self.gizmo(view) else { return Ok(()) };
        let beside = 40.0 * view.metres_per_point(gizmo.centre);
        let shift = at.map(|at| (at - gizmo.centre).xz()).filter(|shift| shift.norm() > beside / 2.0);
        let transform = Transform { shift: shift.map_or([beside, 0.0], Into::into), ..Transform::about([0.0; 2]) };
        let selected = self.selected();
        let label = format!("Duplicate {}", describe(selected.iter().map(|(_, feature)| feature.kind())));
        let ids = self
            .document
            .perform(label, Operation::add_all(selected.iter().map(|(_, feature)| transform.feature(feature))))?;
        self.select(ids);
        Ok(())
    }

    /// Leads the selected road between its ends by a way that keeps its slope.
    pub(crate) fn reroute(&mut self) -> Result<(), Error> {
        self.finish()?;
        let [(id, Feature::Road(road))] = &self.selected()[..] else { return Ok(()) };
        let (Some(&from), Some(&to)) = (road.points.first(), road.points.last()) else { return Ok(()) };
        let mut others = self.document.world().features();
        others.apply(Operation::Remove(*id))?;
        let mut proposed = propose_road(&others, from, to, road)?;
        proposed.points.iter_mut().for_each(|point| *point = point.map(rounded));
        self.point = None;
        self.document.perform("Find a route", Operation::replace(*id, proposed)).map(drop)
    }
}
