//! What one camera sees, as a renderer reads it.

use std::ops::Range;

use nalgebra::{Matrix4, Point3};
use upland_mesh::{Batch, Bounds, Horizon, PosedVertex, View};

use crate::forest::fades;
use crate::graph::Entry;
use crate::listing::{Listed, horizon_of};
use crate::shadow::cascades;
use crate::{Appearance, Camera, Content, Form, ImpostorViews, Landscape, Light, Mesh, ModelInstance, NodeId, Scene};

/// A light that is on.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PlacedLight {
    /// The light.
    pub light: Light,
    /// From its space to the world's.
    pub to_world: Matrix4<f64>,
    /// It lights what shares a bit with this.
    pub scope: u32,
}

/// One thing to draw.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Item<'a> {
    /// The node that it is, or is part of.
    pub node: NodeId,
    /// From its space to the world's.
    pub to_world: &'a Matrix4<f64>,
    /// With its ancestors'.
    pub alpha: f32,
    /// For matching with lights.
    pub scope: u32,
    /// What it is.
    pub drawable: Drawable<'a>,
}

/// What an [`Item`] is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Drawable<'a> {
    /// A mesh.
    Mesh(&'a Mesh),
    /// The [patches](upland_mesh::TerrainLod::patches) of a terrain.
    Landscape(&'a Landscape),
    /// One mesh, many times.
    Trees(Trees<'a>),
    /// One mesh of an [instanced model](crate::InstancedModel), many times.
    Instances(Instances<'a>),
    /// A part of an [animated model](crate::AnimatedModel) that bends.
    Deformed(Deformed<'a>),
    /// One layer of a particle system.
    Sprites(crate::Sprites<'a>),
}

impl<'a> Drawable<'a> {
    /// How it is drawn.
    pub fn appearance(&self) -> &'a Appearance {
        match self {
            Self::Mesh(mesh)
            | Self::Trees(Trees { mesh, .. })
            | Self::Instances(Instances { mesh, .. })
            | Self::Deformed(Deformed { mesh, .. }) => &mesh.appearance,
            Self::Landscape(landscape) => &landscape.appearance,
            Self::Sprites(sprites) => sprites.appearance,
        }
    }
}

/// A mesh whose vertices have been moved by a pose.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Deformed<'a> {
    /// Its triangles, colours and texture coordinates.
    pub mesh: &'a Mesh,
    /// What takes the place of each of the mesh's positions and normals.
    pub vertices: &'a [PosedVertex],
    /// Which of its node's meshes it is.
    pub number: usize,
    /// Changes whenever the vertices do.
    pub revision: u64,
    /// A box round them, in the node's space.
    pub bounds: Bounds,
}

/// One mesh of a level of detail, and the instances to draw it for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Instances<'a> {
    /// In the model's space.
    pub mesh: &'a Mesh,
    /// Which level of detail this is, from 0 for the finest.
    pub level: usize,
    /// How the mesh is set up.
    pub shape: InstanceShape,
    /// From the eye to the nearest of them, in the node's units.
    pub nearest: f64,
    /// Roughly nearest first, or exactly farthest first if the model blends.
    pub instances: &'a [ModelInstance],
    /// Changes only when the instances do. No two batches share one.
    pub revision: u64,
    /// The point of the node's space that their positions are measured from.
    pub origin: Point3<f64>,
    /// The box round them all, in the node's space.
    pub bounds: Bounds,
}

/// How the mesh of some [`Instances`] is set up for each.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum InstanceShape {
    /// As it is.
    Mesh,
    /// It is a square from −1 to 1, to be stretched over whichever of these views is nearest the eye's, and show it.
    Impostor(ImpostorViews),
    /// As one point, at the mesh's only vertex.
    Point {
        /// At a scale of 1.
        width: f32,
    },
}

/// One mesh of a forest's tier, and the trees to draw it for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trees<'a> {
    /// A tree 1 tall.
    pub mesh: &'a Mesh,
    /// How it is set up.
    pub form: Form,
    /// Which tier of its forest this is.
    pub tier: usize,
    /// Which of that tier's shapes.
    pub shape: usize,
    /// The trees.
    pub batch: &'a Batch,
    /// The point of the node's space that their positions are measured from.
    pub origin: Point3<f64>,
    /// The distances, in tree heights, over which they appear and then vanish.
    pub fades: [Range<f32>; 2],
    /// Whether they vanish by shrinking, rather than by dissolving into another tier.
    pub shrinks: bool,
    /// How far their tops move in a breeze, in heights.
    pub sway: f32,
}

/// What a renderer needs for one picture.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    pub(crate) scene: &'a Scene,
    pub(crate) camera: Camera,
    pub(crate) to_world: Matrix4<f64>,
    /// The scene's camera's, in a shadow cascade too.
    pub(crate) view: View,
    /// Which shadow cascade this is, if it is one.
    pub(crate) cascade: Option<usize>,
}

impl<'a> Frame<'a> {
    /// The scene, for its background and daylight.
    pub fn scene(&self) -> &'a Scene {
        self.scene
    }

    /// The camera.
    pub fn camera(&self) -> Camera {
        self.camera
    }

    /// From the camera's space to the world's.
    pub fn camera_to_world(&self) -> Matrix4<f64> {
        self.to_world
    }

    /// The lights that are on.
    pub fn lights(&self) -> &'a [PlacedLight] {
        &self.scene.listing.lights
    }

    /// What to draw, in order.
    pub fn items(&self) -> impl Iterator<Item = Item<'a>> + use<'a> {
        let frame = *self;
        let listing = &self.scene.listing;
        let listed = self.cascade.map_or(&listing.seen, |cascade| &listing.casters[cascade]);
        listed.iter().filter_map(move |listed| frame.item(listed))
    }

    /// Whether the scene's camera may see any of a box in the world.
    pub fn sees(&self, bounds: &Bounds) -> bool {
        self.view.sees(bounds)
    }

    /// What the hills hide from the scene's camera, if a terrain lies at the world's origin.
    pub fn horizon(&self) -> Option<&'a Horizon> {
        let landscapes = self.scene.listing.landscapes.iter().map(|&id| &self.scene.entries[id]);
        landscapes.filter(|entry| entry.inherited.to_world == Matrix4::identity()).find_map(horizon_of)
    }

    /// What the sun or moon sees near the camera, to draw into a shadow map: the widest [cascade](Self::shadow_cascades).
    pub fn shadows(&self) -> Option<Self> {
        self.shadow_cascades().last()
    }

    /// The same for each shadow cascade, nearest first. They differ only in place and size.
    pub fn shadow_cascades(&self) -> impl Iterator<Item = Self> + use<'a> {
        let frame = *self;
        let daylight = self.scene.daylight.as_ref().filter(|_| self.cascade.is_none());
        cascades(daylight, self.to_world.column(3).xyz().into()).enumerate().map(move |(number, cascade)| Self {
            camera: cascade.camera,
            to_world: cascade.to_world,
            cascade: Some(number),
            ..frame
        })
    }

    /// Whether it is final, with nothing still loading.
    pub fn is_complete(&self) -> bool {
        let listing = &self.scene.listing;
        listing.landscapes.iter().chain(&listing.forests).chain(&listing.streamed).all(|&id| {
            match &self.scene.entries[id].node.content {
                Content::Landscape(landscape) => landscape.lod.is_complete(),
                Content::Forest(forest) => forest.lod.is_complete(),
                Content::StreamedMeshes(meshes) => meshes.is_complete(),
                _ => true,
            }
        })
    }

    fn item(&self, listed: &Listed) -> Option<Item<'a>> {
        let Entry { node, inherited, .. } = &self.scene.entries[listed.node];
        let Listed { level, mesh, .. } = *listed;
        let mut to_world = &inherited.to_world;
        let drawable = match &node.content {
            Content::StreamedMeshes(meshes) => {
                let found;
                (found, to_world) = meshes.mesh([level, mesh]);
                Drawable::Mesh(found)
            }
            Content::AnimatedModel(model) => {
                let found;
                (found, to_world) = model.drawable(mesh)?;
                found
            }
            Content::Mesh(mesh) => Drawable::Mesh(mesh),
            Content::Landscape(landscape) => Drawable::Landscape(landscape),
            Content::InstancedModel(model) => Drawable::Instances(model.drawable(self.cascade, level, mesh)?),
            Content::Particles(particles) => Drawable::Sprites(particles.sprites(level)),
            Content::Forest(forest) => {
                let (lod, batch) = self.cascade.map_or((&forest.lod, level), |cascade| (&forest.casters[cascade], 0));
                let (shape, mesh) = forest.tiers[level].shaped_meshes().nth(mesh)?;
                Drawable::Trees(Trees {
                    mesh,
                    shape,
                    form: forest.tiers[level].form,
                    tier: level,
                    batch: lod.batches()[batch].of_shape(shape),
                    origin: lod.origin(),
                    fades: fades(&forest.tiers, forest.fade, level, self.view.distance_for(1.0)),
                    shrinks: level + 1 == forest.tiers.len(),
                    sway: forest.sway,
                })
            }
            _ => return None,
        };
        Some(Item { node: listed.node, to_world, alpha: inherited.alpha, scope: node.scope, drawable })
    }
}
