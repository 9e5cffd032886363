//! A world's `[[lights]]`, as nodes.

use nalgebra::UnitQuaternion;
use upland_scene::{Light, LightKind, Node};
use upland_world::World;
use upland_world::settings::{Lamp, LampKind};

use crate::Error;

/// Light close under a lamp of intensity 1. The noon sun gives about twice this.
const STREET_LAMP: f32 = 1.2;

/// It stands on the ground without its edits, or at 0 m over a hole or off the map.
pub(crate) fn lamp(world: &World, lamp: &Lamp) -> Result<Node, Error> {
    let [x, z] = lamp.position;
    let ground =
        f64::from(world.terrain().unedited().height_at(x, z).map_err(upland_world::Error::from)?.unwrap_or(0.0));
    let range = lamp.range / Light::REACH;
    let kind = match lamp.kind {
        LampKind::Spot => LightKind::Spot { range, angle: lamp.angle.to_radians() },
        _ => LightKind::Point { range },
    };
    let color = lamp.color.map(|part| (f32::from(part) / 255.0).powi(2) * lamp.intensity * STREET_LAMP);
    let aim = UnitQuaternion::from_euler_angles(lamp.pitch.to_radians(), lamp.yaw.to_radians(), 0.0);
    Ok(Node::new(Light::new(kind, color)).at([x, ground + lamp.lift, z]).turned(aim))
}
