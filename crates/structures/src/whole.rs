//! All of a world's structures as one model, for another program.

use std::sync::Arc;

use upland_features::Features;
use upland_heightfield::{Area, Error, Terrain};
use upland_mesh::{Geometry, Image, Model, Opacity, Part, Vertex};

use crate::{RoadVertex, Section, Sheet, paving_color};

/// Metres across each section that it is put together from, and across the finest thing in it.
const SECTION: f64 = 256.0;
const FINEST: f64 = 0.25;

const WATER: [u8; 4] = [44, 92, 112, 215];

/// Those with the same picture and opacity.
struct Batch {
    texture: Option<Arc<Image>>,
    opacity: Opacity,
    sheet: Sheet<Vertex>,
}

struct Batches(Vec<Batch>);

impl Batches {
    fn add(
        &mut self,
        (texture, opacity): (Option<&Arc<Image>>, Opacity),
        origin: [f64; 3],
        vertices: impl Iterator<Item = Vertex>,
        triangles: &[[u32; 3]],
    ) {
        let suits = |batch: &Batch| {
            batch.opacity == opacity && batch.texture.as_ref().map(Arc::as_ptr) == texture.map(Arc::as_ptr)
        };
        let at = self.0.iter().position(suits).unwrap_or(self.0.len());
        if at == self.0.len() {
            self.0.push(Batch { texture: texture.cloned(), opacity, sheet: Sheet::default() });
        }
        let sheet = &mut self.0[at].sheet;
        let first = sheet.vertices.len() as u32;
        sheet.triangles.extend(triangles.iter().map(|corners| corners.map(|corner| first + corner)));
        sheet.vertices.extend(vertices.map(|mut vertex| {
            vertex.position = [0, 1, 2].map(|axis| (origin[axis] + f64::from(vertex.position[axis])) as f32);
            vertex
        }));
    }

    fn add_section(&mut self, section: &Section) {
        for part in &section.parts {
            let vertices = part.geometry.vertices().iter().copied();
            self.add((part.texture.as_ref(), Opacity::Opaque), section.origin, vertices, part.geometry.triangles());
        }
        for (&paving, sheet) in &section.roads {
            let [red, green, blue] = paving_color(paving).map(|part| (part * 255.0) as u8);
            // The better paving lies a little higher, for where they cross.
            let lift = RoadVertex::TOLERANCE + 0.01 * f32::from(paving as u8 + 1);
            let vertices =
                sheet.vertices.iter().map(|&RoadVertex { position: [x, y, z], normal, across, along, .. }| {
                    Vertex::new([x, y + lift, z])
                        .with_normal(normal)
                        .with_uv([across, along])
                        .with_color([red, green, blue, 255])
                });
            self.add((None, Opacity::Opaque), section.origin, vertices, &sheet.triangles);
        }
        let water = section.water.vertices.iter().map(|vertex| Vertex::new(vertex.position).with_color(WATER));
        self.add((None, Opacity::Blend), section.origin, water, &section.water.triangles);
    }
}

/// Every building, bridge, built-in row, road, lake and river, in the map's coordinates. Roads have a plain colour.
///
/// # Errors
///
/// If a tile cannot be loaded, or it would have over `most_triangles`.
pub fn whole_model(features: &Features, terrain: &Terrain, most_triangles: u32) -> Result<Model, Error> {
    let [width, depth] = terrain.layout().extent();
    let mut batches = Batches(Vec::new());
    let mut open = vec![([0.0; 2], SECTION * (width.max(depth) / SECTION).log2().ceil().max(0.0).exp2())];
    while let Some((min @ [x, z], side)) = open.pop() {
        let area = Area { min, max: [x + side, z + side] };
        if x >= width || z >= depth || !features.has_structures_in(area) {
            continue;
        }
        if side > SECTION {
            let half = side / 2.0;
            open.extend([[x + half, z + half], [x, z + half], [x + half, z], min].map(|corner| (corner, half)));
            continue;
        }
        batches.add_section(&Section::build(features, terrain, area, FINEST)?);
        if batches.0.iter().map(|batch| batch.sheet.triangles.len()).sum::<usize>() > most_triangles as usize {
            return Err(Error::from_source(format!("the world's structures have over {most_triangles} triangles")));
        }
    }
    let parts = batches.0.into_iter().filter(|batch| !batch.sheet.is_empty()).map(|batch| {
        let mut part =
            Part::new(Geometry::new(batch.sheet.vertices, batch.sheet.triangles).map_err(Error::from_source)?);
        part.texture = batch.texture;
        part.opacity = batch.opacity;
        Ok(part)
    });
    Ok(Model::new(parts.collect::<Result<_, Error>>()?))
}
