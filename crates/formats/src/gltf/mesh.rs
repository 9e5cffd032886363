//! A glTF primitive, as a part with its skin weights and morph targets.

use std::sync::Arc;

use ::gltf::mesh::{Mode, MorphTarget, Semantic};
use ::gltf::{Accessor, Primitive};
use nalgebra::Vector3;
use upland_model::{BoneId, Deformer, Geometry, Influence, MorphOffset, Part, RigPart, Skin, Vertex};

use super::accessor::Integers;
use super::material::Coordinates;
use super::{Reader, damaged};
use crate::Error;
use crate::srgb::encode_srgb;

/// A primitive's triangles, and where their vertices came from.
struct Surface {
    geometry: Geometry,
    /// How many vertices the file has.
    count: usize,
    /// If it had no normals, each face has vertices of its own, and this has the file's number for each.
    corners: Option<Vec<u32>>,
}

impl Surface {
    fn source_of(&self, vertex: usize) -> usize {
        self.corners.as_ref().map_or(vertex, |corners| corners[vertex] as usize)
    }
}

impl Reader<'_> {
    /// `None` for points and lines.
    pub(super) fn part(
        &mut self,
        primitive: &Primitive,
        bone: BoneId,
        skin: Option<&Arc<Skin>>,
    ) -> Result<Option<RigPart>, Error> {
        let material = primitive.material();
        let coordinates = Coordinates::of(&material);
        let Some(surface) = self.surface(primitive, &coordinates)? else { return Ok(None) };
        let deformer = self.deformer(primitive, &surface, skin)?;
        let mut part = RigPart::rigid(Part::new(surface.geometry), bone);
        part.deformer = deformer.map(Arc::new);
        self.apply_material(&material, &coordinates, &mut part.part)?;
        Ok(Some(part))
    }

    /// Empty if there is no accessor.
    fn attribute<const N: usize>(&self, found: Option<Accessor>, integers: Integers) -> Result<Vec<[f32; N]>, Error> {
        found.map_or(Ok(Vec::new()), |accessor| self.vectors(&accessor, integers))
    }

    fn surface(&self, primitive: &Primitive, coordinates: &Coordinates) -> Result<Option<Surface>, Error> {
        let positions = self.attribute(primitive.get(&Semantic::Positions), Integers::AsDeclared)?;
        let mut vertices: Vec<Vertex> = positions.into_iter().map(Vertex::new).collect();
        let count = vertices.len();
        self.paint(primitive, &mut vertices)?;
        let is_quantised = self.document.extensions_used().any(|name| name == "KHR_mesh_quantization");
        let uvs = |set: u32| {
            let integers = if is_quantised { Integers::AsDeclared } else { Integers::Shares };
            self.attribute::<2>(primitive.get(&Semantic::TexCoords(set)), integers)
        };
        for (vertex, uv) in vertices.iter_mut().zip(uvs(coordinates.first_set)?) {
            vertex.uv = coordinates.first_transform.transform_point(&uv.into()).into();
        }
        let second_uvs = coordinates.second_set.map(uvs).transpose()?.unwrap_or_default();
        let normals = self.attribute::<3>(primitive.get(&Semantic::Normals), Integers::Shares)?;
        vertices.iter_mut().zip(&normals).for_each(|(vertex, &normal)| vertex.normal = unit(normal.into()).into());
        let order = primitive.indices().map_or_else(|| Ok((0..count as u32).collect()), |own| self.indices(&own))?;
        let triangles = match primitive.mode() {
            Mode::Triangles => order.as_chunks().0.to_vec(),
            Mode::TriangleStrip => {
                order.windows(3).enumerate().map(|(at, run)| [run[at % 2], run[1 - at % 2], run[2]]).collect()
            }
            Mode::TriangleFan => order.windows(2).skip(1).map(|pair| [order[0], pair[0], pair[1]]).collect(),
            _ => return Ok(None),
        };
        let geometry = Geometry::new(vertices, triangles).map_err(damaged)?.with_second_uvs(second_uvs);
        if !normals.is_empty() {
            return Ok(Some(Surface { geometry, count, corners: None }));
        }
        let corners = Some(geometry.triangles().as_flattened().to_vec());
        Ok(Some(Surface { geometry: faceted(&geometry)?, count, corners }))
    }

    fn paint(&self, primitive: &Primitive, vertices: &mut [Vertex]) -> Result<(), Error> {
        let colors = match primitive.get(&Semantic::Colors(0)) {
            Some(accessor) if accessor.dimensions().multiplicity() == 3 => {
                let colors = self.vectors(&accessor, Integers::Shares)?;
                colors.into_iter().map(|[red, green, blue]| [red, green, blue, 1.0]).collect()
            }
            other => self.attribute(other, Integers::Shares)?,
        };
        let base = primitive.material().pbr_metallic_roughness().base_color_factor();
        for (vertex, own) in vertices.iter_mut().zip(colors.into_iter().chain(std::iter::repeat([1.0; 4]))) {
            // glTF's colours are linear; ours are as a picture stores them.
            let [red, green, blue, alpha] = [0, 1, 2, 3].map(|at| own[at] * base[at]);
            vertex.color =
                [encode_srgb(red), encode_srgb(green), encode_srgb(blue), alpha].map(|part| (part * 255.0 + 0.5) as u8);
        }
        Ok(())
    }

    /// `None` if nothing bends it.
    fn deformer(
        &self,
        primitive: &Primitive,
        surface: &Surface,
        skin: Option<&Arc<Skin>>,
    ) -> Result<Option<Deformer>, Error> {
        let skin = skin.filter(|_| primitive.get(&Semantic::Joints(0)).is_some());
        if skin.is_none() && primitive.morph_targets().len() == 0 {
            return Ok(None);
        }
        let mut deformer = Deformer::new(&surface.geometry);
        if let Some(skin) = skin {
            let sets = self.influences(primitive, surface)?;
            let influences_of = |vertex: usize| sets.iter().flat_map(move |set| set[surface.source_of(vertex)]);
            deformer = deformer.with_skin(Arc::clone(skin), influences_of).map_err(damaged)?;
        }
        for target in primitive.morph_targets() {
            deformer = deformer.with_morph(self.morph(&target, surface)?).map_err(damaged)?;
        }
        Ok(Some(deformer))
    }

    /// Each set has four for each of the file's vertices.
    fn influences(&self, primitive: &Primitive, surface: &Surface) -> Result<Vec<Vec<[Influence; 4]>>, Error> {
        let mut sets = Vec::new();
        while let Some(joints) = primitive.get(&Semantic::Joints(sets.len() as u32)) {
            let joints = self.vectors::<4>(&joints, Integers::AsDeclared)?;
            let weights =
                self.attribute::<4>(primitive.get(&Semantic::Weights(sets.len() as u32)), Integers::Shares)?;
            if joints.len().min(weights.len()) < surface.count {
                return Err(damaged("a skinned mesh lacks joints or weights for some of its vertices"));
            }
            self.spend(8 * surface.geometry.vertices().len())?;
            let paired = |(joints, weights): ([f32; 4], [f32; 4])| {
                std::array::from_fn(|at| Influence { joint: joints[at] as u32, weight: weights[at] })
            };
            sets.push(joints.into_iter().zip(weights).map(paired).collect());
        }
        Ok(sets)
    }

    fn morph(&self, target: &MorphTarget, surface: &Surface) -> Result<Vec<MorphOffset>, Error> {
        let positions = self.attribute::<3>(target.positions(), Integers::AsDeclared)?;
        let normals = self.attribute::<3>(target.normals(), Integers::Shares)?;
        if [&positions, &normals].iter().any(|offsets| (1..surface.count).contains(&offsets.len())) {
            return Err(damaged("a morph target has fewer vertices than its mesh"));
        }
        let vertices = surface.geometry.vertices();
        self.spend(vertices.len())?;
        let of = |offsets: &[[f32; 3]], vertex| offsets.get(surface.source_of(vertex)).copied().unwrap_or_default();
        let offset_at = |vertex: usize| {
            let position = of(&positions, vertex);
            let normal = if surface.corners.is_some() {
                let face = [0, 1, 2].map(|corner| vertex - vertex % 3 + corner);
                let moved = face.map(|at| Vector3::from(vertices[at].position) + Vector3::from(of(&positions, at)));
                (face_normal(moved) - Vector3::from(vertices[vertex].normal)).into()
            } else {
                of(&normals, vertex)
            };
            (position != [0.0; 3] || normal != [0.0; 3]).then_some(MorphOffset {
                vertex: vertex as u32,
                position,
                normal,
            })
        };
        Ok((0..vertices.len()).filter_map(offset_at).collect())
    }
}

fn unit(vector: Vector3<f32>) -> Vector3<f32> {
    vector.try_normalize(0.0).unwrap_or(Vector3::y())
}

fn face_normal([a, b, c]: [Vector3<f32>; 3]) -> Vector3<f32> {
    unit((b - a).cross(&(c - a)))
}

/// glTF asks for flat faces where a mesh has no normals.
fn faceted(geometry: &Geometry) -> Result<Geometry, Error> {
    let face = |corners: &[u32; 3]| {
        let corners = corners.map(|at| geometry.vertices()[at as usize]);
        let normal = face_normal(corners.map(|corner| corner.position.into()));
        corners.map(|corner| corner.with_normal(normal.into()))
    };
    let triangles = (0..geometry.triangles().len() as u32).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]);
    let second_uvs =
        geometry.triangles().as_flattened().iter().filter_map(|&at| geometry.second_uvs().get(at as usize));
    let faces = Geometry::new(geometry.triangles().iter().flat_map(face).collect(), triangles.collect());
    Ok(faces.map_err(damaged)?.with_second_uvs(second_uvs.copied().collect()))
}
