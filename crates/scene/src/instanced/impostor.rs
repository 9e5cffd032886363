//! A model's pictures from all round, which stand in for it where it is small on screen. They hold its colours and
//! normals, so that they are lit as it would be.

use std::f32::consts::TAU;
use std::sync::Arc;

use nalgebra::{Matrix3, Point3, Vector2, Vector3};
use upland_mesh::{Bounds, Filter, Geometry, Image, Pbr, TextureMap, Vertex, Wrap};

use super::levels::color_at;
use crate::{Appearance, Blend, Mesh, Texture};

/// Pixels along each view.
const CELL: usize = 64;

/// Where the views of a model were taken from, and what each shows. They are parallel projections, in
/// the columns and rows of one picture, which go round it and up. The first looks along −Z.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ImpostorViews {
    /// The point of the model's space that is in the middle of each.
    pub middle: [f32; 3],
    /// Of an upright cylinder round the model, whose outline each view just holds.
    pub radius: f32,
    /// The same cylinder's.
    pub half_height: f32,
}

impl ImpostorViews {
    /// Columns, evenly round from +Z towards +X. The renderer's `mesh.glsl` has these three numbers too.
    pub(crate) const TURNS: usize = 16;
    /// Rows, from level upwards.
    pub(crate) const RISES: usize = 4;
    /// Radians from one row to the next.
    pub(crate) const RISE: f32 = 0.42;

    fn round(bounds: Bounds) -> Self {
        let half = bounds.half_size().cast::<f32>();
        Self { middle: bounds.centre().cast().into(), radius: half.xz().norm(), half_height: half.y }
    }
}

/// What shows at a pixel.
#[derive(Clone, Copy)]
struct Fragment {
    nearness: f32,
    color: Vector3<f32>,
    /// To the right, up, and towards the eye.
    normal: Vector3<f32>,
}

/// One view, as it is drawn.
struct Cell {
    fragments: Vec<Option<Fragment>>,
    middle: Point3<f32>,
    /// From the model's axes to the view's.
    turn: Matrix3<f32>,
    /// To each unit, across and down.
    pixels: Vector2<f32>,
}

/// A square from −1 to 1 with the pictures, and where they were taken from. `None` if pictures would lose something.
pub(super) fn impostor(model: &[Mesh], bounds: Bounds) -> Option<(Mesh, ImpostorViews)> {
    let largest = &model.iter().max_by_key(|mesh| mesh.geometry.triangles().len())?.appearance;
    let is_plain = |Mesh { appearance, .. }: &Mesh| {
        let glows = appearance.pbr.as_ref().is_some_and(|pbr| pbr.emissive != [0.0; 3]);
        appearance.blend == Blend::Replace && appearance.custom.is_none() && appearance.lit == largest.lit && !glows
    };
    let views = ImpostorViews::round(bounds);
    if !model.iter().all(is_plain) || views.radius <= 0.0 || views.half_height <= 0.0 {
        return None;
    }
    let mut cells = Vec::new();
    for number in 0..ImpostorViews::TURNS * ImpostorViews::RISES {
        let mut cell = Cell::new(views, number % ImpostorViews::TURNS, number / ImpostorViews::TURNS);
        model.iter().for_each(|mesh| cell.draw(mesh));
        cells.push(cell.fragments);
    }
    let picture = |pixel: fn(Option<Fragment>) -> [u8; 4]| {
        Image::from_fn((ImpostorViews::TURNS * CELL) as u32, (ImpostorViews::RISES * CELL) as u32, |x, y| {
            let [x, y] = [x as usize, y as usize];
            pixel(cells[y / CELL * ImpostorViews::TURNS + x / CELL][y % CELL * CELL + x % CELL])
        })
    };
    let colors = picture(|fragment| fragment.map_or([0; 4], |fragment| opaque(fragment.color)));
    let normals =
        picture(|fragment| opaque(fragment.map_or(Vector3::z(), |fragment| fragment.normal).add_scalar(1.0) / 2.0));

    let mut normal_map = TextureMap::new(normals);
    normal_map.wrap = [Wrap::Clamp; 2];
    normal_map.mipmaps = Some(Filter::Nearest);
    let mut pbr = Pbr::default();
    pbr.normal_map = Some(normal_map);
    // It stays rough, since highlights would sparkle at this size.
    pbr.metallic =
        largest.pbr.as_ref().filter(|own| own.metallic_roughness_map.is_none()).map_or(0.0, |own| own.metallic);
    let texture = Texture::new(colors).clamped().filtered(Filter::Linear, Some(Filter::Nearest));
    let appearance = Appearance {
        pbr: Some(Arc::new(pbr)),
        lit: largest.lit,
        fog: largest.fog,
        layer: largest.layer,
        ..Appearance::textured(texture).cut_out()
    };
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
        .map(|[x, y]: [f32; 2]| Vertex::new([x, y, 0.0]).with_uv([0.5 + x / 2.0, 0.5 - y / 2.0]));
    Some((Mesh::new(Geometry::new(corners.to_vec(), vec![[0, 1, 2], [0, 2, 3]]).ok()?, appearance), views))
}

fn opaque(shares: Vector3<f32>) -> [u8; 4] {
    shares.push(1.0).map(|share| (share * 255.0 + 0.5) as u8).into()
}

impl Cell {
    fn new(views: ImpostorViews, column: usize, row: usize) -> Self {
        let (east, south) = (column as f32 * TAU / ImpostorViews::TURNS as f32).sin_cos();
        let (rise, level) = (row as f32 * ImpostorViews::RISE).sin_cos();
        let right = Vector3::new(south, 0.0, -east);
        let back = Vector3::new(east * level, rise, south * level);
        let half_height = views.half_height * level + views.radius * rise;
        Self {
            fragments: vec![None; CELL * CELL],
            middle: views.middle.into(),
            turn: Matrix3::from_columns(&[right, back.cross(&right), back]).transpose(),
            pixels: Vector2::new(views.radius.recip(), -half_height.recip()) * (CELL / 2) as f32,
        }
    }

    fn draw(&mut self, mesh: &Mesh) {
        let vertices = mesh.geometry.vertices();
        let project = |vertex: &Vertex| {
            let place = self.turn * (Point3::from(vertex.position) - self.middle);
            place.xy().component_mul(&self.pixels).add_scalar((CELL / 2) as f32).push(place.z)
        };
        let places: Vec<Vector3<f32>> = vertices.iter().map(project).collect();
        for corners in mesh.geometry.triangles() {
            self.fill(mesh, corners.map(|at| &vertices[at as usize]), corners.map(|at| places[at as usize]));
        }
    }

    /// `places` are in pixels, with how near each is.
    fn fill(&mut self, mesh: &Mesh, corners: [&Vertex; 3], places: [Vector3<f32>; 3]) {
        let [a, b, c] = places.map(|place| place.xy());
        let area = (b - a).perp(&(c - a));
        let [columns, rows] = [0, 1].map(|axis| {
            let [least, most] = [a[axis].min(b[axis]).min(c[axis]), a[axis].max(b[axis]).max(c[axis])];
            (least + 0.5) as usize..((most + 0.5) as usize).min(CELL)
        });
        for (row, column) in rows.flat_map(|row| columns.clone().map(move |column| (row, column))) {
            let point = Vector2::new(column as f32 + 0.5, row as f32 + 0.5);
            let shares = [(b, c), (c, a), (a, b)].map(|(from, to)| (to - from).perp(&(point - from)) / area);
            let blend =
                |part: &dyn Fn(usize) -> Vector3<f32>| (0..3).map(|at| part(at) * shares[at]).sum::<Vector3<f32>>();
            let nearness = places[0].z * shares[0] + places[1].z * shares[1] + places[2].z * shares[2];
            let pixel = &mut self.fragments[row * CELL + column];
            if !shares.iter().all(|&share| share >= -1e-5) || pixel.is_some_and(|known| known.nearness > nearness) {
                continue;
            }
            let uv = blend(&|at| Vector2::from(corners[at].uv).push(0.0)).xy();
            let nearest =
                if shares[0] >= shares[1].max(shares[2]) { 0 } else { 1 + usize::from(shares[2] > shares[1]) };
            let color = color_at(mesh, &corners[nearest].with_uv(uv.into()))
                .component_mul(&nalgebra::Vector4::from(mesh.appearance.color));
            if color.w >= mesh.appearance.alpha_threshold {
                let normal =
                    (self.turn * blend(&|at| corners[at].normal.into())).try_normalize(1e-9).unwrap_or(Vector3::z());
                // A back is lit as a front would be.
                *pixel =
                    Some(Fragment { nearness, color: color.xyz(), normal: if area > 0.0 { -normal } else { normal } });
            }
        }
    }
}
