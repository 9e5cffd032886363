//! Flat faces, gathered by finish.

use glam::DVec3;
use upland_mesh::Vertex;

use crate::finish::{Color, Finish};
use crate::surfaces::Sheet;

/// What a structure is being made for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Detail {
    /// To be bumped into. It has no gaps, and no trim.
    Solid,
    /// With doors, chimneys and wires.
    Near,
    Middle,
    /// With colours in place of pictures.
    Far,
}

#[derive(Clone, Copy)]
pub(crate) struct Material {
    pub(crate) finish: Finish,
    pub(crate) color: Color,
}

impl Material {
    pub(crate) const fn plain(color: Color) -> Self {
        Self { finish: Finish::Plain, color }
    }
}

pub(crate) struct Builder {
    pub(crate) detail: Detail,
    /// Metres across the least thing worth making.
    pub(crate) finest: f64,
    origin: DVec3,
    /// In the order of [`Finish::ALL`].
    pub(crate) sheets: [Sheet<Vertex>; Finish::ALL.len()],
}

impl Builder {
    pub(crate) fn solid(origin: DVec3) -> Self {
        Self { detail: Detail::Solid, finest: 0.0, origin, sheets: Default::default() }
    }

    /// For a picture in which the least thing worth showing is `finest` metres across.
    pub(crate) fn showing(origin: DVec3, finest: f64) -> Self {
        let detail = match finest {
            ..0.3 => Detail::Near,
            ..1.5 => Detail::Middle,
            _ => Detail::Far,
        };
        Self { detail, finest, origin, sheets: Default::default() }
    }

    /// Faces that share their corners, and so their shading, in the colour that `material` has from afar. Each corner
    /// is a point and its normal, and fronts are counter-clockwise.
    pub(crate) fn smooth(&mut self, material: Material, corners: &[[DVec3; 2]], triangles: &[[u32; 3]]) {
        let [red, green, blue] = material.finish.averaged(material.color);
        let sheet = &mut self.sheets[Finish::Plain as usize];
        let first = sheet.vertices.len() as u32;
        sheet.vertices.extend(corners.iter().map(|&[point, normal]| {
            Vertex::new((point - self.origin).as_vec3().into())
                .with_normal(normal.normalize_or(DVec3::Y).as_vec3().into())
                .with_color([red, green, blue, 255])
        }));
        sheet.triangles.extend(triangles.iter().map(|corners| corners.map(|corner| first + corner)));
    }

    /// A convex polygon, whose front is on the side of `outwards`. Its picture is upright on it.
    pub(crate) fn face(&mut self, material: Material, corners: &[DVec3], outwards: DVec3) {
        let origin = self.origin;
        self.mapped_face(material, corners, outwards, |corner, normal| {
            let right = DVec3::Y.cross(normal).try_normalize().unwrap_or(DVec3::X);
            [right, right.cross(normal)].map(|axis| (corner - origin).dot(axis) / material.finish.repeat())
        });
    }

    /// The same, with the texture coordinates that `uv` gives for a corner and the normal.
    pub(crate) fn mapped_face(
        &mut self,
        material: Material,
        corners: &[DVec3],
        outwards: DVec3,
        uv: impl Fn(DVec3, DVec3) -> [f64; 2],
    ) {
        let twice_area = |at: usize| (corners[at - 1] - corners[0]).cross(corners[at] - corners[0]);
        let Some(normal) = (2..corners.len()).map(twice_area).sum::<DVec3>().try_normalize() else { return };
        let is_reversed = normal.dot(outwards) < 0.0;
        let normal = if is_reversed { -normal } else { normal };
        let Material { finish, color: [red, green, blue] } = match self.detail {
            Detail::Solid => Material::plain(material.color),
            Detail::Far => Material::plain(material.finish.averaged(material.color)),
            Detail::Near | Detail::Middle => material,
        };
        let sheet = &mut self.sheets[finish as usize];
        let first = sheet.vertices.len() as u32;
        sheet.vertices.extend(corners.iter().map(|&corner| {
            Vertex::new((corner - self.origin).as_vec3().into())
                .with_normal(normal.as_vec3().into())
                .with_uv(uv(corner, normal).map(|part| part as f32))
                .with_color([red, green, blue, 255])
        }));
        for at in (2..corners.len()).filter(|&at| twice_area(at).length_squared() > 1e-12) {
            let [second, third] = if is_reversed { [at, at - 1] } else { [at - 1, at] };
            sheet.triangles.push([first, first + second as u32, first + third as u32]);
        }
    }

    /// Joins convex cross-sections, corner to corner, and closes both ends.
    pub(crate) fn loft<const N: usize>(&mut self, material: Material, sections: &[[DVec3; N]]) {
        let [first, .., last] = sections else { return };
        let middle = |section: &[DVec3; N]| section.iter().sum::<DVec3>() / N as f64;
        for pair in sections.windows(2) {
            let inside = middle(&pair[0]).midpoint(middle(&pair[1]));
            for (this, next) in (0..N).map(|at| (at, (at + 1) % N)) {
                let corners = [pair[0][this], pair[0][next], pair[1][next], pair[1][this]];
                self.face(material, &corners, corners.iter().sum::<DVec3>() / 4.0 - inside);
            }
        }
        self.face(material, first, middle(first) - middle(&sections[1]));
        self.face(material, last, middle(last) - middle(&sections[sections.len() - 2]));
    }

    /// A beam between two points. Its cross-section reaches `right` and `up` each way.
    pub(crate) fn beam(&mut self, material: Material, ends: [DVec3; 2], right: DVec3, up: DVec3) {
        self.loft(material, &ends.map(|end| [end - right - up, end + right - up, end + right + up, end - right + up]));
    }
}
