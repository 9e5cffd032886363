//! A mesh in daylight, with glTF's metallic-roughness material or a game's own surface function.

use nalgebra::Matrix3;
use upland_mesh::{Pbr, TextureMap};
use upland_scene::{CustomMaterial, Item};

use super::appearance::AppearancePart;
use super::custom::CustomPart;
use super::mesh::Placement;
use super::{Material, mesh};
use crate::Error;
use crate::gl::Gpu;
use crate::gl::part::{Part, part};
use crate::gl::textures::{Levels, Sampler};
use crate::lighting::Lighting;
use crate::lighting::nodes::NodeLights;
use crate::passes::pass::Pass;
use crate::passes::view::ViewPart;

pub(super) struct Standard;

/// Which texture coordinates a map is laid on by. `standard.glsl` counts on these numbers.
#[derive(Clone, Copy, Default)]
enum Mapping {
    #[default]
    None = 0,
    First = 1,
    Second = 2,
}

impl From<Mapping> for u8 {
    fn from(mapping: Mapping) -> Self {
        mapping as Self
    }
}

part! {
    #[derive(Default)]
    struct StandardPart {
        code: include_str!("standard.glsl"),
        features {
            /// Whether it has highlights and mirrors the sky.
            glossy: bool,
            emits: bool,
            custom: bool,
            baked_sun: bool,
            metallic_roughness_mapping: Mapping,
            normal_mapping: Mapping,
            occlusion_mapping: Mapping,
            emissive_mapping: Mapping,
        }
        uniforms PerItem {
            metallic: f32,
            roughness: f32,
            normal_scale: f32,
            occlusion_strength: f32,
            emissive: [f32; 3],
            metallic_roughness_map: Option<Sampler>,
            metallic_roughness_transform: Matrix3<f32>,
            normal_map: Option<Sampler>,
            normal_transform: Matrix3<f32>,
            occlusion_map: Option<Sampler>,
            occlusion_transform: Matrix3<f32>,
            emissive_map: Option<Sampler>,
            emissive_transform: Matrix3<f32>,
        }
    }
}

impl Material for Standard {
    fn suits(&self, pass: &Pass, item: &Item) -> bool {
        let appearance = item.drawable.appearance();
        // A shadow needs the game's function only if that cuts something out.
        let is_custom = appearance.custom.is_some() && (!pass.is_shadow() || appearance.alpha_threshold > 0.0);
        mesh::is_mesh(item) && (is_custom || appearance.lit && pass.outdoors.is_some())
    }

    fn draw(&self, pass: &mut Pass, item: &Item) -> Result<(), Error> {
        let appearance = item.drawable.appearance();
        let bounds = mesh::bounds(item);
        let nodes = NodeLights::of(pass, item);
        let lighting = Lighting::of(pass, item, nodes.as_ref())
            .with_shadows(mesh::least_distance(item))
            .with_lamps(item.scope, bounds.as_ref())
            .with_sea(bounds.as_ref());
        let mut standard = StandardPart::new(pass.gpu, appearance.pbr.as_deref(), appearance.custom.is_some())?;
        standard.baked_sun = appearance.has_baked_sun;
        let Some(material) = &appearance.custom else { return mesh::draw(pass, item, &lighting, &[&standard]) };
        let custom = CustomPart::new(pass.gpu, material, Some(&pass.frame))?;
        mesh::draw(pass, item, &lighting, &[&standard, &custom]).map_err(|error| custom.blame(error))
    }
}

/// Compiles a game's own material, unlit.
pub(crate) fn check(gpu: &Gpu, material: &CustomMaterial) -> Result<(), Error> {
    let custom = CustomPart::new(gpu, material, None)?;
    let parts: &[&dyn Part] = &[
        &ViewPart::default(),
        &Lighting::default(),
        &AppearancePart::default(),
        &Placement::default(),
        &StandardPart::new(gpu, None, true)?,
        &custom,
    ];
    gpu.programs.get(gpu, &parts).map(drop).map_err(|error| custom.blame(error))
}

#[derive(Default)]
struct Map {
    mapping: Mapping,
    sampler: Option<Sampler>,
    transform: Matrix3<f32>,
}

impl Map {
    fn new(gpu: &Gpu, map: Option<&TextureMap>) -> Result<Self, Error> {
        let Some(map) = map else { return Ok(Self::default()) };
        let texture = gpu.texture(&map.image, Levels::Opaque)?;
        Ok(Self {
            mapping: if map.uses_second_uvs { Mapping::Second } else { Mapping::First },
            sampler: Some(gpu.filtered(texture, map.filter, map.mipmaps, map.wrap)),
            transform: map.transform,
        })
    }
}

impl StandardPart {
    fn new(gpu: &Gpu, pbr: Option<&Pbr>, custom: bool) -> Result<Self, Error> {
        let matte = Pbr::default();
        let pbr = pbr.unwrap_or(&matte);
        let metallic_roughness = Map::new(gpu, pbr.metallic_roughness_map.as_ref())?;
        let normal = Map::new(gpu, pbr.normal_map.as_ref())?;
        let occlusion = Map::new(gpu, pbr.occlusion_map.as_ref())?;
        let emissive = Map::new(gpu, pbr.emissive_map.as_ref())?;
        Ok(Self {
            glossy: custom || pbr.metallic > 0.0 || pbr.roughness < 1.0 || pbr.metallic_roughness_map.is_some(),
            emits: pbr.emissive != [0.0; 3],
            custom,
            baked_sun: false,
            metallic_roughness_mapping: metallic_roughness.mapping,
            normal_mapping: normal.mapping,
            occlusion_mapping: occlusion.mapping,
            emissive_mapping: emissive.mapping,
            metallic: pbr.metallic,
            roughness: pbr.roughness,
            normal_scale: pbr.normal_scale,
            occlusion_strength: pbr.occlusion_strength,
            emissive: pbr.emissive,
            metallic_roughness_map: metallic_roughness.sampler,
            metallic_roughness_transform: metallic_roughness.transform,
            normal_map: normal.sampler,
            normal_transform: normal.transform,
            occlusion_map: occlusion.sampler,
            occlusion_transform: occlusion.transform,
            emissive_map: emissive.sampler,
            emissive_transform: emissive.transform,
        })
    }
}
