//! A glTF material, as a part's colour, maps and samplers.

use std::sync::Arc;

use ::gltf::json::extensions::texture::TextureTransform;
use ::gltf::json::{Value, deserialize};
use ::gltf::material::AlphaMode;
use ::gltf::texture::{Info, MagFilter, MinFilter, WrappingMode};
use ::gltf::{Material, Texture};
use nalgebra::Matrix3;
use upland_model::{Filter, Opacity, Part, Pbr, TextureMap, Wrap};

use super::Reader;
use crate::Error;

const TRANSFORM: &str = "KHR_texture_transform";

/// A material's use of a texture.
struct Reference<'a> {
    texture: Texture<'a>,
    /// Which of a mesh's sets of coordinates lays it on.
    set: u32,
    transform: Matrix3<f32>,
}

impl<'a> Reference<'a> {
    fn of(info: Info<'a>) -> Self {
        let moved = info.texture_transform();
        Self {
            texture: info.texture(),
            set: moved.as_ref().and_then(|moved| moved.tex_coord()).unwrap_or(info.tex_coord()),
            transform: moved
                .map_or(Matrix3::identity(), |moved| matrix(moved.offset(), moved.rotation(), moved.scale())),
        }
    }

    /// For normal and occlusion maps, whose transforms the library leaves as JSON.
    fn from_json(texture: Texture<'a>, set: u32, transform: Option<&Value>) -> Self {
        let moved = transform.and_then(|json| deserialize::from_value::<TextureTransform>(json.clone()).ok());
        Self {
            texture,
            set: moved.as_ref().and_then(|moved| moved.tex_coord).unwrap_or(set),
            transform: moved
                .map_or(Matrix3::identity(), |moved| matrix(moved.offset.0, moved.rotation.0, moved.scale.0)),
        }
    }
}

fn matrix(offset: [f32; 2], rotation: f32, scale: [f32; 2]) -> Matrix3<f32> {
    Matrix3::new_rotation(-rotation).prepend_nonuniform_scaling(&scale.into()).append_translation(&offset.into())
}

struct References<'a> {
    color: Option<Reference<'a>>,
    metallic_roughness: Option<Reference<'a>>,
    normal: Option<Reference<'a>>,
    occlusion: Option<Reference<'a>>,
    emissive: Option<Reference<'a>>,
}

impl<'a> References<'a> {
    fn of(material: &Material<'a>) -> Self {
        let surface = material.pbr_metallic_roughness();
        Self {
            color: surface.base_color_texture().map(Reference::of),
            metallic_roughness: surface.metallic_roughness_texture().map(Reference::of),
            normal: (material.normal_texture())
                .map(|map| Reference::from_json(map.texture(), map.tex_coord(), map.extension_value(TRANSFORM))),
            occlusion: (material.occlusion_texture())
                .map(|map| Reference::from_json(map.texture(), map.tex_coord(), map.extension_value(TRANSFORM))),
            emissive: material.emissive_texture().map(Reference::of),
        }
    }
}

/// Which of a mesh's sets of texture coordinates are kept. glTF asks for two.
pub(super) struct Coordinates {
    /// The base colour's, which the vertices hold with its transform applied.
    pub(super) first_set: u32,
    pub(super) first_transform: Matrix3<f32>,
    /// Kept as they are in the file.
    pub(super) second_set: Option<u32>,
}

impl Coordinates {
    pub(super) fn of(material: &Material) -> Self {
        let References { color, metallic_roughness, normal, occlusion, emissive } = References::of(material);
        let first_set = color.as_ref().map_or(0, |color| color.set);
        let first_transform = color.map_or(Matrix3::identity(), |color| color.transform);
        let mut sets = [normal, metallic_roughness, emissive, occlusion].into_iter().flatten().map(|map| map.set);
        let second_set = sets.find(|&set| set != first_set || !first_transform.is_invertible());
        Self { first_set, first_transform, second_set }
    }
}

impl Reader<'_> {
    pub(super) fn apply_material(
        &mut self,
        material: &Material,
        coordinates: &Coordinates,
        part: &mut Part,
    ) -> Result<(), Error> {
        part.double_sided = material.double_sided();
        part.unlit = material.unlit();
        part.opacity = match material.alpha_mode() {
            AlphaMode::Opaque => Opacity::Opaque,
            AlphaMode::Mask => Opacity::Mask(material.alpha_cutoff().unwrap_or(0.5)),
            AlphaMode::Blend => Opacity::Blend,
        };
        let references = References::of(material);
        if let Some(color) = self.map(references.color, coordinates)? {
            part.texture = Some(color.image);
            part.wrap = color.wrap;
            part.filter = color.filter;
            part.mipmaps = color.mipmaps;
        }
        // A mesh with no material would be bare metal by the specification, but is more useful matte.
        if material.unlit() || material.index().is_none() {
            return Ok(());
        }
        let mut pbr = Pbr::default();
        pbr.metallic = material.pbr_metallic_roughness().metallic_factor();
        pbr.roughness = material.pbr_metallic_roughness().roughness_factor();
        pbr.metallic_roughness_map = self.map(references.metallic_roughness, coordinates)?;
        pbr.normal_map = self.map(references.normal, coordinates)?;
        pbr.normal_scale = material.normal_texture().map_or(1.0, |map| map.scale());
        pbr.occlusion_map = self.map(references.occlusion, coordinates)?;
        pbr.occlusion_strength = material.occlusion_texture().map_or(1.0, |map| map.strength());
        pbr.emissive = material.emissive_factor().map(|part| part * material.emissive_strength().unwrap_or(1.0));
        pbr.emissive_map = self.map(references.emissive, coordinates)?;
        part.pbr = Some(Arc::new(pbr));
        Ok(())
    }

    fn map(&mut self, reference: Option<Reference>, coordinates: &Coordinates) -> Result<Option<TextureMap>, Error> {
        let Some(Reference { texture, set, transform }) = reference else { return Ok(None) };
        let sampler = texture.sampler();
        let mut map = TextureMap::new(self.image(texture.source().index())?);
        map.wrap = [sampler.wrap_s(), sampler.wrap_t()].map(|wrap| match wrap {
            WrappingMode::ClampToEdge => Wrap::Clamp,
            WrappingMode::MirroredRepeat => Wrap::Mirror,
            WrappingMode::Repeat => Wrap::Repeat,
        });
        map.filter = match (sampler.mag_filter(), sampler.min_filter()) {
            (Some(MagFilter::Nearest), _) | (None, Some(MinFilter::Nearest)) => Filter::Nearest,
            _ => Filter::Linear,
        };
        map.mipmaps = match sampler.min_filter() {
            Some(MinFilter::Nearest | MinFilter::Linear) => None,
            Some(MinFilter::NearestMipmapNearest | MinFilter::LinearMipmapNearest) => Some(Filter::Nearest),
            Some(MinFilter::NearestMipmapLinear | MinFilter::LinearMipmapLinear) | None => Some(Filter::Linear),
        };
        map.uses_second_uvs = coordinates.second_set == Some(set);
        map.transform = match coordinates.first_transform.try_inverse() {
            Some(undo) if !map.uses_second_uvs => transform * undo,
            _ => transform,
        };
        Ok(Some(map))
    }
}
