//! The steps that can be undone and redone.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use upland_app::world::features::{Feature, FeatureId};
use upland_app::world::{Settings, Strokes};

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

#[derive(Debug)]
pub(super) struct Step {
    label: String,
    pub(super) before: State,
    pub(super) after: State,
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
        self.last_done().map_or(self.first_serial, |step| step.serial)
    }

    pub(super) fn last_done(&self) -> Option<&Step> {
        self.steps.get(self.done.checked_sub(1)?)
    }

    pub(super) fn first_undone(&self) -> Option<&Step> {
        self.steps.get(self.done)
    }

    pub(super) fn set_done(&mut self, done: usize) {
        self.done = done;
    }

    /// Has every state name the heightmap and the maps that have moved by their new names.
    pub(super) fn rename_files(&mut self, from: &Settings, to: &Settings) {
        for state in self.steps.iter_mut().flat_map(|step| [&mut step.before, &mut step.after]) {
            let settings = Arc::make_mut(&mut state.settings);
            settings.maps.clone_from(&to.maps);
            if settings.terrain.heightmap == from.terrain.heightmap {
                settings.terrain.heightmap.clone_from(&to.terrain.heightmap);
            }
        }
    }

    pub(super) fn push(&mut self, label: String, before: State, after: State) {
        self.bytes -= self.steps.drain(self.done..).map(|step| step.bytes).sum::<usize>();
        let bytes = before.bytes_apart_from(&after).max(after.bytes_apart_from(&before));
        self.last_serial += 1;
        self.bytes += bytes;
        self.steps.push_back(Step { label, before, after, serial: self.last_serial, bytes });
        while (self.bytes > self.budget || self.steps.len() > MAX_STEPS)
            && self.steps.len() > 1
            && let Some(oldest) = self.steps.pop_front()
        {
            self.bytes -= oldest.bytes;
            self.first_serial = oldest.serial;
        }
        self.done = self.steps.len();
    }
}
