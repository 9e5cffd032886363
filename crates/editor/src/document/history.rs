//! The steps that can be undone and redone.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use upland_app::world::features::{Feature, FeatureId};
use upland_app::world::{Settings, Strokes};

use super::reopening::SetAside;

/// Bytes of history that are kept, and steps. The oldest go first, but never the last.
const MAX_BYTES: usize = 256 << 20;
const MAX_STEPS: usize = 10_000;

/// The part of a world that a step changes, as it was on one side of that step.
#[derive(Clone, Debug)]
pub(super) struct State {
    /// Without features.
    pub(super) settings: Arc<Settings>,
    pub(super) strokes: Strokes,
    /// Only those that the step touches.
    pub(super) features: BTreeMap<FeatureId, Option<Feature>>,
}

impl State {
    fn bytes_apart_from(&self, other: &Self) -> usize {
        let features = self.features.values().flatten().map(|feature| size_of_val(feature.points()));
        features.sum::<usize>()
            + self.features.len() * size_of::<Feature>()
            + self.strokes.bytes_apart_from(&other.strokes)
    }
}

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "nearly every step is a change")]
pub(super) enum Record {
    Change {
        before: State,
        after: State,
    },
    /// The world on the other side of the step.
    Reopening(SetAside),
}

#[derive(Debug)]
struct Step {
    label: String,
    record: Record,
    /// Names the state after it.
    serial: u64,
    bytes: usize,
}

/// What has been done to a [`Document`](crate::Document), oldest first. It keeps up to 256 MiB and 10,000 steps.
#[derive(Debug)]
pub struct History {
    steps: VecDeque<Step>,
    done: usize,
    /// Names the state before the oldest step.
    first_serial: u64,
    last_serial: u64,
    bytes: usize,
    budget: usize,
}

impl History {
    pub(super) fn new() -> Self {
        Self { steps: VecDeque::new(), done: 0, first_serial: 0, last_serial: 0, bytes: 0, budget: MAX_BYTES }
    }

    /// What each step did, those that have been undone included.
    pub fn labels(&self) -> impl ExactSizeIterator<Item = &str> {
        self.steps.iter().map(|step| step.label.as_str())
    }

    /// How many of the steps are in force.
    pub fn done(&self) -> usize {
        self.done
    }

    /// Bytes held for the sake of undo and redo.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub(super) fn set_budget(&mut self, bytes: usize) {
        self.budget = bytes;
    }

    /// The same whenever the same steps are in force.
    pub(super) fn serial(&self) -> u64 {
        self.done.checked_sub(1).map_or(self.first_serial, |last| self.steps[last].serial)
    }

    pub(super) fn record_mut(&mut self, step: usize) -> Option<&mut Record> {
        self.steps.get_mut(step).map(|step| &mut step.record)
    }

    pub(super) fn set_done(&mut self, done: usize) {
        self.done = done;
    }

    /// Has every state name the heightmap and the maps that have moved by their new names. A world that was set
    /// aside still names the old folder, so the steps that lead to one are forgotten.
    pub(super) fn rename_files(&mut self, from: &Settings, to: &Settings) {
        let is_reopening = |step: &Step| matches!(step.record, Record::Reopening(_));
        if let Some(ahead) = self.steps.range(self.done..).position(is_reopening) {
            self.forget_from(self.done + ahead);
        }
        while self.steps.iter().any(is_reopening) {
            self.forget_oldest();
        }
        let states = self.steps.iter_mut().filter_map(|step| match &mut step.record {
            Record::Change { before, after } => Some([before, after]),
            Record::Reopening(_) => None,
        });
        for state in states.flatten() {
            let settings = Arc::make_mut(&mut state.settings);
            settings.maps.clone_from(&to.maps);
            if settings.terrain.heightmap == from.terrain.heightmap {
                settings.terrain.heightmap.clone_from(&to.terrain.heightmap);
            }
        }
    }

    pub(super) fn push(&mut self, label: String, before: State, after: State) {
        let bytes = before.bytes_apart_from(&after).max(after.bytes_apart_from(&before));
        self.add(label, Record::Change { before, after }, bytes);
    }

    pub(super) fn push_reopening(&mut self, label: String, old: SetAside) {
        let bytes = old.bytes();
        self.add(label, Record::Reopening(old), bytes);
    }

    fn add(&mut self, label: String, record: Record, bytes: usize) {
        self.forget_from(self.done);
        self.last_serial += 1;
        self.bytes += bytes;
        self.steps.push_back(Step { label, record, serial: self.last_serial, bytes });
        self.done = self.steps.len();
        while (self.bytes > self.budget || self.steps.len() > MAX_STEPS) && self.steps.len() > 1 {
            self.forget_oldest();
        }
    }

    fn forget_from(&mut self, first: usize) {
        self.bytes -= self.steps.drain(first..).map(|step| step.bytes).sum::<usize>();
    }

    /// It must be in force.
    fn forget_oldest(&mut self) {
        if let Some(oldest) = self.steps.pop_front() {
            self.bytes -= oldest.bytes;
            self.first_serial = oldest.serial;
            self.done -= 1;
        }
    }
}
