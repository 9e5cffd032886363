//! Walkers that are shown as animated models.

use std::sync::Arc;

use nalgebra::{Point3, Vector3};
use upland_animation::{Character, Footfall, GroundPlane, Movement, Support};
use upland_heightfield::Ray;
use upland_mesh::Model;
use upland_physics::{Physics, Thing, Walker, WalkerId};
use upland_scene::{AnimatedModel, NodeId, Scene};
use upland_sim::{Simulation, TICK};

use crate::{Error, Stage};

/// The share of a walker's height over and under its position within which a foot looks for ground.
const FOOT_REACH: f64 = 0.3;

/// Metres. A walker this near the terrain stands on it, and not on something else.
const ON_TERRAIN: f64 = 0.01;

/// A camera over a walker's body, and within this many of its heights of its middle, would see its model from inside.
const TOO_NEAR: f64 = 0.62;

/// Metres from the camera within which a footfall is a [footstep](Stage::footstep).
const EARSHOT: f64 = 70.0;

#[derive(Debug, Default)]
pub(crate) struct Characters {
    shown: Vec<Shown>,
    /// One of each model in use, as it was first made. More are cloned from these.
    originals: Vec<(Character, AnimatedModel)>,
    footfalls: Vec<(WalkerId, Footfall)>,
    /// The simulation's time in the last frame.
    time: f64,
}

#[derive(Debug)]
struct Shown {
    walker: WalkerId,
    node: NodeId,
    character: Character,
    /// Whether it has been hidden for having the camera in it, or for being in a vehicle.
    is_hidden: bool,
}

impl Stage {
    /// Shows a walker as a model, at the walker's height. It idles, walks, runs, jumps and swims by what the walker
    /// does, as a [`Character`] tells. The node is an [`AnimatedModel`], and is removed with the walker.
    ///
    /// It takes the place of any that the walker had. It is hidden while the camera is in it, as in the first
    /// person, and while it is in a vehicle.
    pub fn show_character(&mut self, walker: WalkerId, model: &Model) -> Result<NodeId, Error> {
        let height = self.sim.physics().walker(walker)?.settings().height;
        let rig = model.to_rig();
        let originals = &mut self.characters.originals;
        let known = originals.iter().position(|(own, _)| Arc::ptr_eq(own.rig(), &rig)).unwrap_or(originals.len());
        if known == originals.len() {
            let character = Character::new(model)?;
            let drawn = animated_model(&character);
            originals.push((character, drawn));
        }
        let (mut character, drawn) = originals[known].clone();
        character.set_height(height);
        self.add_character(walker, character, drawn)
    }

    /// The same for a character with clips and a size of your own choosing.
    pub fn show_as(&mut self, walker: WalkerId, character: Character) -> Result<NodeId, Error> {
        let shown = self.characters.shown.iter().filter_map(|shown| self.studio.scene.animated(shown.node).ok());
        let originals = self.characters.originals.iter().map(|(_, drawn)| drawn);
        let known = originals.chain(shown).find(|drawn| Arc::ptr_eq(drawn.rig(), character.rig())).cloned();
        let drawn = known.unwrap_or_else(|| animated_model(&character));
        self.add_character(walker, character, drawn)
    }

    fn add_character(
        &mut self,
        walker: WalkerId,
        mut character: Character,
        drawn: AnimatedModel,
    ) -> Result<NodeId, Error> {
        let own = self.sim.physics().walker(walker)?;
        character.set_heading(if walker == self.sim.player_id() { self.pose().yaw } else { own.controls.yaw });
        character.advance(movement(own, own.position(), &self.sim), 0.0);
        let mut shown = Shown { walker, node: self.add(drawn)?, character, is_hidden: false };
        let node = shown.node;
        shown.show(&mut self.studio.scene, self.sim.physics(), true)?;
        for old in self.characters.shown.extract_if(.., |old| old.walker == walker) {
            // The game may have removed it already.
            _ = self.studio.scene.remove(old.node);
        }
        self.characters.shown.push(shown);
        Ok(node)
    }

    /// What a walker is [shown](Self::show_character) as, to lay clips over its movement or to change its size.
    pub fn character_mut(&mut self, walker: WalkerId) -> Option<&mut Character> {
        self.characters.shown.iter_mut().find(|shown| shown.walker == walker).map(|shown| &mut shown.character)
    }

    /// The feet that characters put down in the last frame.
    pub fn footfalls(&self) -> &[(WalkerId, Footfall)] {
        &self.characters.footfalls
    }

    /// `blend` is how far it is through the last tick.
    pub(crate) fn move_characters(&mut self, blend: f64) -> Result<(), Error> {
        let eye = self.pose().position;
        let Self { sim, studio, characters, .. } = self;
        let time = sim.time() + blend * TICK;
        let seconds = time - std::mem::replace(&mut characters.time, time);
        characters.footfalls.clear();
        let is_gone = |shown: &mut Shown| {
            sim.physics().walker(shown.walker).is_err() || studio.scene.animated(shown.node).is_err()
        };
        for gone in characters.shown.extract_if(.., is_gone).collect::<Vec<_>>() {
            _ = studio.scene.remove(gone.node);
            characters
                .originals
                .retain(|(own, _)| characters.shown.iter().any(|shown| Arc::ptr_eq(shown.character.rig(), own.rig())));
        }
        for shown in &mut characters.shown {
            let walker = sim.physics().walker(shown.walker)?;
            let pose = sim.blended_pose(Thing::Walker(shown.walker), blend);
            let position = pose.map_or(walker.position(), |pose| pose.translation.vector.into());
            shown.character.advance(movement(walker, position, sim), seconds);
            characters.footfalls.extend(shown.character.footfalls().iter().map(|&footfall| (shown.walker, footfall)));
            let height = walker.settings().height;
            let middle = position + Vector3::y() * height / 2.0;
            let has_camera = (eye - middle).norm() < TOO_NEAR * height
                && (eye - middle).xz().norm() < 1.5 * walker.settings().radius;
            let is_hidden = has_camera || walker.vehicle().is_some();
            if std::mem::replace(&mut shown.is_hidden, is_hidden) != is_hidden {
                studio.scene.node_mut(shown.node)?.visible = !is_hidden;
            }
            let is_due = studio.scene.animated(shown.node)?.is_due(studio.scene.time());
            shown.show(&mut studio.scene, sim.physics(), is_due)?;
        }
        // The stage sounds any walker's landing by itself.
        let is_heard = |(_, footfall): &&(WalkerId, Footfall)| {
            footfall.foot.is_some() && (footfall.position - eye).norm() < EARSHOT
        };
        let stepping: Vec<WalkerId> = characters.footfalls.iter().filter(is_heard).map(|(walker, _)| *walker).collect();
        stepping.into_iter().try_for_each(|walker| self.footstep(walker))
    }
}

impl Shown {
    /// Moves its node, in a new pose if one `is_due`.
    fn show(&mut self, scene: &mut Scene, physics: &Physics, is_due: bool) -> Result<(), Error> {
        if is_due {
            let walker = physics.walker(self.walker)?;
            self.character.pose(scene.animated_mut(self.node)?.pose_mut(), ground_round(walker, physics));
        }
        let place = self.character.transform();
        let transform = &mut scene.node_mut(self.node)?.transform;
        transform.translation = place.isometry.translation.vector;
        transform.rotation = place.isometry.rotation;
        transform.scale.fill(place.scaling());
        Ok(())
    }
}

fn animated_model(character: &Character) -> AnimatedModel {
    let mut model = Model::default();
    model.rig = Some(Arc::clone(character.rig()));
    AnimatedModel::new(&model)
}

fn movement(walker: &Walker, position: Point3<f64>, sim: &Simulation) -> Movement {
    let water = walker.is_swimming().then(|| sim.world().features().water_over(position.xz().into())).flatten();
    let support = match water {
        Some(water) => Support::Water { depth: water.level - position.y },
        None if walker.is_swimming() => Support::Water { depth: 0.75 * walker.settings().height },
        None if walker.is_grounded() => Support::Ground,
        None => Support::Air,
    };
    let mut movement = Movement::at(position).on(support);
    let [east, south] = water.map_or([0.0; 2], |water| water.flow);
    movement.carried = walker.carried_velocity() + Vector3::new(east, 0.0, south);
    movement
}

/// What a walker's feet would stand on. Ground that is not loaded counts as none, so that a frame never waits.
fn ground_round<'a>(walker: &Walker, physics: &'a Physics) -> impl Fn(Point3<f64>) -> Option<GroundPlane> + use<'a> {
    let terrain = |point: Point3<f64>| match physics.terrain().poll_ground_at(point.x, point.z) {
        std::task::Poll::Ready(Ok(Some(ground))) => {
            Some(GroundPlane { height: ground.height, normal: ground.normal() })
        }
        _ => None,
    };
    let position = walker.position();
    let reach = FOOT_REACH * walker.settings().height;
    let is_on_terrain =
        !walker.is_grounded() || terrain(position).is_none_or(|ground| (ground.height - position.y).abs() < ON_TERRAIN);
    move |point| {
        if is_on_terrain {
            return terrain(point);
        }
        let ray = Ray::new(Point3::new(point.x, position.y + reach, point.z), -Vector3::y()).limited_to(2.0 * reach);
        let hit = physics.cast_ray(&ray, |thing| !matches!(thing, Thing::Walker(_))).ok()??;
        // A ray that starts inside a wall has found no floor.
        (hit.distance > 0.0).then_some(GroundPlane { height: hit.point.y, normal: hit.normal })
    }
}
