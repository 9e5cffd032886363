//! Vehicles as they are seen and heard: a [`model`], its [`noise`], a [`chase`] camera and a [`speedometer`].

pub(crate) mod chase;
mod model;
mod noise;
mod speedometer;

use nalgebra::{Point3, UnitQuaternion, Vector3};
use upland_particles::{Effect, ParticleSystem, Source};
use upland_physics::{BodyId, GroundMaterial, Thing, Vehicle, Wheel};
use upland_scene::{Light, LightKind, Node, NodeId, Scene};

pub use self::model::VehicleModel;
use self::noise::Noise;
use crate::{Error, Stage};

/// The sine of the sun's height under which headlights are on.
const DUSK: f32 = 0.06;

const HEADLIGHT: LightKind = LightKind::Spot { range: 24.0, angle: 0.62 };
const HEADLIGHT_COLOR: [f32; 3] = [7.0, 6.5, 5.4];

/// The light hangs this many metres over the nose, and dips by so many radians. From where the lamps really are, it
/// would only graze the road.
const HEADLIGHT_LIFT: f64 = 1.0;
const HEADLIGHT_DIP: f64 = 0.16;

/// Metres a second of rolling, and of sliding, that raise an emitter's usual dust.
const DUSTY_SPEED: f64 = 22.0;
const DUSTY_SKID: f64 = 5.0;

/// The nodes and voices of one vehicle.
#[derive(Debug)]
pub(crate) struct ShownVehicle {
    id: BodyId,
    root: NodeId,
    /// Each with its hub, and the number of the vehicle's wheel that it follows.
    wheels: Vec<(NodeId, Point3<f64>, usize)>,
    /// Each with the number of its wheel.
    dust: Vec<(NodeId, usize)>,
    brake_lights: NodeId,
    headlight: NodeId,
    noise: Noise,
}

impl Stage {
    /// Shows a vehicle as a model, until it or the node that is returned is removed. Its wheels turn and steer, it
    /// raises dust, its engine and tyres are heard, and its headlights shine at night while someone is in it or it moves.
    ///
    /// # Errors
    ///
    /// If there is no such vehicle.
    pub fn show_vehicle(&mut self, id: BodyId, model: &VehicleModel) -> Result<NodeId, Error> {
        let vehicle = self.sim.physics().vehicle(id)?;
        let [min, max] = vehicle.bounds();
        let mounts = vehicle.settings().wheels.clone();
        let root = self.show(Thing::Body(id), Node::group())?;
        let scene = &mut self.studio.scene;
        scene.add_model(root, &model.body)?;
        let brake_lights = scene.add_model(root, &model.brake_lights)?;
        let dip = UnitQuaternion::from_axis_angle(&Vector3::x_axis(), -HEADLIGHT_DIP);
        let beam =
            Node::new(Light::new(HEADLIGHT, HEADLIGHT_COLOR)).at([0.0, max.y + HEADLIGHT_LIFT, min.z]).turned(dip);
        let headlight = scene.add(root, beam)?;

        let mut wheels = Vec::new();
        for wheel in &model.wheels {
            let gap = |at: &usize| (Point3::from(mounts[*at].position) - wheel.hub).norm();
            let nearest = (0..mounts.len()).min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(0);
            wheels.push((scene.add_model(root, &wheel.model)?, wheel.hub, nearest));
        }
        let rearmost = mounts.iter().map(|mount| mount.position[2]).fold(f64::NEG_INFINITY, f64::max);
        let mut dust = Vec::new();
        for (at, mount) in mounts.iter().enumerate().filter(|(_, mount)| mount.position[2] > rearmost - mount.radius) {
            let [x, y, z] = mount.position;
            let emitter = Node::new(wheel_dust(mount.radius)).at([x, y - mount.radius / 2.0, z + mount.radius]);
            dust.push((scene.add(root, emitter)?, at));
        }
        self.vehicles.push(ShownVehicle { id, root, wheels, dust, brake_lights, headlight, noise: Noise::default() });
        Ok(root)
    }

    /// Once a frame, when their bodies' nodes are in their places.
    pub(crate) fn move_vehicles(&mut self) {
        let Self { vehicles, sim, studio, audio, automatic, is_paused, .. } = self;
        vehicles.retain_mut(|shown| {
            let vehicle = sim.physics().vehicle(shown.id).ok();
            let is_running = vehicle.is_some_and(|vehicle| {
                let is_occupied = sim.physics().walkers().any(|(_, walker)| walker.vehicle() == Some(shown.id));
                vehicle.rpm() > 0.0 && (is_occupied || vehicle.speed().abs() > 0.1 || vehicle.engine_load() > 0.0)
            });
            let place =
                vehicle.and_then(|vehicle| shown.pose(&mut studio.scene, vehicle, is_running, automatic.dust).ok());
            match vehicle.zip(place).filter(|_| !*is_paused) {
                Some((vehicle, place)) => shown.noise.follow(audio, vehicle, place, is_running),
                None => shown.noise.stop(audio),
            }
            place.is_some()
        });
    }
}

impl ShownVehicle {
    /// Returns where it is. It fails if the game has removed its nodes.
    fn pose(
        &self,
        scene: &mut Scene,
        vehicle: &Vehicle,
        is_running: bool,
        has_dust: bool,
    ) -> Result<Point3<f64>, Error> {
        for &(node, hub, at) in &self.wheels {
            let Some(pose) = vehicle.wheel_poses().nth(at) else { continue };
            let transform = &mut scene.node_mut(node)?.transform;
            transform.translation = hub.coords + Vector3::y() * vehicle.wheels()[at].compression;
            transform.rotation = pose.rotation;
        }
        for &(node, at) in &self.dust {
            let emitter = scene.particles_mut(node)?;
            let raised = vehicle.wheels().get(at).filter(|wheel| has_dust && wheel.load > 0.0).map(dust_of);
            (emitter.amount, emitter.tint) = raised.unwrap_or((0.0, emitter.tint));
        }
        let is_dark = scene.daylight.as_ref().is_some_and(|daylight| daylight.sun.y < DUSK);
        scene.node_mut(self.headlight)?.visible = is_dark && is_running;
        scene.node_mut(self.brake_lights)?.visible = is_running && vehicle.braking() > 0.05;
        Ok(scene.node(self.root)?.transform.translation.into())
    }
}

/// It is white, for each material to tint. It fades soon, since a chase camera goes through it.
fn wheel_dust(radius: f64) -> ParticleSystem {
    let mut effect = Effect::dust();
    for layer in &mut effect.layers {
        layer.set_color([1.0; 3]);
        layer.source = Source::Emitter { rate: 14.0, burst: 0.0 };
        layer.speed = [1.5, 3.0];
        layer.spread = 0.8;
        layer.lifetime = [0.4, 0.75];
        layer.size = [0.5, 1.55];
        layer.inherited_velocity = 0.85;
    }
    let mut dust = ParticleSystem::new(effect.scaled(radius as f32 * 3.0));
    dust.amount = 0.0;
    dust
}

/// How much a wheel raises, and of what colour. On a hard surface it is the smoke of a sliding tyre.
fn dust_of(wheel: &Wheel) -> (f32, [f32; 3]) {
    let (looseness, color) = match wheel.material {
        GroundMaterial::Gravel => (1.0, [0.9, 0.83, 0.7]),
        GroundMaterial::Dirt => (1.0, [0.74, 0.6, 0.44]),
        GroundMaterial::Sand => (1.3, [0.85, 0.76, 0.58]),
        GroundMaterial::Grass => (0.25, [0.45, 0.43, 0.28]),
        GroundMaterial::Snow => (1.3, [0.97, 0.98, 1.0]),
        GroundMaterial::Water => (4.0, [0.85, 0.92, 0.97]),
        _ => (0.0, [0.85; 3]),
    };
    let amount = looseness * wheel.speed.abs() / DUSTY_SPEED + (wheel.skid - 1.0).max(0.0) / DUSTY_SKID;
    (amount.min(2.0) as f32, color)
}
