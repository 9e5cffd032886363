//! A model that is taken apart into a body and wheels.

use std::f64::consts::PI;

use nalgebra::{Matrix4, Point3, Vector3};
use upland_mesh::{BoneId, Bounds, Model, Rig};
use upland_physics::{VehicleSettings, WheelSettings};

use crate::Error;

/// A node with one of these in its name is a wheel, unless it also has one of the others.
const WHEEL_WORDS: [&str; 3] = ["wheel", "tyre", "tire"];
const OTHER_WORDS: [&str; 5] = ["steering", "spare", "arch", "well", "fly"];

/// The chassis is this share of a wheel's radius over the ground, and its far ends this share.
const CLEARANCE: f64 = 0.8;
const END_CLEARANCE: f64 = 1.3;

/// A vehicle as it is seen: a body, and wheels that turn, steer and follow their springs. Clones are cheap.
#[derive(Clone, Debug)]
pub struct VehicleModel {
    /// In the vehicle's frame, as is all of it but the wheels.
    pub(super) body: Model,
    pub(super) brake_lights: Model,
    pub(super) wheels: Vec<WheelModel>,
    settings: VehicleSettings,
}

#[derive(Clone, Debug)]
pub(super) struct WheelModel {
    /// Round its hub.
    pub(super) model: Model,
    pub(super) hub: Point3<f64>,
    radius: f64,
}

impl VehicleModel {
    /// The rally car that comes with Upland. It has the default [settings](Self::settings).
    pub fn built_in() -> Self {
        let file = upland_formats::read_model(upland_assets::CAR, &mut |_| Ok(Vec::new()));
        let model = file.expect("the built-in car is whole").model;
        Self { settings: VehicleSettings::default(), ..Self::new(&model, 1.0).expect("the built-in car has wheels") }
    }

    /// From a model, `scale` times as large. Each node with `wheel`, `tyre` or `tire` in its name is a wheel, and one
    /// with `brake` and `light` shows only while it brakes. It faces +Z as glTF asks, unless wheels that are named
    /// `front` say otherwise.
    ///
    /// # Errors
    ///
    /// If it has no wheel or nothing else, or `scale` is not over 0.
    pub fn new(model: &Model, scale: f64) -> Result<Self, Error> {
        let rig = model.to_rig();
        let name = |bone: BoneId| rig.skeleton().bones()[bone.index()].name.to_lowercase();
        let wheels = wheel_bones(model, &rig);
        let middle = Bounds::centre;
        let Some(all) = wheels.iter().map(|wheel| wheel.1).reduce(Bounds::union).filter(|_| scale > 0.0) else {
            return Err(Error::NotAVehicle);
        };
        let fronts = wheels.iter().filter(|wheel| name(wheel.0).contains("front"));
        let ahead: Vector3<f64> = fronts.map(|wheel| middle(&wheel.1) - middle(&all)).sum();
        let yaw = match ahead.x.abs() > ahead.z.abs() {
            true => PI / 2.0 * ahead.x.signum(),
            false if ahead.z < 0.0 => 0.0,
            false => PI,
        };
        let origin = Vector3::new(middle(&all).x, all.min.y, middle(&all).z);
        let to_frame = Matrix4::new_rotation(Vector3::y() * yaw).prepend_scaling(scale).prepend_translation(&-origin);

        let parts_where = |is_wanted: &dyn Fn(BoneId) -> bool| {
            let wanted = model.parts.iter().zip(rig.parts()).filter(|(_, own)| is_wanted(own.bone));
            Model::new(wanted.map(|(part, _)| part.clone()).collect())
        };
        let is_in_wheel = |bone| wheels.iter().any(|wheel| rig.skeleton().is_under(bone, wheel.0));
        let is_brake_light = |bone| name(bone).contains("brake") && name(bone).contains("light");
        let moved =
            |model: Model, matrix: Matrix4<f64>| model.transformed(&matrix.cast()).map_err(|_| Error::NotAVehicle);
        let body = moved(parts_where(&|bone| !is_in_wheel(bone) && !is_brake_light(bone)), to_frame)?;
        let brake_lights = moved(parts_where(&is_brake_light), to_frame)?;
        let wheel = |(root, bounds): &(BoneId, Bounds)| {
            let hub = to_frame.transform_point(&middle(bounds));
            let parts = parts_where(&|bone| rig.skeleton().is_under(bone, *root));
            let model = moved(parts, to_frame.append_translation(&-hub.coords))?;
            Ok(WheelModel { model, hub, radius: (bounds.max.y - bounds.min.y) / 2.0 * scale })
        };
        let wheels = wheels.iter().map(wheel).collect::<Result<Vec<_>, Error>>()?;
        let settings = fitted_settings(body.bounds().ok_or(Error::NotAVehicle)?, &wheels);
        Ok(Self { body, brake_lights, wheels, settings })
    }

    /// All of it at rest, in the vehicle's frame, as for a ghost or a showroom.
    pub fn at_rest(&self) -> Model {
        let placed =
            |wheel: &WheelModel| wheel.model.transformed(&Matrix4::new_translation(&wheel.hub.coords.cast())).ok();
        let wheels = self.wheels.iter().filter_map(placed).flat_map(|wheel| wheel.parts);
        Model::new(self.body.parts.iter().cloned().chain(wheels).collect())
    }

    /// Settings that fit it. Its wheels are where the model's are, and the front ones steer. Its mass goes with its
    /// size, and its engine and brakes with its mass, so it goes much as the default car does.
    pub fn settings(&self) -> VehicleSettings {
        self.settings.clone()
    }
}

/// The outermost nodes that are named as wheels and hold just one, with their bounds.
fn wheel_bones(model: &Model, rig: &Rig) -> Vec<(BoneId, Bounds)> {
    let mut wheels: Vec<(BoneId, Bounds)> = Vec::new();
    for (bone, node) in rig.skeleton().ids().zip(rig.skeleton().bones()) {
        let name = node.name.to_lowercase();
        let is_named =
            WHEEL_WORDS.iter().any(|word| name.contains(word)) && !OTHER_WORDS.iter().any(|word| name.contains(word));
        let is_within_one = wheels.iter().any(|wheel| rig.skeleton().is_under(bone, wheel.0));
        // A group of wheels is not as tall as it is long.
        let is_round = |bounds: &Bounds| {
            let size = bounds.max - bounds.min;
            size.y > 0.0 && [size.x, size.z].iter().any(|side| (side / size.y - 1.0).abs() < 0.25)
        };
        wheels.extend(
            model
                .bounds_under(bone)
                .filter(|bounds| is_named && !is_within_one && is_round(bounds))
                .map(|bounds| (bone, bounds)),
        );
    }
    wheels
}

fn fitted_settings(body: Bounds, wheels: &[WheelModel]) -> VehicleSettings {
    let mut settings = VehicleSettings::default();
    let usual_radius = settings.wheels[0].radius;
    let usual_hull = Bounds::of(settings.hull.iter().map(|&point| Point3::from(point).cast()));
    let volume = |bounds: Bounds| (bounds.max - bounds.min).product();
    let heavier = usual_hull.map_or(1.0, |usual| volume(body) / volume(usual)).clamp(0.001, 500.0);
    let radius = wheels.iter().map(|wheel| wheel.radius).sum::<f64>() / wheels.len() as f64;
    let [front, back] = [f64::min, f64::max].map(|pick| wheels.iter().map(|wheel| wheel.hub.z).fold(0.0, pick));

    let mut hull = Vec::new();
    let floor = radius * CLEARANCE;
    let top = body.max.y.max(2.0 * radius);
    for x in [body.min.x, body.max.x] {
        for (axle, end) in [(front, body.min.z.min(front - radius)), (back, body.max.z.max(back + radius))] {
            hull.extend([[x, floor, axle], [x, radius * END_CLEARANCE, end], [x, floor.midpoint(top), end]]);
            hull.push([x * 0.8, top, axle * 0.6]);
        }
    }
    settings.hull = hull.into_iter().map(|point| point.map(|at| at as f32)).collect();
    let mount = |wheel: &WheelModel| {
        let build = if wheel.hub.z < front / 2.0 { WheelSettings::front } else { WheelSettings::rear };
        build(wheel.hub.into(), wheel.radius)
    };
    settings.wheels = wheels.iter().map(mount).collect();
    // It is kept low enough to slide before it overturns.
    let half_track = wheels.iter().map(|wheel| wheel.hub.x.abs()).fold(0.0, f64::max);
    let height = if half_track > radius / 2.0 { (0.3 * top).min(0.55 * half_track) } else { 0.3 * top };
    settings.centre_of_mass = [0.0, height, 0.0];
    let larger = radius / usual_radius;
    settings.travel = (settings.travel * larger).clamp(0.01, 2.0);
    settings.spring_frequency = (settings.spring_frequency / larger.sqrt()).clamp(0.5, 10.0);
    settings.mass *= heavier;
    settings.brake_force *= heavier;
    settings.drag_area *= heavier.powf(2.0 / 3.0);
    if let Some(engine) = &mut settings.engine {
        engine.torque *= heavier;
        engine.power *= heavier;
        engine.gears.iter_mut().chain([&mut engine.reverse_gear]).for_each(|gear| *gear *= larger);
    }
    settings
}
