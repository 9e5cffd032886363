//! Saved games. The names of the fields here are part of their format, which `docs/formats.md` specifies.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use upland_physics::{FixtureId, Snapshot, WalkerId};
use upland_world::features::FeatureId;

use super::Simulation;
use crate::Error;
use crate::props::Props;
use crate::visits::StoredVisits;

/// Ticks beyond which a count is a mistake: over five hundred million years.
const MOST_TICKS: u64 = 1 << 60;

#[derive(Serialize, Deserialize)]
struct StoredSimulation {
    ticks: u64,
    player: WalkerId,
    physics: Snapshot,
    /// The fixtures of each solid prop and row. Their shapes come from the world.
    props: Vec<(FeatureId, Vec<FixtureId>)>,
    visits: StoredVisits,
}

fn encode(value: &impl Serialize) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    match ciborium::into_writer(value, &mut bytes) {
        Ok(()) => Ok(bytes),
        Err(ciborium::ser::Error::Value(problem)) => Err(problem),
        Err(ciborium::ser::Error::Io(error)) => Err(error.to_string()),
    }
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    ciborium::from_reader(bytes).map_err(|error| match error {
        ciborium::de::Error::Semantic(_, problem) => problem,
        ciborium::de::Error::RecursionLimitExceeded => "it is nested over 256 deep".into(),
        _ => "it is malformed".into(),
    })
}

impl Simulation {
    /// Saves the whole simulation, with the game's own `state`, in one file that is written whole or not at all.
    /// Play goes on exactly as if it had not been saved.
    ///
    /// ```
    /// # use upland_heightfield::{Heightfield, Layout};
    /// # use upland_world::{Settings, World};
    /// use serde::{Deserialize, Serialize};
    /// use upland_physics::WalkerId;
    /// use upland_sim::Simulation;
    ///
    /// #[derive(Serialize, Deserialize)]
    /// struct Quest {
    ///     coins: u32,
    ///     guide: WalkerId,
    /// }
    ///
    /// # let plain = Heightfield::from_fn(Layout::new(200, 200, [1.0, 1.0])?, |_, _| 0.0)?;
    /// # let mut sim = Simulation::new(World::new(plain.into(), Settings::default())?)?;
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("quick.save");
    /// let quest = Quest { coins: 12, guide: sim.add_walker([40.0, 60.0])? };
    /// sim.save(&path, &quest)?;
    ///
    /// let quest: Quest = sim.load(&path)?;
    /// assert_eq!(sim.physics().walker(quest.guide)?.position().x, 40.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If `state` cannot be serialised, or the file cannot be written. What was there is then untouched.
    pub fn save(&mut self, path: impl AsRef<Path>, state: &impl Serialize) -> Result<(), Error> {
        let path = path.as_ref();
        let game = encode(state).map_err(|problem| Error::GameState { path: path.into(), problem })?;
        self.physics.walker(self.player)?;
        self.follow_world()?;
        let stored = StoredSimulation {
            ticks: self.ticks,
            player: self.player,
            physics: self.physics.snapshot_without(|fixture| self.props.owner(fixture).is_some()),
            props: self.props.store(),
            visits: self.visits.store(),
        };
        let simulation = encode(&stored).map_err(|problem| Error::Save { path: path.into(), problem })?;
        Ok(self.world.write_save(path, &self.history, &simulation, &game)?)
    }

    /// Makes everything as it was when a game was [saved](Self::save) in this world, and returns the game's own state.
    /// Ids mean what they meant then, so those of things that were added since must be dropped.
    ///
    /// Walkers, kinematic bodies, the world and the time go on to the last digit as they would have. Other bodies start
    /// where they were and may then stray a little, but in the same way after every load of one file.
    ///
    /// # Errors
    ///
    /// If the file is missing, damaged, newer or for another world; its state is no `T`; or a recording is being made.
    /// Nothing then changes.
    pub fn load<T: DeserializeOwned>(&mut self, path: impl AsRef<Path>) -> Result<T, Error> {
        let path = path.as_ref();
        if self.recording.is_some() {
            return Err(Error::LoadWhileRecording);
        }
        let file = self.world.read_save(path)?;
        let invalid = |problem: String| Error::Save { path: path.into(), problem };
        let stored: StoredSimulation = decode(&file.simulation).map_err(invalid)?;
        let state = decode(&file.game).map_err(|problem| Error::GameState { path: path.into(), problem })?;
        if !stored.physics.has_walker(stored.player) || stored.ticks > MOST_TICKS {
            return Err(invalid("it has no player, or no sensible time".into()));
        }
        let restored = self.world.restore(&file, &mut self.history, || {
            let (props, mut solids) = Props::restore(&self.world, &stored.props)?;
            let restored = self.physics.restore_with(&stored.physics, |fixture| solids.remove(&fixture));
            restored.map(|()| props).map_err(|error| invalid(error.to_string()))
        });
        self.props = restored?;
        // Every edit counts as new, so whatever keeps them on disk starts again.
        self.edit_revisions.clear();
        self.change_history(|_, _| ());
        self.ticks = stored.ticks;
        self.player = stored.player;
        self.visits = stored.visits.restore();
        self.poses_before.clear();
        Ok(state)
    }
}
