//! A rally car, which faces +Z as glTF's models do. Its wheels are where the default vehicle has them.

use std::f32::consts::TAU;
use std::sync::Arc;

use anyhow::Result;
use nalgebra::Vector3;
use upland_mesh::{Bone, BoneId, Geometry, Part, Pbr, Rig, RigPart, Skeleton, Vertex};

type Point = Vector3<f32>;
/// Linear, as glTF has a vertex's.
type Color = [u8; 3];

const BLUE: Color = [10, 62, 160];
const WHITE: Color = [236, 236, 230];
const ORANGE: Color = [255, 84, 6];
const BLACK: Color = [9, 9, 10];
const GLASS: Color = [9, 14, 20];
const STEEL: Color = [120, 122, 126];
const RUBBER: Color = [10, 10, 11];

/// Metres: from the middle to each axle and to each wheel, and of a wheel's and an arch's radius.
const AXLE: f32 = 1.25;
const TRACK: f32 = 0.78;
const WHEEL: f32 = 0.33;
const ARCH: f32 = 0.4;

const NOSE: f32 = 2.0;
const TAIL: f32 = -1.95;

/// Triangles of one finish.
#[derive(Default)]
struct Shell {
    vertices: Vec<Vertex>,
    triangles: Vec<[u32; 3]>,
}

impl Shell {
    /// A convex face, whose corners go anticlockwise as seen from where their normals point.
    fn face(&mut self, [red, green, blue]: Color, corners: &[(Point, Point)]) {
        let first = self.vertices.len() as u32;
        let vertex = |(position, normal): &(Point, Point)| {
            Vertex::new((*position).into()).with_normal((*normal).into()).with_color([red, green, blue, 255])
        };
        self.vertices.extend(corners.iter().map(vertex));
        self.triangles.extend((2..corners.len() as u32).map(|at| [first, first + at - 1, first + at]));
    }

    /// A flat one, whose corners go either way.
    fn flat(&mut self, color: Color, outwards: Point, corners: &[Point]) {
        let area: Point = corners.windows(2).map(|pair| (pair[0] - corners[0]).cross(&(pair[1] - corners[0]))).sum();
        let mut corners: Vec<_> = corners.iter().map(|&corner| (corner, area.normalize())).collect();
        if area.dot(&outwards) < 0.0 {
            corners.reverse();
            corners.iter_mut().for_each(|(_, normal)| *normal = -*normal);
        }
        self.face(color, &corners);
    }

    /// A box, pitched about X by `tilt` radians.
    fn block(&mut self, color: Color, middle: [f32; 3], size: [f32; 3], tilt: f32) {
        let turn = nalgebra::Rotation3::from_axis_angle(&Point::x_axis(), tilt);
        let half = |axis: usize| turn * Point::ith(axis % 3, size[axis % 3] / 2.0);
        for (axis, sign) in (0..3).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]) {
            let centre = Point::from(middle) + half(axis) * sign;
            let corners = [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)];
            self.flat(
                color,
                half(axis) * sign,
                &corners.map(|(u, v)| centre + half(axis + 1) * u + half(axis + 2) * v),
            );
        }
    }

    /// A solid of revolution about `axis`. Its profile is distances along that, with radii, and keeps the solid on its
    /// right. Each of its pieces has a hard edge.
    fn lathe(&mut self, color: Color, middle: Point, axis: Point, sides: u32, profile: &[[f32; 2]]) {
        for (pair, side) in profile.windows(2).flat_map(|pair| (0..sides).map(move |side| (pair, side))) {
            let corner = |[along, radius]: [f32; 2], side: u32| {
                let (sine, cosine) = (side as f32 / sides as f32 * TAU).sin_cos();
                let out = Point::y() * cosine + axis.cross(&Point::y()) * sine;
                let normal = out * (pair[1][0] - pair[0][0]) - axis * (pair[1][1] - pair[0][1]);
                (middle + axis * along + out * radius, normal.normalize())
            };
            let corners =
                [corner(pair[0], side), corner(pair[0], side + 1), corner(pair[1], side + 1), corner(pair[1], side)];
            self.face(color, &corners);
        }
    }

    /// With its mirror image in X.
    fn mirrored(mut self) -> Self {
        let count = self.vertices.len() as u32;
        let flip = |[x, y, z]: [f32; 3]| [-x, y, z];
        let image = |vertex: &Vertex| {
            Vertex::new(flip(vertex.position)).with_normal(flip(vertex.normal)).with_color(vertex.color)
        };
        self.vertices.extend(Vec::from_iter(self.vertices.iter().map(image)));
        self.triangles.extend(Vec::from_iter(self.triangles.iter().map(|[a, b, c]| [a, c, b].map(|at| at + count))));
        self
    }

    fn part(self, roughness: f32, emissive: [f32; 3]) -> Result<Part> {
        let mut part = Part::new(Geometry::new(self.vertices, self.triangles)?);
        let mut pbr = Pbr::default();
        pbr.metallic = 0.0;
        pbr.roughness = roughness;
        pbr.emissive = emissive;
        part.pbr = Some(Arc::new(pbr));
        Ok(part)
    }
}

/// Lays smooth faces over sections that go from back to front, each of which goes from its side to its top.
fn loft(sections: &[Vec<Point>], mut face: impl FnMut(usize, usize, [(Point, Point); 4])) {
    let last = sections[0].len() - 1;
    let corner = |section: usize, at: usize| {
        let along = sections[(section + 1).min(sections.len() - 1)][at] - sections[section.saturating_sub(1)][at];
        let over =
            if at == last { -Point::x() } else { sections[section][at + 1] - sections[section][at.saturating_sub(1)] };
        (sections[section][at], over.cross(&along).try_normalize(1e-9).unwrap_or(Point::y()))
    };
    for (section, at) in (0..sections.len() - 1).flat_map(|section| (0..last).map(move |at| (section, at))) {
        face(
            section,
            at,
            [corner(section, at), corner(section, at + 1), corner(section + 1, at + 1), corner(section + 1, at)],
        );
    }
}

/// Straight between its keys.
fn curve(keys: &[[f32; 2]], z: f32) -> f32 {
    let at = keys.partition_point(|key| key[0] < z).clamp(1, keys.len() - 1);
    let [[from, low], [to, high]] = [keys[at - 1], keys[at]];
    low + (high - low) * (z - from) / (to - from)
}

/// The height of the bottom of the windows, and of the bonnet.
fn waist(z: f32) -> f32 {
    curve(&[[TAIL, 0.93], [-1.85, 0.97], [0.85, 0.93], [1.45, 0.875], [1.8, 0.81], [1.93, 0.75], [NOSE, 0.67]], z)
}

/// The left half of the body below its windows.
fn body_section(z: f32) -> Vec<Point> {
    let from_axle = (z.abs() - AXLE).abs();
    let floor = curve(&[[TAIL, 0.38], [-1.65, 0.27], [1.65, 0.24], [NOSE, 0.29]], z);
    let sill = if from_axle < ARCH - 1e-4 { WHEEL + (ARCH * ARCH - from_axle * from_axle).sqrt() } else { floor };
    let side =
        curve(&[[TAIL, 0.72], [-1.85, 0.8], [-1.65, 0.83], [1.65, 0.83], [1.85, 0.78], [1.95, 0.7], [NOSE, 0.6]], z);
    let flared = side + 0.09 * ((0.62 - from_axle) / 0.2).clamp(0.0, 1.0);
    let top = waist(z);
    let outline = [
        [flared - 0.01, sill],
        [flared, (sill + 0.025).max(floor + 0.09)],
        [flared, (sill + 0.045).max(top - 0.25)],
        [flared.midpoint(side) + 0.01, (sill + 0.07).max(top - 0.18)],
        [side - 0.015, top - 0.05],
        [side - 0.09, top],
        [0.3, top + 0.03],
        [0.24, top + 0.033],
        [0.0, top + 0.04],
    ];
    outline.into_iter().map(|[x, y]| Point::new(x, y, z)).collect()
}

fn add_body(paint: &mut Shell, trim: &mut Shell) {
    let arch = |axle: f32| (0..=10).map(move |step| axle - ARCH * (step as f32 / 10.0 * TAU / 2.0).cos());
    let places = [TAIL, -1.85, -1.75].into_iter().chain(arch(-AXLE)).chain([-0.63, 0.0, 0.63]).chain(arch(AXLE));
    let sections: Vec<Vec<Point>> = places.chain([1.8, 1.88, 1.95, NOSE]).map(body_section).collect();
    loft(&sections, |_, band, corners| match band {
        0 => trim.face(BLACK, &corners),
        2 | 6 => paint.face(ORANGE, &corners),
        7 => paint.face(WHITE, &corners),
        _ => paint.face(BLUE, &corners),
    });
    for (section, outwards) in [(&sections[0], -Point::z()), (&sections[sections.len() - 1], Point::z())] {
        let foot = Point::new(0.0, section[0].y, section[0].z);
        paint.flat(BLUE, outwards, &[&[foot], &section[..]].concat());
    }
    trim.block(BLACK, [0.31, 0.53, 0.0], [0.62, 0.54, 3.5], 0.0);
    trim.block(BLACK, [0.41, 0.47, 0.0], [0.8, 0.42, 1.68], 0.0);
    for z in [-1.72, 1.72] {
        trim.block(BLACK, [0.4, 0.52, z], [0.78, 0.42, 0.12], 0.0);
    }
}

fn add_cabin(paint: &mut Shell, glass: &mut Shell) {
    // Along it, and the height of the roof there.
    let stations =
        [[-1.86, 0.0], [-1.8, 1.05], [-1.46, 1.34], [-1.36, 1.38], [-1.1, 1.4], [-0.48, 1.42], [-0.38, 1.42]];
    let stations = stations.into_iter().chain([[0.08, 1.39], [0.18, 1.355], [0.82, 0.99], [0.9, 0.0]]);
    let section = |[z, roof]: [f32; 2]| {
        let foot = waist(z) - 0.01;
        let share = ((roof - foot) / 0.47).clamp(0.02, 1.0);
        let outline = [[0.0, 0.0], [0.015, 0.1], [0.13, 0.84], [0.19, 0.97], [0.44, 1.03], [0.5, 1.04], [0.74, 1.05]];
        let point = |[inset, up]: [f32; 2]| {
            let x = if inset < 0.2 { 0.74 - inset * (0.4 + 0.6 * share) } else { 0.74 - inset };
            Point::new(x, foot + 0.47 * share * up, z)
        };
        outline.into_iter().map(point).collect()
    };
    loft(&Vec::from_iter(stations.map(section)), |section, band, corners| match (section, band) {
        (4 | 6..=8, 1) | (1 | 8, 3..) => glass.face(GLASS, &corners),
        (5, 1) | (9, _) => paint.face(BLACK, &corners),
        (_, 4) => paint.face(ORANGE, &corners),
        (_, 5) => paint.face(WHITE, &corners),
        _ => paint.face(BLUE, &corners),
    });
}

fn add_fittings(paint: &mut Shell, trim: &mut Shell) {
    // The wing, its end plate and its stay; the roof's scoop; and a mirror.
    paint.block(WHITE, [0.36, 1.41, -1.72], [0.72, 0.025, 0.32], 0.2);
    paint.block(ORANGE, [0.72, 1.39, -1.72], [0.025, 0.17, 0.38], 0.2);
    trim.block(BLACK, [0.45, 1.33, -1.57], [0.03, 0.1, 0.3], 0.35);
    paint.block(WHITE, [0.08, 1.435, -0.14], [0.16, 0.06, 0.3], -0.12);
    trim.block(BLACK, [0.065, 1.455, 0.01], [0.13, 0.035, 0.012], -0.12);
    paint.block(ORANGE, [0.85, 1.0, 0.6], [0.2, 0.1, 0.07], 0.0);
    // The grille, splitter, rear bumper, number plate and exhaust.
    trim.block(BLACK, [0.24, 0.44, NOSE], [0.48, 0.17, 0.02], 0.0);
    trim.block(BLACK, [0.36, 0.28, 1.9], [0.72, 0.04, 0.28], 0.0);
    trim.block(BLACK, [0.36, 0.44, TAIL], [0.72, 0.15, 0.07], 0.0);
    paint.block(WHITE, [0.12, 0.64, TAIL], [0.24, 0.12, 0.02], 0.0);
    trim.lathe(STEEL, Point::new(0.48, 0.35, TAIL), -Point::z(), 10, &[[-0.2, 0.05], [0.07, 0.05], [0.07, 0.04]]);
    trim.lathe(BLACK, Point::new(0.48, 0.35, TAIL), -Point::z(), 10, &[[0.06, 0.04], [0.06, 0.0]]);
    // The door's panel, with two peaks on it.
    let on_door =
        |lift: f32, corners: &[[f32; 2]]| Vec::from_iter(corners.iter().map(|&[z, y]| Point::new(0.842 + lift, y, z)));
    paint.flat(WHITE, Point::x(), &on_door(0.0, &[[-0.36, 0.39], [0.4, 0.39], [0.4, 0.76], [-0.36, 0.76]]));
    paint.flat(BLUE, Point::x(), &on_door(0.003, &[[-0.28, 0.45], [0.16, 0.45], [-0.06, 0.71]]));
    paint.flat(ORANGE, Point::x(), &on_door(0.006, &[[0.0, 0.45], [0.32, 0.45], [0.16, 0.63]]));
}

fn headlamps(trim: &mut Shell) -> Shell {
    let mut lenses = Shell::default();
    for (middle, radius) in [([0.13, 0.66, 2.04], 0.1), ([0.36, 0.64, 2.03], 0.09), ([0.6, 0.62, 1.99], 0.075)] {
        let housing = [[-0.16, 0.0], [-0.12, radius], [0.0, radius + 0.015], [0.0, radius]];
        trim.lathe(BLACK, middle.into(), Point::z(), 12, &housing);
        lenses.lathe([255, 246, 214], middle.into(), Point::z(), 12, &[[0.0, radius], [0.02, 0.0]]);
    }
    lenses
}

/// `side` is the sign of its x.
fn wheel(side: f32) -> Shell {
    let mut shell = Shell::default();
    let out = Point::x() * side;
    let tyre = [[-0.12, 0.0], [-0.12, 0.3], [-0.09, WHEEL], [0.09, WHEEL], [0.125, 0.29], [0.12, 0.225]];
    shell.lathe(RUBBER, Point::zeros(), out, 20, &tyre);
    shell.lathe(WHITE, Point::zeros(), out, 20, &[[0.12, 0.225], [0.125, 0.205], [0.06, 0.195]]);
    shell.lathe(BLACK, Point::zeros(), out, 20, &[[0.06, 0.195], [0.06, 0.0]]);
    shell.lathe(ORANGE, Point::zeros(), out, 10, &[[0.09, 0.06], [0.125, 0.045], [0.125, 0.0]]);
    for (sine, cosine) in (0..6).map(|spoke| (spoke as f32 / 6.0 * TAU).sin_cos()) {
        let along = Point::new(0.0, cosine, sine);
        let corner = |[radius, aside, lift]: [f32; 3]| along * radius + along.cross(&out) * aside + out * lift;
        let corners = [[0.03, -0.032, 0.1], [0.21, -0.024, 0.118], [0.21, 0.024, 0.118], [0.03, 0.032, 0.1]];
        shell.flat(WHITE, out, &corners.map(corner));
    }
    shell
}

pub(super) fn car() -> Result<Rig> {
    let mut paint = Shell::default();
    let mut trim = Shell::default();
    let mut glass = Shell::default();
    let mut tail_lamps = Shell::default();
    add_body(&mut paint, &mut trim);
    add_cabin(&mut paint, &mut glass);
    add_fittings(&mut paint, &mut trim);
    let headlamps = headlamps(&mut trim);
    tail_lamps.block([110, 4, 4], [0.54, 0.8, TAIL], [0.3, 0.12, 0.03], 0.0);
    let mut brake_lamps = Shell::default();
    brake_lamps.block([255, 8, 4], [0.54, 0.8, TAIL], [0.31, 0.13, 0.04], 0.0);

    let mut bones = vec![Bone::new("body", None, Point::zeros()), Bone::new("brake-lights", None, Point::zeros())];
    let mut parts = Vec::new();
    for (shell, roughness, emissive, bone) in [
        (paint, 0.35, [0.0; 3], 0),
        (trim, 0.8, [0.0; 3], 0),
        (glass, 0.12, [0.0; 3], 0),
        (headlamps, 0.2, [1.0, 0.92, 0.7], 0),
        (tail_lamps, 0.3, [0.25, 0.005, 0.005], 0),
        (brake_lamps, 0.3, [2.2, 0.02, 0.01], 1),
    ] {
        parts.push(RigPart::rigid(shell.mirrored().part(roughness, emissive)?, BoneId::new(bone)));
    }
    for (end, z) in [("front", AXLE), ("back", -AXLE)] {
        for (side, sign) in [("left", 1.0), ("right", -1.0)] {
            parts.push(RigPart::rigid(wheel(sign).part(0.75, [0.0; 3])?, BoneId::new(bones.len())));
            bones.push(Bone::new(format!("wheel-{end}-{side}"), None, [TRACK * sign, WHEEL, z]));
        }
    }
    Ok(Rig::new(Skeleton::new(bones)?, parts)?)
}
