//! Where the camera is.

use std::task::Poll;

use nalgebra::{Point3, UnitQuaternion, Vector3};
use upland_heightfield::{Follower, Ray, Terrain};
use upland_physics::{BodyId, Shape, Thing};
use upland_sim::{Action, Input, Simulation, walker_settings};
use upland_world::{Start, World};

use crate::Error;
use crate::third_person::Arm;

/// Metres that the camera keeps from the ground, so that its near plane stays clear.
pub(crate) const CLEARANCE: f64 = 0.25;

/// Metres of a camera's arm whose ground is loaded in the background. Beyond, it is mostly in the air.
const NEAR_ARM: f64 = 100.0;

/// Metres a second near the ground, and what each metre of height adds. Running makes it four times as fast.
const FLYING_SPEED: f64 = 15.0;
const FLYING_GAIN: f64 = 0.25;

/// Where a camera is, and which way it looks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// Metres.
    pub position: Point3<f64>,
    /// Radians left of north.
    pub yaw: f64,
    /// Radians above level.
    pub pitch: f64,
}

impl Pose {
    /// Angles are radians left of north, and above level.
    pub fn new(position: impl Into<Point3<f64>>, yaw: f64, pitch: f64) -> Self {
        Self { position: position.into(), yaw, pitch }
    }

    /// What a walker sees at a world's start.
    pub fn at_start(world: &World) -> Result<Self, Error> {
        Self::at(world, world.start()?)
    }

    pub(crate) fn at(world: &World, start: Start) -> Result<Self, Error> {
        let ground = world.terrain().height_at(start.x, start.z)?.unwrap_or(world.provenance().height_span[1]);
        let floor = world.water_level().map_or(ground.into(), |level| f64::from(ground).max(level - 1.0));
        Ok(Self::new([start.x, floor + walker_settings(world).eye_height(), start.z], start.yaw, 0.0))
    }

    /// From looking north to looking this way.
    pub fn rotation(&self) -> UnitQuaternion<f64> {
        UnitQuaternion::from_axis_angle(&Vector3::y_axis(), self.yaw)
            * UnitQuaternion::from_axis_angle(&Vector3::x_axis(), self.pitch)
    }

    /// The way that it looks, 1 long.
    pub fn forward(&self) -> Vector3<f64> {
        self.rotation() * -Vector3::z()
    }
}

/// How the camera moves. In no mode does it enter the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum CameraMode {
    /// At the player's eyes, or over the bonnet of the player's vehicle.
    FirstPerson,
    /// Up to `distance` metres behind the player's head, and clear of trunks, walls and fixtures.
    ThirdPerson { distance: f64 },
    /// Up to `distance` metres from `centre`, looking at it.
    Orbit { centre: Point3<f64>, distance: f64 },
    /// At eye height over the ground, through anything. The player stays behind.
    Follow,
    /// Freely. The player stays behind.
    Fly,
    /// Up to `distance` metres behind a vehicle, and swinging round after it. While the player is in one,
    /// [`ThirdPerson`](Self::ThirdPerson) does the same.
    Chase { vehicle: BodyId, distance: f64 },
}

impl CameraMode {
    /// Whether the standard actions move the camera rather than the player.
    pub(crate) fn is_free(self) -> bool {
        matches!(self, Self::Follow | Self::Fly)
    }

    /// The camera's position `seconds` after `pose`, whose angles are already up to date.
    pub(crate) fn position(
        self,
        pose: Pose,
        sim: &Simulation,
        input: &Input,
        blend: f64,
        seconds: f64,
        arm: &mut Arm,
    ) -> Result<Point3<f64>, Error> {
        let (walker, terrain) = (sim.player().settings(), sim.terrain());
        let feet = sim
            .blended_pose(Thing::Walker(sim.player_id()), blend)
            .map_or(sim.player().position(), |pose| pose.translation.vector.into());
        let (eyes, controls) = (feet + Vector3::y() * walker.eye_height(), input.controls());
        match self {
            Self::FirstPerson => Ok(eyes),
            Self::ThirdPerson { distance } => arm.position(sim, feet, pose, distance, seconds),
            Self::Orbit { centre, distance } => behind(sim, above(terrain, centre, 2.0 * CLEARANCE)?, pose, distance),
            // Its vehicle has gone.
            Self::Chase { .. } => Ok(pose.position),
            Self::Follow => {
                let way =
                    controls.direction() * (seconds * if controls.run { walker.run_speed } else { walker.walk_speed });
                let moved = pose.position + Vector3::new(way.x, 0.0, way.y);
                if !is_loaded(terrain, moved) {
                    return above(terrain, pose.position, CLEARANCE);
                }
                Ok(Follower::new(walker.eye_height()).eased(0.06).follow(terrain, moved, seconds)?)
            }
            Self::Fly => {
                let height = pose.position.y - coarse_ground(terrain, pose.position)?.unwrap_or(pose.position.y);
                let speed =
                    (FLYING_SPEED + FLYING_GAIN * height.clamp(0.0, 20_000.0)) * if controls.run { 4.0 } else { 1.0 };
                let way = pose.rotation() * Vector3::new(controls.right, 0.0, -controls.forward)
                    + Vector3::y() * input.axis(Action::JUMP, Action::SINK);
                above(terrain, pose.position + way.cap_magnitude(1.0) * speed * seconds, 4.0 * CLEARANCE)
            }
        }
    }
}

/// If the true ground there is not, this asks for it.
pub(crate) fn is_loaded(terrain: &Terrain, at: Point3<f64>) -> bool {
    let [x, z] = terrain.layout().clamp(at.x, at.z);
    terrain.poll_ground_at(x, z).is_ready()
}

/// The finest ground that is loaded, so that a camera need not wait.
fn coarse_ground(terrain: &Terrain, at: Point3<f64>) -> Result<Option<f64>, Error> {
    let layout = terrain.layout();
    for key in (0..=layout.root().level).filter_map(|level| layout.tile_at(level, at.x, at.z)) {
        if let Poll::Ready(tile) = terrain.poll_tile(key, 0.0)? {
            return Ok(tile.ground_at(at.x, at.z).map(|ground| ground.height + f64::from(tile.bounds().error)));
        }
    }
    Ok(None)
}

fn above(terrain: &Terrain, mut point: Point3<f64>, clearance: f64) -> Result<Point3<f64>, Error> {
    point.y = coarse_ground(terrain, point)?.map_or(point.y, |ground| point.y.max(ground + clearance));
    Ok(point)
}

/// Bodies and walkers come and go, and would only make it jump.
pub(crate) fn blocks_camera(thing: Thing) -> bool {
    matches!(thing, Thing::Ground | Thing::Fixture(_) | Thing::Obstacle)
}

/// As far back from `pivot` as a small ball can go.
pub(crate) fn behind(sim: &Simulation, pivot: Point3<f64>, pose: Pose, distance: f64) -> Result<Point3<f64>, Error> {
    let ray = Ray::new(pivot, -pose.forward()).limited_to(if distance > 0.0 { distance.min(1e6) } else { 0.0 });
    if !(is_loaded(sim.terrain(), pivot) && is_loaded(sim.terrain(), ray.point_at(ray.length().min(NEAR_ARM)))) {
        return above(sim.terrain(), ray.point_at(ray.length()), CLEARANCE);
    }
    // The last stretch of a long arm is beyond the ball's range, and the ray covers it.
    let ray = sim.terrain().cast_ray(&ray)?.map_or(ray, |hit| ray.limited_to((hit.distance - CLEARANCE).max(0.0)));
    let hit = sim.physics().cast_shape(&Shape::ball(CLEARANCE)?, UnitQuaternion::identity(), &ray, blocks_camera)?;
    Ok(ray.point_at(hit.map_or(ray.length(), |hit| hit.distance)))
}

#[cfg(test)]
mod tests {
    use upland_heightfield::{Heightfield, Layout};
    use upland_world::Settings;

    use super::*;

    #[test]
    fn no_camera_enters_the_ground() {
        let hills = Heightfield::from_fn(Layout::new(129, 129, [1.0; 2]).unwrap(), |x, z| {
            (x as f32 / 5.0).sin() * 6.0 + (z as f32 / 7.0).cos() * 4.0
        });
        let sim = Simulation::new(World::new(hills.unwrap().into(), Settings::default()).unwrap()).unwrap();
        let mut input = Input::default();
        input.set(Action::FORWARD, 1.0);
        let orbit = CameraMode::Orbit { centre: Point3::new(60.0, -50.0, 60.0), distance: 30.0 };
        for mode in [
            CameraMode::FirstPerson,
            CameraMode::ThirdPerson { distance: 8.0 },
            orbit,
            CameraMode::Follow,
            CameraMode::Fly,
        ] {
            let mut pose = Pose::at_start(sim.world()).unwrap();
            for step in 0..300 {
                (pose.yaw, pose.pitch) = (f64::from(step) * 0.11, (f64::from(step) * 0.07).sin() * 1.5);
                // Flying never waits for ground, so the test does.
                sim.terrain().height_at(64.0, 64.0).unwrap();
                pose.position = mode.position(pose, &sim, &input, 1.0, 0.02, &mut Arm::default()).unwrap();
                let ground = sim.terrain().height_at(pose.position.x, pose.position.z).unwrap();
                assert!(ground.is_none_or(|ground| pose.position.y > f64::from(ground) + 0.15), "{mode:?} at {pose:?}");
            }
        }
    }
}
