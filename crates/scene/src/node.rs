//! What a node holds.

use std::sync::Arc;

use nalgebra::{Point3, UnitQuaternion};
use upland_mesh::{Geometry, Opacity, Part};

use crate::{
    AnimatedModel, Appearance, Blend, Camera, Culling, Forest, InstancedModel, Landscape, Light, StreamedMeshes,
    Texture, Transform,
};

/// A node's own settings. Any node can have children, which inherit its transform, visibility,
/// pickability and alpha.
#[derive(Debug)]
#[non_exhaustive]
pub struct Node {
    /// To its parent's space.
    pub transform: Transform,
    /// Whether it is drawn, or shines if it is a light.
    pub visible: bool,
    /// Whether rays can pick it.
    pub pickable: bool,
    /// From 0 to 1. It scales the alpha of colours, before texturing.
    pub alpha: f32,
    /// It is seen, lit and picked only by cameras, lights and rays that share a bit with this.
    pub scope: u32,
    /// What it is.
    pub content: Content,
}

/// What a node is.
#[derive(Debug, Default)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant is described by its type")]
pub enum Content {
    /// Nothing but a parent.
    #[default]
    Group,
    Mesh(Box<Mesh>),
    Camera(Camera),
    Light(Light),
    Landscape(Box<Landscape>),
    Forest(Box<Forest>),
    InstancedModel(Box<InstancedModel>),
    AnimatedModel(Box<AnimatedModel>),
    StreamedMeshes(Box<StreamedMeshes>),
    Particles(Box<crate::Particles>),
}

impl Node {
    /// A visible node at its parent's origin.
    pub fn new(content: impl Into<Content>) -> Self {
        let (transform, content) = (Transform::default(), content.into());
        Self { transform, visible: true, pickable: true, alpha: 1.0, scope: u32::MAX, content }
    }

    /// An empty node.
    pub fn group() -> Self {
        Self::new(Content::Group)
    }

    /// At this point of its parent's space.
    pub fn at(mut self, position: impl Into<Point3<f64>>) -> Self {
        self.transform.translation = position.into().coords;
        self
    }

    /// With this rotation.
    pub fn turned(mut self, rotation: UnitQuaternion<f64>) -> Self {
        self.transform.rotation = rotation;
        self
    }
}

macro_rules! content_from {
    ($($kind:ident),*) => {$(
        impl From<$kind> for Content {
            fn from(content: $kind) -> Self {
                Self::$kind(content.into())
            }
        }

        impl From<$kind> for Node {
            fn from(content: $kind) -> Self {
                Self::new(content)
            }
        }
    )*};
}

content_from!(Mesh, Camera, Light, Landscape, Forest, InstancedModel, AnimatedModel, StreamedMeshes);

/// Triangles, and how they look.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mesh {
    /// Share it between meshes to keep one copy on the GPU.
    pub geometry: Arc<Geometry>,
    /// How it is drawn.
    pub appearance: Appearance,
}

impl Mesh {
    /// A mesh.
    pub fn new(geometry: impl Into<Arc<Geometry>>, appearance: Appearance) -> Self {
        Self { geometry: geometry.into(), appearance }
    }
}

impl From<&Part> for Mesh {
    fn from(part: &Part) -> Self {
        let appearance = Appearance {
            texture: part
                .texture
                .clone()
                .map(|image| Texture { wrap: part.wrap, ..Texture::new(image).filtered(part.filter, part.mipmaps) }),
            pbr: part.pbr.clone(),
            blend: if part.opacity == Opacity::Blend { Blend::Alpha } else { Blend::Replace },
            alpha_threshold: if let Opacity::Mask(threshold) = part.opacity { threshold } else { 0.0 },
            culling: if part.double_sided { Culling::None } else { Culling::Back },
            lit: !part.unlit,
            ..Appearance::default()
        };
        Self::new(Arc::clone(&part.geometry), appearance)
    }
}
