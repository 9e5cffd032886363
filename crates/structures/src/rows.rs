//! The built-in rows: fences, walls, hedges and poles.

use glam::{DVec2, DVec3, Vec3Swizzles};
use upland_features::{Features, RowModel, RowSpan};
use upland_heightfield::{Error, Layout};

use crate::builder::{Builder, Detail, Material};
use crate::finish::{Finish, shaded};
use crate::ground::{GroundReader, at_height};
use crate::plane::mitre;
use crate::random::draw_at;

const TIMBER: [u8; 3] = [122, 104, 84];
const STONE: Material = Material { finish: Finish::Masonry, color: [170, 166, 156] };
const HEDGE: Material = Material { finish: Finish::Leaves, color: [118, 150, 72] };
const WIRE: Material = Material::plain([52, 52, 54]);

/// Metres that everything reaches into the ground.
const FOOTING: f64 = 0.5;

/// Metres, at a scale of 1.
struct Size {
    height: f64,
    half_width: f64,
}

fn size(model: &RowModel) -> Option<Size> {
    match model {
        RowModel::Fence => Some(Size { height: 1.2, half_width: 0.06 }),
        RowModel::Wall => Some(Size { height: 1.1, half_width: 0.32 }),
        RowModel::Hedge => Some(Size { height: 1.7, half_width: 0.55 }),
        RowModel::Poles => Some(Size { height: 8.0, half_width: 0.12 }),
        _ => None,
    }
}

/// Metres; 0 unless it is built in.
pub(crate) fn height(span: &RowSpan) -> f64 {
    size(&span.settings.model).map_or(0.0, |size| size.height * span.settings.scale)
}

/// The point by which it belongs to a section.
pub(crate) fn anchor(span: &RowSpan) -> DVec2 {
    span.posts[span.posts.len() / 2].into()
}

/// A straight piece of a row that stands in a walker's way.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Barrier {
    /// As `[x, z]`. They are the same for a pole.
    pub ends: [[f64; 2]; 2],
    /// Metres.
    pub half_width: f64,
}

/// The solid pieces of a built-in row on the map, as routes see them.
pub fn barriers(span: &RowSpan, features: &Features, layout: Layout) -> Vec<Barrier> {
    let Some(size) = size(&span.settings.model).filter(|_| span.settings.solid) else { return Vec::new() };
    let barrier = |from: DVec2, to: DVec2| Barrier {
        ends: [from.into(), to.into()],
        half_width: size.half_width * span.settings.scale,
    };
    let runs = runs(span, features, layout);
    match span.settings.model {
        RowModel::Poles => runs.iter().flatten().map(|&post| barrier(post, post)).collect(),
        _ => runs.iter().flat_map(|run| run.windows(2)).map(|pair| barrier(pair[0], pair[1])).collect(),
    }
}

/// Its posts, parted wherever it leaves the map or a gap for a road.
fn runs(span: &RowSpan, features: &Features, layout: Layout) -> Vec<Vec<DVec2>> {
    let has_room = |point: DVec2| layout.contains(point.x, point.y) && features.has_room_for_row(point.into());
    let mut runs: Vec<Vec<DVec2>> = vec![Vec::new()];
    for post in span.posts.iter().map(|&post| DVec2::from(post)) {
        let before = runs[runs.len() - 1].last().filter(|_| span.settings.model != RowModel::Poles);
        let is_free = has_room(post);
        if !is_free || before.is_some_and(|before| !has_room(before.midpoint(post))) {
            runs.push(Vec::new());
        }
        runs.last_mut().expect("there is always a run").extend(is_free.then_some(post));
    }
    runs.retain(|run| !run.is_empty());
    runs
}

pub(crate) fn add(
    builder: &mut Builder,
    span: &RowSpan,
    features: &Features,
    ground: &mut GroundReader,
) -> Result<(), Error> {
    let Some(size) = size(&span.settings.model) else { return Ok(()) };
    let scale = span.settings.scale;
    let size = Size { height: size.height * scale, half_width: size.half_width * scale };
    for run in runs(span, features, ground.layout()) {
        let feet = run.iter().map(|&post| ground.point(post)).collect::<Result<Vec<_>, _>>()?;
        match span.settings.model {
            RowModel::Fence => add_fence(builder, &feet, size.height),
            RowModel::Wall => add_mound(builder, STONE, &feet, &size, 0.05),
            RowModel::Hedge => add_mound(builder, HEDGE, &feet, &size, 0.16),
            _ => add_poles(builder, &feet, &size, (!span.is_last).then(|| span.posts[span.posts.len() - 1].into())),
        }
    }
    Ok(())
}

/// For each foot, the level offset that is 1 m to the side of the lines that meet there.
fn sides(feet: &[DVec3]) -> Vec<DVec3> {
    let side = |from: usize| feet.get(from + 1).map(|to| (*to - feet[from]).xz().perp().normalize_or(DVec2::X));
    let at_foot = |at: usize| match (at.checked_sub(1).and_then(side), side(at)) {
        (Some(before), Some(after)) => mitre(before, after),
        (before, after) => before.or(after).unwrap_or(DVec2::X),
    };
    (0..feet.len()).map(|at| at_height(at_foot(at), 0.0)).collect()
}

/// Posts and rails through these points. It is solid between them.
pub(crate) fn add_fence(builder: &mut Builder, feet: &[DVec3], height: f64) {
    let half_post = 0.05 * height;
    let sides = sides(feet);
    let detail = builder.detail;
    let mut rail = |material, half_width: f64, [bottom, top]: [f64; 2]| {
        let section = |(foot, side): (&DVec3, &DVec3)| {
            [(-1.0, bottom), (1.0, bottom), (1.0, top), (-1.0, top)]
                .map(|(across, up)| foot + side * across * half_width + DVec3::Y * up)
        };
        builder.loft(material, &Vec::from_iter(feet.iter().zip(&sides).map(section)));
    };
    if detail == Detail::Solid {
        return rail(Material::plain(TIMBER), half_post, [-FOOTING, height]);
    }
    if detail != Detail::Near {
        // From afar, its rails and posts look like one broader rail.
        return rail(Material::plain(TIMBER), half_post, [0.6 * height, 0.9 * height]);
    }
    for share in [0.28, 0.56, 0.84] {
        rail(Material::plain(TIMBER), 0.35 * half_post, [share - 0.045, share + 0.045].map(|share| share * height));
    }
    for (foot, side) in feet.iter().zip(&sides) {
        let timber = Material::plain(shaded(TIMBER, 0.72 + 0.22 * draw_at(foot.xz(), 3)));
        let side = side.normalize_or(DVec3::X) * half_post;
        builder.beam(timber, [foot - DVec3::Y * FOOTING, foot + DVec3::Y * height], side, side.cross(DVec3::Y));
    }
}

/// A wall or a hedge. Its size wavers by the share `roughness`.
fn add_mound(builder: &mut Builder, material: Material, feet: &[DVec3], size: &Size, roughness: f64) {
    let mut sections: Vec<[DVec3; 6]> = Vec::new();
    for (at, (&foot, side)) in feet.iter().zip(sides(feet)).enumerate() {
        let waver = |variant| 1.0 - roughness * draw_at(foot.xz(), variant);
        // Each end juts out a little, which fills the corner with the next span.
        let inwards = if at == 0 { feet.get(1) } else { feet.get(at - 1).filter(|_| at + 1 == feet.len()) };
        let foot = foot + inwards.map_or(DVec3::ZERO, |next| (foot - next).normalize_or_zero() * 0.6 * size.half_width);
        let top = size.height * waver(4);
        let outline =
            [(-1.0, -FOOTING), (1.0, -FOOTING), (0.95, 0.8 * top), (0.5, top), (-0.5, top), (-0.95, 0.8 * top)];
        let half_width = size.half_width * waver(5);
        sections.push(outline.map(|(across, up)| foot + side * across * half_width + DVec3::Y * up));
    }
    builder.loft(material, &sections);
}

/// The pole at `shared` belongs to the next span, and only has wires led to it.
fn add_poles(builder: &mut Builder, feet: &[DVec3], size: &Size, shared: Option<DVec2>) {
    const WIRE_PIECES: u32 = 6;
    let timber = Material::plain(shaded(TIMBER, 0.7));
    let arms: Vec<[DVec3; 2]> = (feet.iter().zip(sides(feet)))
        .map(|(foot, side)| {
            [-0.1, 0.1].map(|out| foot + (DVec3::Y * 0.93 + side.normalize_or_zero() * out) * size.height)
        })
        .collect();
    for (foot, arm) in feet.iter().zip(&arms).filter(|(foot, _)| Some(foot.xz()) != shared) {
        let side = (arm[1] - arm[0]).normalize_or(DVec3::X) * 0.8 * size.half_width;
        let ahead = side.cross(DVec3::Y);
        builder.beam(timber, [foot - DVec3::Y * FOOTING, foot + DVec3::Y * size.height], side, ahead);
        if builder.detail != Detail::Solid {
            builder.beam(timber, [arm[0] - side, arm[1] + side], ahead * 0.5, DVec3::Y * 0.45 * size.half_width);
        }
    }
    if builder.detail != Detail::Near {
        return;
    }
    for [from, to] in arms.windows(2).flat_map(|pair| [0, 1].map(|end| [pair[0][end], pair[1][end]])) {
        let up = DVec3::Y * 0.12 * size.half_width;
        let side = (to - from).normalize_or_zero().cross(up);
        let sections = (0..=WIRE_PIECES).map(|at| f64::from(at) / f64::from(WIRE_PIECES)).map(|share| {
            let point = from.lerp(to, share) - DVec3::Y * 0.08 * from.distance(to) * share * (1.0 - share);
            [point + up, point - up + side, point - up - side]
        });
        builder.loft(WIRE, &Vec::from_iter(sections));
    }
}
