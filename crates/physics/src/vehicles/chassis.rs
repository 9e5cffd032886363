//! What follows from a vehicle's settings and shape, worked out once.

use glam::DVec3;
use rapier3d::dynamics::MassProperties;

use super::settings::VehicleSettings;
use crate::Shape;

/// Metres. Wheels that are nearer than this are in one line, or opposite each other.
const ALIGNED: f64 = 0.05;

/// The most metres between the points of the underside that are tested against the ground, and the most points in a row.
const UNDERSIDE_SPACING: f64 = 1.4;
const LONGEST_ROW: f64 = 12.0;

/// Metres by which a body's parts lie farther from its middle than those of a solid box would. It keeps the
/// inertia of a very thin hull from being next to nothing.
const LEAST_SIZE: f64 = 0.3;

/// In the vehicle's frame.
#[derive(Clone, Debug)]
pub(super) struct Chassis {
    pub(super) mass: f64,
    pub(super) centre_of_mass: DVec3,
    /// About each axis, in kilogram square metres.
    pub(super) inertia: DVec3,
    /// The least and greatest corner of a box round the shape.
    pub(super) bounds: [DVec3; 2],
    /// Points all over the bottom of that box.
    pub(super) underside: Vec<DVec3>,
    pub(super) mounts: Vec<Mount>,
    /// The z of the axle that it turns about, and the metres from there to the farthest wheel that steers.
    pub(super) pivot: f64,
    pub(super) wheelbase: f64,
    pub(super) is_single_track: bool,
    /// Metres from the origin within which a wheel may touch something.
    pub(super) wheel_reach: f64,
}

/// How one wheel is hung.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mount {
    /// Kilograms that it bears on level ground.
    pub(super) sprung_mass: f64,
    /// The wheel at the other end of its anti-roll bar.
    pub(super) opposite: Option<usize>,
}

impl Chassis {
    pub(super) fn new(settings: &VehicleSettings, shape: &Shape) -> Self {
        let aabb = shape.to_rapier().compute_local_aabb();
        let bounds = [aabb.mins, aabb.maxs].map(|corner| DVec3::from(corner.to_array().map(f64::from)));
        let size = bounds[1] - bounds[0];
        let squares = size.max(DVec3::splat(LEAST_SIZE)).map(|side| side * side);
        let centre_of_mass = DVec3::from(settings.centre_of_mass);

        let hubs: Vec<DVec3> = settings.wheels.iter().map(|wheel| wheel.position.into()).collect();
        let middle = hubs.iter().sum::<DVec3>() / hubs.len() as f64;
        let along = |steers: bool| {
            settings.wheels.iter().filter(move |wheel| wheel.steers == steers).map(|wheel| wheel.position[2])
        };
        let fixed = along(false).count();
        let pivot = if fixed == 0 { middle.z } else { along(false).sum::<f64>() / fixed as f64 };
        let opposite = |hub: DVec3| {
            let mirrored = DVec3::new(-hub.x, hub.y, hub.z);
            hubs.iter().position(|other| other.distance(mirrored) < ALIGNED).filter(|_| hub.x.abs() > ALIGNED)
        };
        let shares = weight_shares(&hubs, middle, centre_of_mass);
        let mount =
            |(&hub, share): (&DVec3, f64)| Mount { sprung_mass: settings.mass * share, opposite: opposite(hub) };
        let reaches = settings.wheels.iter().zip(&hubs).map(|(wheel, hub)| hub.length() + wheel.radius);
        Self {
            mass: settings.mass,
            centre_of_mass,
            inertia: (DVec3::splat(squares.element_sum()) - squares) * settings.mass / 12.0,
            bounds,
            underside: underside(bounds),
            mounts: hubs.iter().zip(shares).map(mount).collect(),
            pivot,
            wheelbase: along(true).map(|z| (z - pivot).abs()).fold(ALIGNED, f64::max),
            is_single_track: hubs.iter().all(|hub| (hub.x - middle.x).abs() < ALIGNED),
            wheel_reach: reaches.fold(0.0, f64::max) + settings.travel,
        }
    }

    pub(super) fn mass_properties(&self) -> MassProperties {
        let narrow = |vector: DVec3| vector.as_vec3().to_array().into();
        MassProperties::new(narrow(self.centre_of_mass), self.mass as f32, narrow(self.inertia))
    }
}

/// Each wheel's share of the weight. They vary linearly along and across the vehicle, so as to balance it.
fn weight_shares(hubs: &[DVec3], middle: DVec3, centre_of_mass: DVec3) -> Vec<f64> {
    let even = 1.0 / hubs.len() as f64;
    let spread: DVec3 = hubs.iter().map(|&hub| (hub - middle) * (hub - middle)).sum();
    let slope = |axis: usize| match spread[axis] > ALIGNED * ALIGNED {
        true => (centre_of_mass - middle)[axis] / spread[axis],
        false => 0.0,
    };
    let slope = DVec3::new(slope(0), 0.0, slope(2));
    let shares: Vec<f64> = hubs.iter().map(|&hub| (even + slope.dot(hub - middle)).max(even / 10.0)).collect();
    let total: f64 = shares.iter().sum();
    shares.into_iter().map(|share| share / total).collect()
}

fn underside([min, max]: [DVec3; 2]) -> Vec<DVec3> {
    let row = move |axis: usize| {
        let gaps = ((max[axis] - min[axis]) / UNDERSIDE_SPACING).ceil().clamp(1.0, LONGEST_ROW);
        (0..=gaps as u32).map(move |at| min[axis] + (max[axis] - min[axis]) * f64::from(at) / gaps)
    };
    row(2).flat_map(|z| row(0).map(move |x| DVec3::new(x, min.y, z))).collect()
}
