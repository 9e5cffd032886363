//! What is under the cursor, and where things are.

use egui::Pos2;
use nalgebra::{Point3, Vector3};
use upland_app::heightfield::{Area, Placement, Placements, Ray};
use upland_app::mesh::Bounds;
use upland_app::world::World;
use upland_app::world::features::{Feature, FeatureId, Features};

use super::{REACH, is_outline};
use crate::Error;
use crate::brushes::along_segment;
use crate::view::{Drape, Viewpoint};

/// Metres from the eye within which things that stand against the sky can be picked.
const SKY_RANGE: f64 = 1000.0;

/// Metres that a prop may reach from its position, and still be picked there.
const PROP_REACH: f64 = 80.0;

/// The line that a feature follows: a road's or a river's curve, a row's posts, or a closed outline.
pub(crate) fn trace(features: &Features, id: FeatureId) -> Vec<[f64; 2]> {
    let Some(feature) = features.get(id) else { return Vec::new() };
    let points = feature.points();
    match feature {
        Feature::Road(_) | Feature::River(_) => features.stations(id).map(|station| station.position).collect(),
        Feature::Row(_) => features.row_spans(id).flat_map(|span| span.posts.iter().copied()).collect(),
        _ if is_outline(feature.kind()) && points.len() > 1 => points.iter().chain(points.first()).copied().collect(),
        _ => points.to_vec(),
    }
}

/// Where the icon of a thing with no shape of its own is drawn. `None` for any other.
pub(crate) fn icon_position(feature: &Feature, drape: &Drape) -> Option<Point3<f64>> {
    match feature {
        Feature::Lamp(lamp) => Some(drape.at(lamp.position) + Vector3::y() * lamp.lift),
        Feature::SoundSource(sound) => Some(drape.at(sound.position?) + Vector3::y() * sound.lift),
        Feature::Emitter(emitter) => Some(drape.at(emitter.position?) + Vector3::y() * emitter.lift),
        Feature::Marker(marker) => Some(drape.at(marker.position?)),
        _ => None,
    }
}

/// The corners of a prop's own box, with x changing fastest and z slowest.
pub(crate) fn prop_corners(world: &World, id: FeatureId) -> Option<[Point3<f64>; 8]> {
    let placed = world.placed_models(&[id]).ok()?.pop()?;
    let Bounds { min, max } = placed.model.bounds()?;
    Some(std::array::from_fn(|corner| {
        let own = Point3::from([0, 1, 2].map(|axis| if corner >> axis & 1 == 0 { min[axis] } else { max[axis] }));
        placed.pose * (own * placed.scale)
    }))
}

/// The box round some features.
pub(crate) fn bounds(world: &World, ids: impl IntoIterator<Item = FeatureId>, drape: &Drape) -> Option<Bounds> {
    let features = world.features();
    let corners = |id: FeatureId| -> Vec<Point3<f64>> {
        match features.get(id) {
            Some(Feature::Prop(_)) => prop_corners(world, id).into_iter().flatten().collect(),
            Some(feature) => feature.points().iter().map(|&point| drape.at(point)).collect(),
            None => Vec::new(),
        }
    };
    Bounds::of(ids.into_iter().flat_map(corners))
}

/// Icons come first, then what stands on the ground, and then what lies on it, the narrowest first.
pub(crate) fn feature_at(world: &World, view: &Viewpoint, at: Pos2) -> Option<FeatureId> {
    let features = world.features();
    let drape = Drape::new(world.terrain(), view.pose.position);
    let ground = view.ground(world.terrain(), at);
    let ray = view.ray(at);
    let ray = ray.limited_to(ground.map_or(SKY_RANGE, |ground| (ground - ray.origin()).norm() + 1.0));
    let [from, to] = [0.0, ray.length()].map(|distance| ray.point_at(distance).xz().into());
    let near_ray = || {
        let is_near = move |point: &[f64; 2]| along_segment(*point, from, to).1 < PROP_REACH;
        features.iter().filter(move |(_, feature)| feature.points().iter().any(is_near))
    };
    let icons = near_ray().filter_map(|(id, feature)| {
        let distance = view.project(icon_position(feature, &drape)?)?.distance(at);
        (distance < 1.4 * REACH).then_some((id, distance.into()))
    });
    let standing = near_ray().filter_map(|(id, feature)| Some((id, distance_to(world, id, feature, &ray, &drape)?)));
    least(icons).or_else(|| least(standing)).or_else(|| lying_at(&features, view, ground?))
}

fn least(ranked: impl Iterator<Item = (FeatureId, f64)>) -> Option<FeatureId> {
    ranked.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(id, _)| id)
}

/// Metres along a ray to a prop's box or a building.
fn distance_to(world: &World, id: FeatureId, feature: &Feature, ray: &Ray, drape: &Drape) -> Option<f64> {
    match feature {
        Feature::Prop(_) => {
            let placed = world.placed_models(&[id]).ok()?.pop()?;
            let Bounds { min, max } = placed.model.bounds()?;
            let inverse = placed.pose.inverse();
            let own = Ray::new(inverse * ray.origin(), inverse * ray.direction()).limited_to(ray.length());
            own.clip(min * placed.scale, max * placed.scale).map(|[entry, _]| entry)
        }
        Feature::Building(building) => {
            let Bounds { min, max } = Bounds::of(building.outline.iter().map(|&corner| drape.at(corner)))?;
            let [entry, exit] = ray.clip(min, max + Vector3::y() * (building.wall_height() + 2.0))?;
            let mut along = (0..=16).map(|step| entry + (exit - entry) * f64::from(step) / 16.0);
            along.find(|&distance| encloses(&building.outline, ray.point_at(distance).xz().into()))
        }
        _ => None,
    }
}

fn lying_at(features: &Features, view: &Viewpoint, ground: Point3<f64>) -> Option<FeatureId> {
    let reach = f64::from(REACH) * view.metres_per_point(ground) / 2.0;
    let here = [ground.x, ground.z];
    let area = Area::around(ground.x, ground.z, reach + 1.0);
    let rows = features.rows_in(area).into_iter().filter_map(|span| {
        let is_near = span.posts.windows(2).any(|pair| along_segment(here, pair[0], pair[1]).1 < reach + 1.0);
        is_near.then_some(span.id)
    });
    let ways = features.roads_in(area).into_iter().chain(features.rivers_in(area));
    let ways = ways.filter(|stretch| stretch.distance_outside(here) < reach).map(|stretch| stretch.id());
    let lakes = features.lakes_in(area).into_iter().filter(|lake| lake.covers(here)).map(|lake| lake.id());
    let outlines =
        features.iter().filter(|(_, feature)| is_outline(feature.kind()) && encloses(feature.points(), here));
    let smallest = || least(outlines.map(|(id, feature)| (id, area_within(feature.points()))));
    rows.chain(ways).chain(lakes).next().or_else(smallest)
}

fn sides(outline: &[[f64; 2]]) -> impl Iterator<Item = ([f64; 2], [f64; 2])> {
    outline.iter().copied().zip(outline.iter().copied().cycle().skip(1))
}

fn encloses(outline: &[[f64; 2]], [x, z]: [f64; 2]) -> bool {
    let is_crossed = |(a, b): &([f64; 2], [f64; 2])| {
        (a[1] > z) != (b[1] > z) && x < a[0] + (z - a[1]) / (b[1] - a[1]) * (b[0] - a[0])
    };
    sides(outline).filter(is_crossed).count() % 2 == 1
}

fn area_within(outline: &[[f64; 2]]) -> f64 {
    sides(outline).map(|(a, b)| a[0] * b[1] - a[1] * b[0]).sum::<f64>().abs() / 2.0
}

/// The nearest tree, bush or boulder whose crown or trunk is under the cursor.
pub(crate) fn plant_at(world: &World, view: &Viewpoint, at: Pos2) -> Result<Option<Placement>, Error> {
    /// Metres along the ray, back from the ground, in which plants are looked for.
    const RANGE: f64 = 120.0;
    let ray = view.ray(at);
    let end = view.ground(world.terrain(), at).map_or(RANGE, |ground| (ground - ray.origin()).norm());
    let [from, to] = [(end - RANGE).max(0.0), end].map(|distance| ray.point_at(distance).xz());
    let area = Area { min: from.inf(&to).into(), max: from.sup(&to).into() }.grown(10.0);
    let mut plants = Vec::new();
    for kind in world.plants().iter().filter(|kind| kind.tallest() >= 1.0) {
        kind.within(area, 0, &mut plants)?;
    }
    let depth = |plant: &Placement| {
        let height = f64::from(plant.height);
        let [foot, top] = [0.0, height].map(|up| view.project(plant.position + Vector3::y() * up));
        let [at, foot, top] = [at, foot?, top?].map(|point| [point.x, point.y].map(f64::from));
        let radius = (0.2 * height).max(0.8) / view.metres_per_point(plant.position);
        (along_segment(at, foot, top).1 < radius.max(4.0)).then(|| (plant.position - ray.origin()).norm())
    };
    let hit = plants.into_iter().filter_map(|plant| Some((depth(&plant)?, plant)));
    Ok(hit.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, plant)| plant))
}
