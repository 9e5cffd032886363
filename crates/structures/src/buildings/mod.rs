//! A house from its footprint: a plinth down to the lowest ground, storeys from the highest, and a `roof`.

mod distant;
mod roof;
mod wings;

use glam::{DVec2, DVec3};
use upland_features::{Building, Features, Outlined, Roof};
use upland_heightfield::{Area, Error};

use crate::builder::{Builder, Detail, Material};
use crate::finish::{Color, Finish, LIT_BAYS};
use crate::ground::{GroundReader, at_height};
use crate::plane::edges;
use crate::random::draw_at;

/// Metres of wall to each window, and the least wall that has one.
const BAY: f64 = 3.0;
const NARROWEST_BAY: f64 = 2.1;

/// Metres that the plinth reaches into the ground, so that a simplified hill leaves no gap under it.
const FOOTING: f64 = 2.0;

/// Metres from the highest ground to the floor.
const THRESHOLD: f64 = 0.2;

/// Metres from its middle within which a road draws its door.
const STREET_REACH: f64 = 25.0;

/// A building that spans fewer than this many of the finest things shown is just a box with a roof.
const DISTANT: f64 = 5.0;

const WALLS: [Color; 6] =
    [[240, 234, 220], [232, 218, 190], [226, 204, 160], [222, 196, 176], [212, 208, 198], [244, 240, 232]];
const ROOFS: [Color; 5] = [[176, 102, 74], [156, 88, 68], [186, 120, 86], [112, 110, 114], [132, 98, 82]];
const FLAT_ROOF: Color = [128, 126, 122];
const PLINTH: Material = Material { finish: Finish::Masonry, color: [176, 170, 160] };
const DOOR: Material = Material::plain([92, 62, 42]);
const DOOR_FRAME: Material = Material::plain([186, 180, 168]);

/// The point by which it belongs to a section.
pub(crate) fn anchor(building: &Outlined<Building>) -> DVec2 {
    let bounds = building.polygon.bounds();
    DVec2::from(bounds.min).midpoint(bounds.max.into())
}

/// Metres: about as much as it spans on screen.
pub(crate) fn size(building: &Outlined<Building>) -> f64 {
    let bounds = building.polygon.bounds();
    (DVec2::from(bounds.max) - DVec2::from(bounds.min)).max_element().max(building.settings.wall_height())
}

/// The heights of one building's parts, in metres.
struct Elevation {
    base: f64,
    floor: f64,
    eaves: f64,
    storeys: f64,
}

pub(crate) fn add(
    builder: &mut Builder,
    building: &Outlined<Building>,
    features: &Features,
    ground: &mut GroundReader,
) -> Result<(), Error> {
    let settings = &building.settings;
    let ring: Vec<DVec2> = building.polygon.corners().into_iter().map(DVec2::from).collect();
    let [lowest, highest] = ground_span(&ring, ground)?;
    let elevation = Elevation {
        base: lowest - FOOTING,
        floor: highest + THRESHOLD,
        eaves: highest + settings.wall_height(),
        storeys: settings.storey_count().into(),
    };
    let pick = |colors: &[Color], variant| colors[(draw_at(anchor(building), variant) * colors.len() as f64) as usize];
    let walls = Material { finish: Finish::Facade, color: settings.color.unwrap_or(pick(&WALLS, 0)) };
    let covering = match settings.roof {
        Roof::Flat => Material::plain(settings.roof_color.unwrap_or(FLAT_ROOF)),
        _ => Material { finish: Finish::Tiles, color: settings.roof_color.unwrap_or(pick(&ROOFS, 1)) },
    };

    if size(building) < DISTANT * builder.finest {
        distant::add(builder, &ring, settings.roof, &elevation, roof::Materials { walls, covering });
        return Ok(());
    }
    edges(&ring).for_each(|edge| add_wall(builder, walls, edge, &elevation));
    if builder.detail == Detail::Near {
        add_door(builder, &ring, &elevation, nearest_road(features, anchor(building)), ground)?;
    }
    let wings = if settings.roof == Roof::Flat { vec![ring] } else { wings::split(ring) };
    for wing in &wings {
        roof::add(builder, wing, settings.roof, elevation.eaves, roof::Materials { walls, covering });
    }
    Ok(())
}

/// The lowest and the highest ground along a ring.
fn ground_span(ring: &[DVec2], ground: &mut GroundReader) -> Result<[f64; 2], Error> {
    let step = ground.spacing().min_element().clamp(1.0, 8.0);
    let mut span = [f64::INFINITY, f64::NEG_INFINITY];
    for [from, to] in edges(ring) {
        let count = (from.distance(to) / step).ceil();
        for at in 0..count as u32 {
            let height = ground.height(from.lerp(to, f64::from(at) / count))?;
            span = [span[0].min(height), span[1].max(height)];
        }
    }
    Ok(span)
}

fn bays([from, to]: [DVec2; 2]) -> f64 {
    let length = from.distance(to);
    if length < NARROWEST_BAY { 0.0 } else { (length / BAY).round() }
}

fn outwards([from, to]: [DVec2; 2]) -> DVec3 {
    at_height((from - to).perp().normalize_or_zero(), 0.0)
}

fn upright([from, to]: [DVec2; 2], [bottom, top]: [f64; 2]) -> [DVec3; 4] {
    [at_height(from, bottom), at_height(to, bottom), at_height(to, top), at_height(from, top)]
}

fn add_wall(builder: &mut Builder, walls: Material, edge: [DVec2; 2], elevation: &Elevation) {
    let Elevation { base, floor, eaves, storeys } = *elevation;
    if matches!(builder.detail, Detail::Solid | Detail::Far) {
        return builder.face(walls, &upright(edge, [base, eaves]), outwards(edge));
    }
    builder.face(PLINTH, &upright(edge, [base, floor]), outwards(edge));
    let bays_per_metre = bays(edge) / edge[0].distance(edge[1]);
    // Each wall has other windows lit.
    let [first_bay, first_storey] = [2, 3].map(|variant| (draw_at(edge[0], variant) * f64::from(LIT_BAYS)).floor());
    let uv = |corner: DVec3, _| {
        [
            first_bay + DVec2::new(corner.x, corner.z).distance(edge[0]) * bays_per_metre,
            first_storey + (eaves - corner.y) / (eaves - floor) * storeys,
        ]
    };
    if bays(edge) > 0.0 {
        builder.mapped_face(walls, &upright(edge, [floor, eaves]), outwards(edge), uv);
    } else {
        add_bare_wall(builder, walls, &upright(edge, [floor, eaves]), outwards(edge));
    }
}

/// With no windows.
fn add_bare_wall(builder: &mut Builder, walls: Material, corners: &[DVec3], outwards: DVec3) {
    builder.mapped_face(walls, corners, outwards, |_, _| [0.05; 2]);
}

/// The middle of the nearest road, if one passes close by.
fn nearest_road(features: &Features, point: DVec2) -> Option<DVec2> {
    let roads = features.roads_in(Area::around(point.x, point.y, STREET_REACH));
    let middles = roads.iter().flat_map(|road| road.stations()).map(|station| DVec2::from(station.position));
    let nearest = middles.min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)));
    nearest.filter(|middle| middle.distance(point) < STREET_REACH)
}

/// It covers the window of one bay, where the ground is high enough to need few steps, and the road is near.
fn add_door(
    builder: &mut Builder,
    ring: &[DVec2],
    elevation: &Elevation,
    road: Option<DVec2>,
    ground: &mut GroundReader,
) -> Result<(), Error> {
    let mut best: Option<(f64, [DVec2; 2])> = None;
    for edge in edges(ring).filter(|&edge| bays(edge) > 0.0) {
        let first = (bays(edge) / 2.0).floor();
        let bay = [first, first + 1.0].map(|at| edge[0].lerp(edge[1], at / bays(edge)));
        // On level ground, it is in a long wall.
        let middle = bay[0].midpoint(bay[1]);
        let merit = ground.height(middle)? + 0.01 * bays(edge) - 0.12 * road.map_or(0.0, |road| road.distance(middle));
        best = best.filter(|(most, _)| *most >= merit).or(Some((merit, bay)));
    }
    let Some((_, bay)) = best else { return Ok(()) };
    let storey = (elevation.eaves - elevation.floor) / elevation.storeys;
    let across = |share: f64| [0.5 - share, 0.5 + share].map(|at| bay[0].lerp(bay[1], at));
    let mut slab = |material, share: f64, heights: [f64; 2], depth: f64| {
        let back = upright(across(share), heights);
        builder.loft(material, &[back, back.map(|corner| corner + outwards(bay) * depth)]);
    };
    slab(DOOR_FRAME, 0.3, [elevation.floor, elevation.floor + 0.8 * storey], 0.04);
    slab(DOOR, 0.235, [elevation.floor, elevation.floor + 0.74 * storey], 0.06);
    slab(PLINTH, 0.33, [elevation.base, elevation.floor], 0.25);
    Ok(())
}
