//! One long session of random strokes, features, settings, undos and saves.

use std::path::Path;
use std::time::{Duration, Instant};

use tempfile::TempDir;
use upland_app::prelude::*;
use upland_app::world::features::{Building, Feature, Lake, Lamp, Marker, Operation, Pad, River, Road, Row, Zone};
use upland_app::world::settings::Season;
use upland_app::world::{Noise, Template, create_folder_from};
use upland_editor::{Brush, Document, Drafts, Effect, Stamp, Stroke};

use crate::{check_growth, resident_memory};

/// Past this many features it only removes them, so that the level stops growing.
const MOST_FEATURES: usize = 120;

/// Bytes. It is small, so that old steps are forgotten early in the run.
const HISTORY_BUDGET: usize = 16 << 20;

/// MiB in the second half of the run.
const MOST_GROWTH: u64 = 32;

pub(crate) fn run(minutes: u64, seed: u32) -> Outcome {
    let folder = new_level(seed)?;
    let mut session = Session::open(folder.path(), seed, |_| ())?;
    let started = Instant::now();
    let mut memory = Vec::new();
    for tenth in 1..=10 {
        while started.elapsed() < Duration::from_secs(minutes * 6 * tenth) {
            session.step()?;
        }
        memory.extend(resident_memory());
    }
    let Session { steps, refusals, saves, .. } = session;
    println!("{steps} steps, {refusals} of them refused, and {saves} saves; MiB after each tenth: {memory:?}");
    check_growth(&memory, MOST_GROWTH)
}

/// A valley with roads, a river, a lake and a hamlet.
pub(crate) fn new_level(seed: u32) -> Outcome<TempDir> {
    let folder = tempfile::Builder::new().prefix("vallée d'été ").tempdir()?;
    create_folder_from(folder.path(), Template::Valley, seed, 513)?;
    Ok(folder)
}

pub(crate) fn open(folder: &Path) -> Outcome<Document> {
    Ok(Document::open(folder, &Overrides::default(), &Drafts::in_folder(folder.join("drafts")))?)
}

/// A checksum of all that is stored of a world: its settings, features and strokes.
pub(crate) fn fingerprint(world: &World) -> Outcome<u32> {
    let mut settings = world.current_settings();
    settings.terrain.strokes = None;
    let index = world.strokes().files()?.pop().map(|index| index.name);
    Ok(crc32fast::hash(format!("{settings:?} {index:?}").as_bytes()))
}

fn heights(world: &World) -> Outcome<Vec<f32>> {
    Ok(world.terrain().region(world.terrain().layout().area())?.heights().to_vec())
}

/// What a session has just done or is about to do, with the world's [`fingerprint`].
#[derive(Clone, Copy, Debug)]
pub(crate) enum Progress {
    Changed(u32),
    Saving(u32),
    Saved(u32),
}

pub(crate) struct Session {
    document: Document,
    report: fn(Progress),
    noise: Noise,
    draws: i64,
    steps: u64,
    refusals: u64,
    saves: u64,
}

impl Session {
    pub(crate) fn open(folder: &Path, seed: u32, report: fn(Progress)) -> Outcome<Self> {
        let mut document = open(folder)?;
        document.set_history_budget(HISTORY_BUDGET);
        Ok(Self { document, report, noise: Noise::new(seed), draws: 0, steps: 0, refusals: 0, saves: 0 })
    }

    pub(crate) fn step(&mut self) -> Outcome {
        self.steps += 1;
        let outcome = match self.below(20) {
            0..6 => self.paint(),
            6..10 if self.document.world().features().len() < MOST_FEATURES => self.add_feature(),
            6..11 => self.change_feature(|_| false),
            11..13 => {
                let offset = [self.between(-20.0, 20.0), self.between(-20.0, 20.0)];
                self.change_feature(|feature| {
                    let point = feature.points_mut().first_mut();
                    point.map(|point| *point = [point[0] + offset[0], point[1] + offset[1]]).is_some()
                })
            }
            13 => self.change_season(),
            14..16 => self.cross_steps(Document::undo),
            16 => self.cross_steps(Document::redo),
            17 => self.undo_and_redo(),
            _ => self.save(),
        };
        outcome.map_err(|error| format!("step {}: {error}", self.steps).into())
    }

    fn between(&mut self, least: f64, most: f64) -> f64 {
        self.draws += 1;
        least + (most - least) * f64::from(self.noise.draws([self.draws, 0])[0])
    }

    fn below(&mut self, count: usize) -> usize {
        self.between(0.0, count as f64) as usize
    }

    /// A random walk from anywhere on the map, which may leave it.
    fn path(&mut self, points: usize, stride: f64) -> Vec<[f64; 2]> {
        let [width, depth] = self.document.world().terrain().layout().extent();
        let mut point = [self.between(0.0, width), self.between(0.0, depth)];
        let mut next = || {
            point = point.map(|at| at + self.between(-stride, stride));
            point
        };
        (0..points).map(|_| next()).collect()
    }

    fn changed(&self) -> Outcome {
        (self.report)(Progress::Changed(fingerprint(self.document.world())?));
        Ok(())
    }

    /// Commits the open step. Whether it or its commit was refused, the world must then be as it was `before`.
    fn commit(&mut self, before: u32, outcome: Result<(), upland_editor::Error>) -> Outcome {
        self.changed()?;
        let Err(refusal) = outcome.and_then(|()| self.document.commit("A step")) else { return Ok(()) };
        self.refusals += 1;
        if fingerprint(self.document.world())? != before {
            return Err(format!("the world changed, although the step was refused: {refusal}").into());
        }
        self.changed()
    }

    fn paint(&mut self) -> Outcome {
        let settings = self.document.settings();
        let layer = settings.terrain.layers[self.draws as usize % settings.terrain.layers.len()].name();
        let foliage: Vec<String> = settings.foliage.iter().take(2).map(|foliage| foliage.name()).collect();
        let effects = [
            Effect::Raise,
            Effect::Lower,
            Effect::Smooth,
            Effect::Flatten { height: None },
            Effect::Ramp,
            Effect::Noise { scale: 30.0 },
            Effect::Terrace { step: 4.0 },
            Effect::Erode,
            Effect::Stamp { stamp: Stamp::built_in().swap_remove(self.below(4)), height: 15.0, yaw: 40.0 },
            Effect::Restore,
            Effect::CutHole,
            Effect::FillHole,
            Effect::Paint(layer),
            Effect::ErasePaint,
            Effect::Plant(foliage.clone()),
            Effect::Clear(foliage.clone()),
            Effect::EraseFoliage(foliage),
        ];
        let effect = effects[self.below(effects.len())].clone();
        let mut brush = Brush::default();
        brush.size = self.between(5.0, if matches!(effect, Effect::CutHole) { 30.0 } else { 200.0 });
        brush.strength = self.between(0.0, 0.6);
        brush.falloff = self.between(0.0, 1.0);
        let before = fingerprint(self.document.world())?;
        let mut stroke = Stroke::new(&self.document, effect, brush);
        self.path(3, 80.0).into_iter().try_for_each(|point| stroke.move_to(point))?;
        stroke.show(&mut self.document)?;
        self.commit(before, Ok(()))
    }

    fn add_feature(&mut self) -> Outcome {
        let line = self.path(4, 150.0);
        let outline = self.path(3, 40.0);
        let feature: Feature = match self.below(10) {
            0 | 1 => Road::through(line).into(),
            2 => River::through(line).into(),
            3 => Row::through(line).into(),
            4 => Lake::within(outline).into(),
            5 => Pad::within(outline).into(),
            6 => Zone::within(outline).into(),
            7 => Building::within(outline).into(),
            8 => Lamp::at(line[0]).into(),
            _ => Marker::at(line[0], "a \"name\"\n# with [all] sorts\\").into(),
        };
        self.apply(Operation::add(feature))
    }

    /// Picks a feature, and removes it unless `change` returns true.
    fn change_feature(&mut self, change: impl FnOnce(&mut Feature) -> bool) -> Outcome {
        let features = self.document.world().features();
        let Some((id, feature)) = features.iter().nth(self.below(features.len())) else { return Ok(()) };
        let mut feature = feature.clone();
        self.apply(if change(&mut feature) { Operation::Replace(id, feature) } else { Operation::Remove(id) })
    }

    fn apply(&mut self, operation: Operation) -> Outcome {
        let before = fingerprint(self.document.world())?;
        let outcome = self.document.apply(operation).map(drop);
        self.commit(before, outcome)
    }

    fn change_season(&mut self) -> Outcome {
        let before = fingerprint(self.document.world())?;
        let mut settings = self.document.settings().clone();
        settings.season = [Season::Summer, Season::Autumn, Season::Winter][self.below(3)];
        self.document.set_settings(settings)?;
        self.commit(before, Ok(()))
    }

    fn cross_steps(&mut self, cross: fn(&mut Document) -> Result<bool, upland_editor::Error>) -> Outcome {
        for _ in 0..=self.below(3) {
            cross(&mut self.document)?;
            self.changed()?;
        }
        Ok(())
    }

    fn undo_and_redo(&mut self) -> Outcome {
        let state = |world: &World| -> Outcome<_> { Ok((fingerprint(world)?, heights(world)?)) };
        let before = state(self.document.world())?;
        if self.document.undo()? {
            self.changed()?;
            self.document.redo()?;
            self.changed()?;
        }
        if state(self.document.world())? == before { Ok(()) } else { Err("undo and redo changed the world".into()) }
    }

    fn save(&mut self) -> Outcome {
        let shown = self.document.world().clone();
        let stored = fingerprint(&shown)?;
        (self.report)(Progress::Saving(stored));
        self.document.save()?;
        (self.report)(Progress::Saved(stored));
        self.saves += 1;
        let saved = World::open(self.document.path(), &Overrides::default())?;
        if fingerprint(&saved)? != stored {
            return Err("the saved world has other settings, features or strokes".into());
        }
        let gaps = std::iter::zip(heights(&saved)?, heights(&shown)?).map(|(saved, shown)| (saved - shown).abs());
        match gaps.fold(0.0, f32::max) {
            0.0 => Ok(()),
            gap => Err(format!("the saved ground is up to {gap} m from what the editor showed").into()),
        }
    }
}
