//! Models, in parts that each have one material.

use std::sync::Arc;

use nalgebra::Matrix4;

use crate::{BoneId, Bounds, Clip, Error, Filter, Geometry, Image, Pbr, Rig, Wrap};

/// What the alpha of a [`Part`] does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Opacity {
    /// Nothing.
    #[default]
    Opaque,
    /// Cuts out whatever is below this threshold, from 0 to 1.
    Mask(f32),
    /// Blends with what is behind.
    Blend,
}

/// The triangles of a model that share a material. Their colour is the vertices' times the texture's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Part {
    /// In the model's space.
    pub geometry: Arc<Geometry>,
    /// Its picture, if it has one.
    pub texture: Option<Arc<Image>>,
    /// Along u and v.
    pub wrap: [Wrap; 2],
    /// Between its pixels.
    pub filter: Filter,
    /// Between the smaller copies used at a distance; `None` uses the full picture only.
    pub mipmaps: Option<Filter>,
    /// How it reflects and glows. Without this it is matte.
    pub pbr: Option<Arc<Pbr>>,
    /// What alpha does.
    pub opacity: Opacity,
    /// Whether backs are drawn too.
    pub double_sided: bool,
    /// Whether light is ignored.
    pub unlit: bool,
}

impl Part {
    /// Opaque, lit and untextured.
    pub fn new(geometry: Geometry) -> Self {
        Self {
            geometry: Arc::new(geometry),
            texture: None,
            wrap: [Wrap::Repeat; 2],
            filter: Filter::Linear,
            mipmaps: Some(Filter::Linear),
            pbr: None,
            opacity: Opacity::Opaque,
            double_sided: false,
            unlit: false,
        }
    }
}

/// A model as it stands at rest, and what can move it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Model {
    /// One for each material.
    pub parts: Vec<Part>,
    /// The same parts, in the same order, on the bones that carry them. A model from a file always has one.
    pub rig: Option<Arc<Rig>>,
}

impl Model {
    /// A rigid model of these parts.
    pub fn new(parts: Vec<Part>) -> Self {
        Self { parts, rig: None }
    }

    /// A model that moves. It fails if the rest pose puts a vertex at no finite place.
    pub fn rigged(rig: Rig) -> Result<Self, Error> {
        let parts = rig.posed(&crate::SkeletonPose::new(rig.skeleton()))?.parts;
        Ok(Self { parts, rig: Some(Arc::new(rig)) })
    }

    /// Its rig, or else one that has all its parts on a single bone.
    pub fn to_rig(&self) -> Arc<Rig> {
        self.rig.clone().unwrap_or_else(|| Arc::new(Rig::rigid(&self.parts)))
    }

    /// Adds all the clips of a model whose bones have the same names, [retargeted](Clip::retargeted) to its own.
    /// If one moves none of its bones, that is an error and nothing changes.
    pub fn add_clips_from(&mut self, other: &Self) -> Result<(), Error> {
        let [own, theirs] = [&*self, other].map(Self::to_rig);
        let mut rig = Rig::clone(&own);
        for clip in theirs.clips() {
            rig.add_clip(clip.retargeted(theirs.skeleton(), own.skeleton())?);
        }
        self.rig = Some(Arc::new(rig));
        Ok(())
    }

    /// The same for its longest clip alone, under a new name. Mixamo gives a file for each clip, and names all alike.
    pub fn add_clip_from(&mut self, other: &Self, name: &str) -> Result<(), Error> {
        let [own, theirs] = [&*self, other].map(Self::to_rig);
        let longest = theirs.clips().iter().max_by(|a, b| a.duration().total_cmp(&b.duration()));
        let clip: &Clip = longest.map_or_else(|| theirs.clip_at(0), Ok)?;
        let mut rig = Rig::clone(&own);
        rig.add_clip(clip.retargeted(theirs.skeleton(), own.skeleton())?.renamed(name));
        self.rig = Some(Arc::new(rig));
        Ok(())
    }

    /// The box, at rest, round the parts that are on a bone or under it, such as a wheel's.
    pub fn bounds_under(&self, bone: BoneId) -> Option<Bounds> {
        let rig = self.rig.as_ref()?;
        let carried = self.parts.iter().zip(rig.parts()).filter(|(_, own)| rig.skeleton().is_under(own.bone, bone));
        carried.filter_map(|(part, _)| part.geometry.bounds()).reduce(Bounds::union)
    }

    /// The box round all its parts, if it has any vertex.
    pub fn bounds(&self) -> Option<Bounds> {
        self.parts.iter().filter_map(|part| part.geometry.bounds()).reduce(Bounds::union)
    }

    /// A rigid copy, moved by an affine `matrix`.
    pub fn transformed(&self, matrix: &Matrix4<f32>) -> Result<Self, Error> {
        let moved = |part: &Part| Ok(Part { geometry: Arc::new(part.geometry.transformed(matrix)?), ..part.clone() });
        self.parts.iter().map(moved).collect::<Result<_, _>>().map(Self::new)
    }
}
