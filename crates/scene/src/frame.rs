//! What one camera sees: culled, and sorted for drawing.

use std::ops::Range;

use nalgebra::{Matrix4, Point3};
use upland_mesh::{Batch, Horizon, Loading, Surroundings, View};

use crate::forest::fades;
use crate::graph::Entry;
use crate::shadow::sun_camera;
use crate::{Appearance, Blend, Camera, Content, Error, Forest, Form, Landscape, Light, Mesh, NodeId, Scene};

/// Metres. Terrain is both near and far; sorted here, it follows the things that cover most of it.
const TERRAIN_DISTANCE: f64 = 400.0;

/// Lists that are kept between frames, so that a steady frame allocates nothing.
#[derive(Debug, Default)]
pub(crate) struct Listing {
    seen: Vec<Listed>,
    casters: Vec<Listed>,
    lights: Vec<PlacedLight>,
    forests: Vec<NodeId>,
    landscapes: Vec<NodeId>,
}

#[derive(Clone, Copy, Debug)]
struct Listed {
    node: NodeId,
    /// A forest's tier, and the mesh within it.
    part: [usize; 2],
    /// The layer, whether it blends, and its distance: negative if it does.
    order: (i8, bool, f64),
}

impl Listed {
    fn new(node: NodeId, part: [usize; 2], appearance: &Appearance, distance: f64) -> Self {
        let blends = appearance.blend != Blend::Replace;
        Self { node, part, order: (appearance.layer, blends, if blends { -distance } else { distance }) }
    }
}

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
    scene: &'a Scene,
    camera: Camera,
    to_world: Matrix4<f64>,
    /// Pixels that a unit spans at a distance of 1.
    focal: f32,
    is_sun: bool,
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
        let (frame, listing) = (*self, &self.scene.listing);
        (if self.is_sun { &listing.casters } else { &listing.seen }).iter().filter_map(move |listed| frame.item(listed))
    }

    /// What the sun sees near the camera, to draw into a shadow map.
    pub fn shadows(&self) -> Option<Self> {
        let daylight = self.scene.daylight.as_ref().filter(|_| !self.is_sun)?;
        let (camera, to_world) = sun_camera(daylight, self.to_world.column(3).xyz().into())?;
        Some(Self { camera, to_world, is_sun: true, ..*self })
    }

    /// Whether it is final, with nothing still loading.
    pub fn is_complete(&self) -> bool {
        let listing = &self.scene.listing;
        listing.landscapes.iter().chain(&listing.forests).all(|&id| match &self.scene.entries[id].node.content {
            Content::Landscape(landscape) => landscape.lod.is_complete(),
            Content::Forest(forest) => forest.lod.is_complete(),
            _ => true,
        })
    }

    fn item(&self, listed: &Listed) -> Option<Item<'a>> {
        let (Entry { node, inherited, .. }, [tier, mesh]) = (&self.scene.entries[listed.node], listed.part);
        let drawable = match &node.content {
            Content::Mesh(mesh) => Drawable::Mesh(mesh),
            Content::Landscape(landscape) => Drawable::Landscape(landscape),
            Content::Forest(forest) => {
                let (lod, batch) = if self.is_sun { (&forest.casters, 0) } else { (&forest.lod, tier) };
                Drawable::Trees(Trees {
                    mesh: &forest.tiers[tier].meshes[mesh],
                    form: forest.tiers[tier].form,
                    tier,
                    batch: &lod.batches()[batch],
                    origin: lod.origin(),
                    fades: fades(&forest.tiers, forest.fade, tier, self.focal),
                    shrinks: tier + 1 == forest.tiers.len(),
                    sway: forest.sway,
                })
            }
            _ => return None,
        };
        Some(Item {
            node: listed.node,
            to_world: &inherited.to_world,
            alpha: inherited.alpha,
            scope: node.scope,
            drawable,
        })
    }
}

/// A camera in its place.
struct Viewer {
    camera: Camera,
    to_world: Matrix4<f64>,
    from_world: Matrix4<f64>,
    scope: u32,
    size: [u32; 2],
}

impl Viewer {
    fn view_of(&self, to_world: &Matrix4<f64>) -> Option<View> {
        self.camera.view(&(self.from_world * to_world), self.size)
    }

    fn may_see(&self, entry: &Entry) -> bool {
        entry.inherited.visible && entry.node.scope & self.scope != 0
    }
}

impl Scene {
    /// Lists what `camera` shows in a picture of `[width, height]` pixels.
    ///
    /// # Errors
    ///
    /// If `camera` is not a camera that can see, or terrain or trees cannot be loaded.
    pub fn frame(&mut self, camera: NodeId, size: [u32; 2], loading: Loading) -> Result<Frame<'_>, Error> {
        let viewer = self.viewer(camera, size)?;
        let view = viewer.view_of(&Matrix4::identity()).ok_or(Error::Singular)?;
        let mut listing = std::mem::take(&mut self.listing);
        let outcome = self.list(&viewer, &view, loading, &mut listing);
        self.listing = listing;
        outcome?;
        Ok(Frame {
            scene: self,
            camera: viewer.camera,
            to_world: viewer.to_world,
            focal: view.distance_for(1.0),
            is_sun: false,
        })
    }

    /// Builds the terrain meshes and loads the trees that `camera` may need soon.
    pub fn prepare(
        &mut self,
        camera: NodeId,
        size: [u32; 2],
        surroundings: Surroundings,
        loading: Loading,
    ) -> Result<(), Error> {
        let viewer = self.viewer(camera, size)?;
        for &id in self.listing.landscapes.iter().chain(&self.listing.forests) {
            let Some(entry) = self.entries.get_mut(id) else { continue };
            match (&mut entry.node.content, viewer.view_of(&entry.inherited.to_world)) {
                (Content::Landscape(landscape), Some(view)) => landscape.lod.prepare(&view, surroundings, loading)?,
                (Content::Forest(forest), Some(view)) => forest.lod.prepare(&view, surroundings, loading)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn viewer(&mut self, camera: NodeId, size: [u32; 2]) -> Result<Viewer, Error> {
        self.update();
        let Entry { node, inherited, .. } = self.entry(camera)?;
        let Content::Camera(camera) = node.content else { return Err(Error::NotACamera) };
        camera.check()?;
        let from_world = inherited.to_world.try_inverse().ok_or(Error::Singular)?;
        Ok(Viewer { camera, to_world: inherited.to_world, from_world, scope: node.scope, size })
    }

    fn list(&mut self, viewer: &Viewer, view: &View, loading: Loading, listing: &mut Listing) -> Result<(), Error> {
        let eye = viewer.to_world.column(3).xyz().into();
        let sun =
            self.daylight.as_ref().and_then(|daylight| sun_camera(daylight, eye)).and_then(|(camera, to_world)| {
                Some(Viewer {
                    camera,
                    to_world,
                    from_world: to_world.try_inverse()?,
                    scope: viewer.scope,
                    size: [1, 1],
                })
            });
        let sun_view = sun.as_ref().and_then(|sun| sun.view_of(&Matrix4::identity()));
        let Listing { seen, casters, lights, forests, landscapes } = listing;
        seen.clear();
        casters.clear();
        lights.clear();
        forests.clear();
        landscapes.clear();
        for (id, entry) in &mut self.entries {
            let (may_see, inherited) = (viewer.may_see(entry), &entry.inherited);
            match (&mut entry.node.content, inherited.bounds) {
                (&mut Content::Light(light), _) if inherited.visible => {
                    lights.push(PlacedLight { light, to_world: inherited.to_world, scope: entry.node.scope });
                }
                _ if !may_see => {}
                (Content::Mesh(mesh), Some(bounds)) => {
                    let listed = Listed::new(id, [0; 2], &mesh.appearance, (bounds.centre() - eye).norm());
                    seen.extend(view.sees(&bounds).then_some(listed));
                    let is_solid = mesh.appearance.blend == Blend::Replace && mesh.appearance.lit;
                    casters.extend((is_solid && sun_view.is_some_and(|view| view.sees(&bounds))).then_some(listed));
                }
                (Content::Landscape(landscape), _) => {
                    let Some(view) = viewer.view_of(&inherited.to_world) else { continue };
                    landscape.lod.select(&view, loading)?;
                    landscapes.push(id);
                    seen.push(Listed::new(id, [0; 2], &landscape.appearance, TERRAIN_DISTANCE));
                }
                (Content::Forest(_), _) => forests.push(id),
                _ => {}
            }
        }
        for &id in &*forests {
            let to_world = self.entries[id].inherited.to_world;
            let hills = landscapes.iter().find(|&&hills| self.entries[hills].inherited.to_world == to_world);
            let (entry, hills) = match hills.and_then(|&hills| self.entries.get_disjoint_mut([id, hills])) {
                Some([entry, hills]) => (entry, horizon_of(hills)),
                None => (&mut self.entries[id], None),
            };
            let (Content::Forest(forest), Some(view)) = (&mut entry.node.content, viewer.view_of(&to_world)) else {
                continue;
            };
            forest.select(&view, entry.inherited.alpha, hills, loading)?;
            seen.extend((0..forest.tiers.len()).flat_map(|tier| list_tier(id, forest, tier, &view)));
            if let (Some(tier), Some(sun)) = (forest.shadow_tier.filter(|&tier| tier < forest.tiers.len()), &sun) {
                let Some(view) = sun.view_of(&to_world) else { continue };
                forest.casters.select_all(&view, loading)?;
                let meshes = forest.tiers[tier].meshes.iter().enumerate();
                casters.extend(meshes.map(|(at, mesh)| Listed::new(id, [tier, at], &mesh.appearance, 0.0)));
            }
        }
        seen.sort_unstable_by(|Listed { order: a, .. }, Listed { order: b, .. }| {
            (a.0, a.1).cmp(&(b.0, b.1)).then(a.2.total_cmp(&b.2))
        });
        Ok(())
    }
}

/// Only opaque ground hides things.
fn horizon_of(entry: &Entry) -> Option<&Horizon> {
    let Content::Landscape(landscape) = &entry.node.content else { return None };
    (landscape.appearance.blend == Blend::Replace && !landscape.appearance.wireframe).then(|| landscape.lod.horizon())
}

fn list_tier(id: NodeId, forest: &Forest, tier: usize, view: &View) -> impl Iterator<Item = Listed> {
    let first = forest.lod.batches()[tier].instances().first();
    let distance =
        first.map(|tree| (forest.lod.origin() + nalgebra::Vector3::from(tree.position).cast() - view.eye()).norm());
    let meshes = forest.tiers[tier].meshes.iter().enumerate();
    meshes.filter_map(move |(at, mesh)| Some(Listed::new(id, [tier, at], &mesh.appearance, distance?)))
}
