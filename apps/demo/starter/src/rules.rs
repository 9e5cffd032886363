//! The rules. Nothing here needs a window, so tests can play the game.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use upland_app::prelude::*;
use upland_app::world::PlacedMarker;
use upland_app::world::features::FeatureId;

/// Each marker with this name is a beacon. Add and move them with `upland edit`.
const BEACON: &str = "beacon";

/// Metres from a beacon, over the ground, within which it is found.
const REACH: f64 = 3.0;

/// What a saved game holds, besides the simulation itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Progress {
    pub(crate) found: BTreeSet<FeatureId>,
    /// The clock stops at the last beacon.
    pub(crate) seconds: f64,
}

#[derive(Default)]
pub(crate) struct Rules {
    pub(crate) beacons: Vec<PlacedMarker>,
    pub(crate) progress: Progress,
}

impl Rules {
    /// The beacons that are still to be found.
    pub(crate) fn remaining(&self) -> impl Iterator<Item = &PlacedMarker> {
        self.beacons.iter().filter(|beacon| !self.progress.found.contains(&beacon.id))
    }

    pub(crate) fn is_won(&self) -> bool {
        !self.beacons.is_empty() && self.remaining().next().is_none()
    }
}

impl Logic for Rules {
    fn start(&mut self, sim: &mut Simulation) -> Outcome {
        self.beacons = sim.world().markers()?.into_iter().filter(|marker| marker.settings.name == BEACON).collect();
        self.progress = Progress::default();
        Ok(())
    }

    fn update(&mut self, sim: &mut Simulation, input: &Input) -> Outcome {
        sim.control_player(input)?;
        if !self.is_won() {
            self.progress.seconds += TICK;
        }
        let player = sim.player().position();
        let reached = self.beacons.iter().filter(|beacon| (beacon.position - player).xz().norm() < REACH);
        self.progress.found.extend(reached.map(|beacon| beacon.id));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Level ground, with beacons 10 m and 30 m north of the player.
    const WORLD: &str = "
        terrain = { heightmap = 'flat.csv', cell_size = 50 }
        walker = { start = [50, 80] }
        foliage = []
        markers = [{ name = 'beacon', position = [50, 70] }, { name = 'beacon', position = [50, 50] }]
    ";

    fn new_game() -> Outcome<(Simulation, Rules)> {
        let files = [("world.toml", WORLD.as_bytes()), ("flat.csv", b"0,0,0\n0,0,0\n0,0,0\n")];
        let mut sim = Simulation::new(World::from_files(&files, &Overrides::default())?)?;
        let mut rules = Rules::default();
        rules.start(&mut sim)?;
        Ok((sim, rules))
    }

    fn walk_north(sim: &mut Simulation, rules: &mut Rules, metres: f64) -> Outcome {
        let mut input = Input::default();
        input.set(Action::FORWARD, 1.0);
        let ticks = (metres / sim.player().settings().walk_speed / TICK) as u32;
        (0..ticks).try_for_each(|_| sim.play(rules, &mut input))
    }

    #[test]
    fn a_game_that_is_saved_half_way_can_be_loaded_and_won() -> Outcome {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("game.save");
        let (mut sim, mut rules) = new_game()?;
        walk_north(&mut sim, &mut rules, 15.0)?;
        assert_eq!(rules.remaining().count(), 1);
        sim.save(&path, &rules.progress)?;

        let (mut sim, mut rules) = new_game()?;
        rules.progress = sim.load(&path)?;
        assert!(!rules.is_won());
        walk_north(&mut sim, &mut rules, 20.0)?;
        assert!(rules.is_won());
        Ok(())
    }
}
