//! What in the daylight depends on where the camera is: the valley's floor, the water, and how used the eye is to the light.

use std::task::Poll;

use nalgebra::{Point3, Vector3};
use upland_heightfield::{Area, Error, Ground};
use upland_mesh::Loading;
use upland_scene::Daylight;
use upland_world::{Sampling, World};

use crate::sky;
use crate::structures::inland_water;

/// Metres between the points at which the lowest ground is looked for, and how many lie to each side of the eye.
const VALLEY_STEP: f64 = 600.0;
const VALLEY_POINTS: i32 = 5;

/// Metres within which a lake may be the one that mirrors.
const MIRROR_REACH: f64 = 2500.0;

/// The light on level ground that needs no adapting to.
const USUAL_LIGHT: f32 = 1.9;

/// Seconds in which the eye gets two thirds used to new light.
const ADAPTING_TIME: f64 = 1.2;

/// Metres up to which trees close over the eye.
const CANOPY_HEIGHT: f64 = 12.0;

/// `seconds` is the time since the last call. Without it, the eye adapts at once.
pub(crate) fn follow(
    daylight: &mut Daylight,
    world: &World,
    eye: Point3<f64>,
    seconds: Option<f64>,
    loading: Loading,
) -> Result<(), Error> {
    daylight.valley_floor = Some(valley_floor(world, eye)?);
    let features = world.features();
    let surface = features.inland_water_over(eye.xz().into()).filter(|surface| surface.level > eye.y);
    daylight.immersion = surface.map(|surface| sky::water(&inland_water(world), surface.level));

    let width_on_screen = |area: Area| {
        let [x, z] = [0, 1].map(|axis| eye.xz()[axis].clamp(area.min[axis], area.max[axis]) - eye.xz()[axis]);
        (area.max[0] - area.min[0]).max(area.max[1] - area.min[1]) / (x.hypot(z) + 10.0)
    };
    let lakes = features.lakes_in(Area::around(eye.x, eye.z, MIRROR_REACH));
    let below = lakes.into_iter().filter(|lake| lake.level() < eye.y);
    let largest = below.max_by(|a, b| width_on_screen(a.extent()).total_cmp(&width_on_screen(b.extent())));
    daylight.mirror_level = largest.map(|lake| lake.level());

    if let Poll::Ready(ground) = coarse_ground(world, eye, loading)? {
        let wanted = adaptation(daylight, ground.map_or(0.0, |ground| canopy_over(world, eye, ground)));
        let share = seconds.map_or(1.0, |seconds| 1.0 - (-seconds / ADAPTING_TIME).exp());
        daylight.adaptation += (wanted - daylight.adaptation) * share as f32;
    }
    Ok(())
}

/// A soft minimum, so that it moves smoothly with the eye.
fn valley_floor(world: &World, eye: Point3<f64>) -> Result<f64, Error> {
    const SOFTNESS: f64 = 50.0;
    let layout = world.terrain().layout();
    let overview = world.terrain().tile(layout.root())?;
    let offsets = || (-VALLEY_POINTS..=VALLEY_POINTS).map(|step| f64::from(step) * VALLEY_STEP);
    let points = offsets().flat_map(|south| offsets().map(move |east| layout.clamp(eye.x + east, eye.z + south)));
    let heights: Vec<f64> = points.filter_map(|[x, z]| Some(overview.ground_at(x, z)?.height)).collect();
    let Some(lowest) = heights.iter().copied().reduce(f64::min) else { return Ok(overview.bounds().lowest.into()) };
    let weights = heights.iter().map(|height| ((lowest - height) / SOFTNESS).exp());
    let floor =
        weights.clone().zip(&heights).map(|(weight, height)| weight * height).sum::<f64>() / weights.sum::<f64>();
    Ok(world.water_level().map_or(floor, |sea| floor.max(sea)))
}

fn coarse_ground(world: &World, eye: Point3<f64>, loading: Loading) -> Result<Poll<Option<Ground>>, Error> {
    let terrain = world.terrain();
    let level = terrain.layout().level_with_spacing(16.0).min(terrain.layout().root().level);
    let Some(key) = terrain.layout().tile_at(level, eye.x, eye.z) else { return Ok(Poll::Ready(None)) };
    let tile = if loading == Loading::Wait { Poll::Ready(terrain.tile(key)) } else { terrain.poll_tile(key, 1000.0) };
    Ok(tile?.map(|tile| tile.ground_at(eye.x, eye.z)))
}

/// The share of the sky that trees hide from the eye.
fn canopy_over(world: &World, eye: Point3<f64>, ground: Ground) -> f32 {
    let spot = Sampling {
        first: eye.xz().into(),
        spacing: [4.0; 2],
        size: [1, 1],
        heights: &[ground.height as f32],
        steepness: &[ground.steepness() as f32],
    };
    let lowness = (2.0 - (eye.y - ground.height) / CANOPY_HEIGHT).clamp(0.0, 1.0) as f32;
    if lowness > 0.0 { lowness * world.tree_cover(&spot)[0] } else { 0.0 }
}

/// An eye makes up for only a part of any change, so dusk and woods still look dark.
fn adaptation(daylight: &Daylight, canopy: f32) -> f32 {
    let key = daylight.key_light();
    let level =
        Vector3::from(key.color) * key.direction.y.max(0.0) * (1.0 - 0.55 * canopy) + Vector3::from(daylight.skylight);
    (USUAL_LIGHT / level.dot(&Vector3::new(0.3, 0.55, 0.15)).max(1e-3)).powf(0.25).clamp(0.85, 1.8)
}
