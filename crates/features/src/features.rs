//! Every feature of a world, and all that follows from them.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec2;
use rayon::prelude::*;
use upland_heightfield::{Area, Terrain, WaterSurface};

use crate::check::{MAX_FEATURES, MAX_TOTAL_LENGTH};
use crate::geometry::bounds_of;
use crate::ground::{FITTING_SPACING, GroundReader};
use crate::pads::Terrace;
use crate::pieces::{ById, Piece, Pieces};
use crate::places::Places;
use crate::roads::Roads;
use crate::water::{Rivers, higher};
use crate::{
    Building, Change, Concern, Emitter, Error, Feature, FeatureId, Kind, Lamp, Marker, Operation, Outlined, Paving,
    Placed, Pool, Prop, Road, RowSpan, SoundSource, Station, Stretch, Support, Warning, Way, Zone,
};

/// Metres of cut or fill beyond which a road or a river gets a warning.
const DEEP: f64 = 15.0;

/// Metres from a piece's bounds within which a change of ground may alter it.
const REFITTING_MARGIN: f64 = 16.0;

/// What features are laid over.
pub(crate) struct Site {
    pub(crate) ground: Terrain,
    pub(crate) sea_level: Option<f64>,
    /// Metres between the samples to which roads and rivers are fitted.
    fitting_spacing: f64,
}

impl Site {
    /// At the level to which roads and rivers are fitted.
    pub(crate) fn reader(&self) -> GroundReader<'_> {
        GroundReader::with_spacing(&self.ground, self.fitting_spacing)
    }
}

/// A set of features, fitted to some ground. It is a [`Shaper`](upland_heightfield::Shaper) of that ground.
///
/// It is a value: a clone costs next to nothing, can go to another thread, and does not see later operations.
/// Lists that it returns are in the order of their ids.
#[derive(Clone)]
pub struct Features {
    pub(crate) site: Arc<Site>,
    entries: ById<Arc<Feature>>,
    next_id: u64,
    /// Metres of all curves.
    length: u64,
    greatest_building: [f64; 2],
    pub(crate) lakes: Pieces<Pool>,
    pub(crate) rivers: Rivers,
    pub(crate) pads: Pieces<Terrace>,
    pub(crate) roads: Roads,
    pub(crate) places: Places,
}

/// What one operation has done so far.
#[derive(Default)]
struct Steps {
    ids: Vec<FeatureId>,
    /// The step that takes back each, in the order in which they were made.
    undo: Vec<Operation>,
    /// The kind that each feature had at the start, if it existed.
    kinds_before: BTreeMap<FeatureId, Option<Kind>>,
}

impl Features {
    /// None yet. They are fitted to `ground` without its edits, and to a sea that covers all ground under
    /// `sea_level`. It must not be the ground that they themselves shape.
    pub fn new(ground: &Terrain, sea_level: Option<f64>) -> Self {
        Self::on_refined(ground, sea_level, 0.0)
    }

    /// The same for ground that was refined from a survey with cells of `surveyed` metres. Roads and rivers pass over
    /// what is much smaller than those, which refining made up, and so need far fewer tiles.
    pub fn on_refined(ground: &Terrain, sea_level: Option<f64>, surveyed: f64) -> Self {
        /// A little over an eighth, so that rounding does not choose the next level.
        const SHARE_OF_CELL: f64 = 0.126;
        /// A wide map is fitted more coarsely too: to this many samples across, but at most so many metres apart.
        const SAMPLES_ACROSS: f64 = 1500.0;
        const COARSEST: f64 = 12.0;
        let width = DVec2::from(ground.layout().extent()).max_element();
        let fitting_spacing =
            FITTING_SPACING.max(surveyed * SHARE_OF_CELL).max((width / SAMPLES_ACROSS).min(COARSEST).min(surveyed));
        Self {
            site: Arc::new(Site { ground: ground.unedited(), sea_level, fitting_spacing }),
            entries: ById::default(),
            next_id: 1,
            length: 0,
            greatest_building: [0.0; 2],
            lakes: Pieces::new(width),
            rivers: Rivers::new(width),
            pads: Pieces::new(width),
            roads: Roads::new(width),
            places: Places::new(width),
        }
    }

    /// Makes a change, and works out again whatever depends on it.
    ///
    /// # Errors
    ///
    /// If a feature is faulty, an id is unknown, a limit is passed, or a tile cannot be loaded. Nothing then changes.
    pub fn apply(&mut self, operation: Operation) -> Result<Change, Error> {
        let mut next = self.clone();
        let mut steps = Steps::default();
        next.record(operation, &mut steps)?;
        let change = next.settle(steps, Vec::new())?;
        *self = next;
        Ok(change)
    }

    /// Fits them again where their ground has changed, as when it is sculpted. There is nothing to undo.
    ///
    /// # Errors
    ///
    /// If a lake is no longer held, or a tile cannot be loaded. Nothing then changes.
    pub fn refit(&mut self, changed: &[Area]) -> Result<Change, Error> {
        // They read the ground between samples, and a little way beyond their banks.
        let layout = self.site.ground.layout();
        let areas: Vec<Area> = changed.iter().map(|area| area.grown(REFITTING_MARGIN + layout.spacing(0))).collect();
        let mut steps = Steps::default();
        for &area in &areas {
            let lakes = self.lakes.touching(area).into_iter().map(|lake| (lake.id(), Kind::Lake));
            let pads = self.pads.touching(area).into_iter().map(|pad| (pad.id, Kind::Pad));
            let rivers = self.rivers.stretches.touching(area).into_iter().map(|river| (river.id(), Kind::River));
            let roads = self.roads.stretches.touching(area).into_iter().map(|road| (road.id(), Kind::Road));
            steps.kinds_before.extend(lakes.chain(pads).chain(rivers).chain(roads).map(|(id, kind)| (id, Some(kind))));
        }
        let mut next = self.clone();
        let change = next.settle(steps, areas)?;
        *self = next;
        Ok(change)
    }

    /// Works out what follows from `steps`, and from ground that has changed within `areas`.
    fn settle(&mut self, steps: Steps, mut areas: Vec<Area>) -> Result<Change, Error> {
        let mut points = Vec::new();
        self.follow(&steps, &mut areas, &mut points)?;

        let ground_areas = areas.len();
        areas.append(&mut points);
        let undo = match <[Operation; 1]>::try_from(steps.undo) {
            Ok([only]) => only,
            Err(several) => Operation::Batch(several.into_iter().rev().collect()),
        };
        Ok(Change { ids: steps.ids, areas, ground_areas, undo })
    }

    /// Changes the entries, and nothing that follows from them.
    fn record(&mut self, operation: Operation, steps: &mut Steps) -> Result<(), Error> {
        let (id, must_exist, feature) = match operation {
            Operation::Batch(all) => return all.into_iter().try_for_each(|operation| self.record(operation, steps)),
            Operation::Add(feature) => (FeatureId(self.next_id), false, Some(feature)),
            Operation::Restore(id, feature) => (id, false, Some(feature)),
            Operation::Replace(id, feature) => (id, true, Some(feature)),
            Operation::Remove(id) => (id, true, None),
        };
        let old = self.get(id).cloned();
        if old.is_some() != must_exist {
            return Err(if must_exist { Error::NoSuchFeature(id) } else { Error::IdTaken(id) });
        }
        feature.iter().try_for_each(Feature::check).map_err(|fault| fault.of(id))?;
        self.length =
            self.length + feature.as_ref().map_or(0, Feature::length) - old.as_ref().map_or(0, Feature::length);
        if self.length > MAX_TOTAL_LENGTH {
            return Err(Error::TooLong);
        }
        self.next_id = self.next_id.max(id.0.checked_add(1).ok_or(Error::TooMany)?);
        if let Some(Feature::Building(building)) = &feature {
            let bounds = bounds_of(building.outline.iter().map(|&corner| corner.into()));
            let across = (DVec2::from(bounds.max) - DVec2::from(bounds.min)).max_element();
            self.greatest_building =
                DVec2::from(self.greatest_building).max(DVec2::new(across, building.wall_height())).into();
        }
        steps.ids.push(id);
        steps.kinds_before.entry(id).or_insert(old.as_ref().map(Feature::kind));
        steps.undo.push(match (old, &feature) {
            (Some(old), Some(_)) => Operation::Replace(id, old),
            (Some(old), None) => Operation::Restore(id, old),
            (None, _) => Operation::Remove(id),
        });
        match feature {
            Some(feature) => self.entries.insert_mut(id, Arc::new(feature)),
            None => _ = self.entries.remove_mut(&id),
        }
        if self.len() > MAX_FEATURES { Err(Error::TooMany) } else { Ok(()) }
    }

    /// Brings the pieces up to date, in the order in which ground is built.
    fn follow(&mut self, steps: &Steps, areas: &mut Vec<Area>, points: &mut Vec<Area>) -> Result<(), Error> {
        let entries = self.entries.clone();
        let site = Arc::clone(&self.site);
        let entry = |id: &FeatureId| entries.get(id).map(|feature| &**feature);
        // Each feature that is or was of a kind, with its settings if it still is.
        macro_rules! changed {
            ($kind:ident) => {
                Vec::from_iter(steps.kinds_before.iter().filter_map(|(id, before)| match entry(id) {
                    Some(Feature::$kind(settings)) => Some((*id, Some(settings))),
                    _ => (*before == Some(Kind::$kind)).then_some((*id, None)),
                }))
            };
        }

        let fill =
            |(id, lake): (FeatureId, Option<_>)| match lake.map(|lake| Pool::new(id, lake, &site.ground)).transpose() {
                Err(Error::Setting(fault)) => Err(fault.of(id)),
                other => other.map(|pool| (id, pool)),
            };
        // Collected in order, so that the same fault is reported whatever the threads do.
        for filled in changed!(Lake).into_par_iter().map(fill).collect::<Vec<_>>() {
            let (id, pool) = filled?;
            self.lakes.set(id, pool, areas);
        }
        self.rivers.update(&site, &self.lakes, &changed!(River), areas)?;
        for (id, pad) in changed!(Pad) {
            self.pads.set(id, pad.map(|pad| Terrace::new(id, pad, &site.ground)).transpose()?, areas);
        }
        let mut roads = self.roads.clone();
        roads.update(self, &changed!(Road), areas)?;
        self.roads = roads;

        let resting = self.places.resting_on(areas);
        areas.extend(resting);
        steps.kinds_before.keys().for_each(|id| self.places.set(*id, entry(id), areas, points));
        Ok(())
    }

    /// The height of the sea that they were fitted to, in metres.
    pub fn sea_level(&self) -> Option<f64> {
        self.site.sea_level
    }

    /// Metres across, and up to the eaves, that no building passes. Removing one does not make them less.
    pub fn greatest_building(&self) -> [f64; 2] {
        self.greatest_building
    }

    /// The id that the next feature to be added gets.
    pub fn next_id(&self) -> FeatureId {
        FeatureId(self.next_id)
    }

    /// Has ids go on from an earlier [`next_id`](Self::next_id), or from past the greatest in use if that is later.
    pub fn set_next_id(&mut self, id: FeatureId) {
        self.next_id = self.iter().last().map_or(1, |(last, _)| last.0 + 1).max(id.0);
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.entries.size()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The feature with an id.
    pub fn get(&self, id: FeatureId) -> Option<&Feature> {
        self.entries.get(&id).map(|feature| &**feature)
    }

    /// All of them.
    pub fn iter(&self) -> impl Iterator<Item = (FeatureId, &Feature)> {
        self.entries.iter().map(|(id, feature)| (*id, &**feature))
    }

    /// The first with a name. It reads them all, so keep the id.
    pub fn named(&self, name: &str) -> Option<(FeatureId, &Feature)> {
        self.iter().find(|(_, feature)| feature.name() == name)
    }

    pub(crate) fn road(&self, id: FeatureId) -> Option<&Road> {
        if let Feature::Road(road) = self.get(id)? { Some(road) } else { None }
    }

    /// The stations of a road or a river, from its start to its end. Other features have none.
    pub fn stations(&self, id: FeatureId) -> impl Iterator<Item = &Station> {
        let stretches = self.roads.stretches.of(id).iter().chain(self.rivers.stretches.of(id));
        stretches.enumerate().flat_map(|(at, stretch)| &stretch.stations()[usize::from(at > 0)..])
    }

    /// The roads that a road meets, or the rivers that a river does. One that crosses itself is among them.
    pub fn joined_to(&self, id: FeatureId) -> impl Iterator<Item = FeatureId> {
        self.roads.network.neighbours(id).chain(self.rivers.network.neighbours(id))
    }

    /// The stretches of road whose paving or banks may reach into `area`.
    pub fn roads_in(&self, area: Area) -> Vec<&Stretch> {
        in_order(&self.roads.stretches, area, Stretch::id)
    }

    /// The same for rivers.
    pub fn rivers_in(&self, area: Area) -> Vec<&Stretch> {
        in_order(&self.rivers.stretches, area, Stretch::id)
    }

    /// The lakes that may reach into `area`.
    pub fn lakes_in(&self, area: Area) -> Vec<&Pool> {
        in_order(&self.lakes, area, Pool::id)
    }

    /// The buildings that may reach into `area`.
    pub fn buildings_in(&self, area: Area) -> Vec<&Outlined<Building>> {
        in_order(&self.places.buildings, area, |building| building.id)
    }

    /// The zones that may reach into `area`. Unlike other lists it goes from the largest to the smallest, which
    /// is the order in which they apply.
    pub fn zones_in(&self, area: Area) -> Vec<&Outlined<Zone>> {
        let mut zones = in_order(&self.places.zones, area, |zone| zone.id);
        zones.sort_by_cached_key(|zone| std::cmp::Reverse(zone.polygon.area().to_bits()));
        zones
    }

    /// The runs of rows that may reach into `area`.
    pub fn rows_in(&self, area: Area) -> Vec<&RowSpan> {
        in_order(&self.places.rows, area, |span| span.id)
    }

    /// The runs of one row, from its start to its end. Other features have none.
    pub fn row_spans(&self, id: FeatureId) -> impl Iterator<Item = &RowSpan> {
        self.places.rows.of(id).iter().map(|span| &**span)
    }

    /// The props whose positions are in `area`, or on its border.
    pub fn props_in(&self, area: Area) -> Vec<&Placed<Prop>> {
        in_order(&self.places.props, area, |prop| prop.id)
    }

    /// The same for lamps.
    pub fn lamps_in(&self, area: Area) -> Vec<&Placed<Lamp>> {
        in_order(&self.places.lamps, area, |lamp| lamp.id)
    }

    /// The same for markers.
    pub fn markers_in(&self, area: Area) -> Vec<&Placed<Marker>> {
        in_order(&self.places.markers, area, |marker| marker.id)
    }

    /// The sounds that may be heard in `area`.
    pub fn sounds_reaching(&self, area: Area) -> Vec<&Placed<SoundSource>> {
        in_order(&self.places.sounds, area, |sound| sound.id)
    }

    /// The emitters that may be seen from `area`.
    pub fn emitters_reaching(&self, area: Area) -> Vec<&Placed<Emitter>> {
        in_order(&self.places.emitters, area, |emitter| emitter.id)
    }

    /// Whether `area` is sure to have nothing in it but perhaps what stands at a point. It lists nothing, so it is quick.
    pub fn is_wild(&self, area: Area) -> bool {
        !(self.has_structures_in(area)
            || self.pads.by_area.has_any_in(area)
            || self.places.zones.by_area.has_any_in(area))
    }

    /// Whether a road, a lake, a river, a building or a row may reach into `area`.
    pub fn has_structures_in(&self, area: Area) -> bool {
        self.has_roads_in(area)
            || self.has_water_in(area)
            || self.places.buildings.by_area.has_any_in(area)
            || self.places.rows.by_area.has_any_in(area)
    }

    /// Whether a road may reach into `area`.
    pub fn has_roads_in(&self, area: Area) -> bool {
        self.roads.stretches.by_area.has_any_in(area)
    }

    /// Whether a lake or a river may reach into `area`.
    pub fn has_water_in(&self, area: Area) -> bool {
        self.lakes.by_area.has_any_in(area) || self.rivers.stretches.by_area.has_any_in(area)
    }

    /// The highest lake, river or sea that covers a point if the ground there is lower than it.
    pub fn water_over(&self, point: [f64; 2]) -> Option<WaterSurface> {
        self.site.sea_level.map(WaterSurface::still).into_iter().chain(self.inland_water_over(point)).reduce(higher)
    }

    /// The same, without the sea.
    pub fn inland_water_over(&self, point: [f64; 2]) -> Option<WaterSurface> {
        let mut found = None;
        let mut offer = |water: Option<WaterSurface>| found = found.into_iter().chain(water).reduce(higher);
        let spot = Area::around(point[0], point[1], 0.0);
        self.lakes.by_area.visit(spot, |lake| offer(lake.covers(point).then(|| WaterSurface::still(lake.level()))));
        self.rivers.stretches.by_area.visit(spot, |river| offer(river.water_at(point.into())));
        found
    }

    /// The water at a point whose ground is at the height `ground`, or `None` if it is dry.
    pub fn water_at(&self, point: [f64; 2], ground: f64) -> Option<WaterSurface> {
        self.water_over(point).filter(|water| water.level > ground)
    }

    /// What a road at a point is paved with, on the ground or on a bridge.
    pub fn paving_at(&self, point: [f64; 2]) -> Option<Paving> {
        let mut found = None;
        self.roads.stretches.by_area.visit(Area::around(point[0], point[1], 0.0), |stretch| {
            if let Way::Road { surface, .. } = stretch.way()
                && !stretch.is_tunnel()
                && stretch.distance_outside(point) <= 0.0
            {
                found = found.max(Some(surface));
            }
        });
        found
    }

    /// Whatever about one feature is unlikely to be what was meant.
    ///
    /// # Errors
    ///
    /// If a tile cannot be loaded.
    pub fn warnings(&self, id: FeatureId) -> Result<Vec<Warning>, Error> {
        let Some(feature) = self.get(id).filter(|feature| !feature.points().is_empty()) else { return Ok(Vec::new()) };
        let layout = self.site.ground.layout();
        if !bounds_of(feature.points().iter().map(|&point| point.into())).touches(&layout.area()) {
            return Ok(vec![Warning { id, concern: Concern::OffMap { extent: layout.extent() } }]);
        }
        let (Feature::Road(Road { width, .. }) | Feature::River(crate::River { width, .. })) = *feature else {
            return Ok(Vec::new());
        };
        let mut ground = self.site.reader();
        let mut deepest = (0.0, [0.0; 2]);
        let mut highest = (0.0, [0.0; 2]);
        let on_map = self.stations(id).filter(|station| layout.contains(station.position[0], station.position[1]));
        for station in on_map.filter(|station| station.support != Support::Tunnel) {
            let depth = ground.height(station.position.into())? - station.height;
            deepest = if depth > deepest.0 { (depth, station.position) } else { deepest };
            highest = if -depth > highest.0 && station.support != Support::Span {
                (-depth, station.position)
            } else {
                highest
            };
        }
        let is_road = feature.kind() == Kind::Road;
        let cell = layout.spacing(0);
        let concerns = [
            (is_road && deepest.0 > DEEP).then_some(Concern::DeepCutting { at: deepest.1, depth: deepest.0 }),
            (is_road && highest.0 > DEEP).then_some(Concern::HighEmbankment { at: highest.1, height: highest.0 }),
            (!is_road && deepest.0 > DEEP).then_some(Concern::DeepGorge { at: deepest.1, depth: deepest.0 }),
            (cell > width.max(4.0)).then_some(Concern::CoarseCells { cell, width }),
        ];
        Ok(concerns.into_iter().flatten().map(|concern| Warning { id, concern }).collect())
    }
}

fn in_order<T: Piece>(pieces: &Pieces<T>, area: Area, id: impl Fn(&T) -> FeatureId) -> Vec<&T> {
    let mut found = pieces.touching(area);
    found.sort_by_cached_key(|piece| {
        (id(piece), [piece.bounds().min, piece.bounds().max].map(|at| at.map(f64::to_bits)))
    });
    found
}

impl std::fmt::Debug for Features {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Features").field("len", &self.len()).finish_non_exhaustive()
    }
}
