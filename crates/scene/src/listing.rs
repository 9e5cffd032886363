//! Culling a scene for a camera and its shadow cascades, and sorting what is left for drawing.

use nalgebra::{Matrix4, Vector3};
use upland_mesh::{Bounds, Horizon, Loading, Patch, Surroundings, View};

use crate::graph::Entry;
use crate::shadow::{Cascade, MAX_CASCADES, cascades};
use crate::{
    Appearance, Blend, Camera, Content, CoveringKind, Error, Forest, Frame, InstancedModel, NodeId, PlacedLight, Scene,
    StreamedMeshes,
};

/// Metres. Terrain is both near and far; sorted here, it follows the things that cover most of it.
const TERRAIN_DISTANCE: f64 = 400.0;
const BACKDROP_DISTANCE: f64 = 1e9;

/// Metres. Sorted here, roads are blended before all that stands on them, and the better paving last.
const ROAD_DISTANCE: f64 = 1e12;

/// Metres by which each layer of a particle system counts as nearer than the last.
const LAYER_DISTANCE: f64 = 1e-6;

/// Lists that are kept between frames, so that a steady frame hardly allocates.
#[derive(Debug, Default)]
pub(crate) struct Listing {
    pub(crate) seen: Vec<Listed>,
    pub(crate) casters: [Vec<Listed>; MAX_CASCADES],
    pub(crate) lights: Vec<PlacedLight>,
    pub(crate) landscapes: Vec<NodeId>,
    pub(crate) forests: Vec<NodeId>,
    backdrops: Vec<NodeId>,
    instanced: Vec<NodeId>,
    animated: Vec<NodeId>,
    pub(crate) streamed: Vec<NodeId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Listed {
    pub(crate) node: NodeId,
    /// A forest's tier, a model's level of detail, a square of streamed meshes, or a layer of particles.
    pub(crate) level: usize,
    /// Which of that level's meshes.
    pub(crate) mesh: usize,
    layer: i8,
    blends: bool,
    distance: f64,
}

impl Listed {
    fn new(node: NodeId, appearance: &Appearance, distance: f64) -> Self {
        Self { node, level: 0, mesh: 0, layer: appearance.layer, blends: appearance.blend != Blend::Replace, distance }
    }

    fn order(&self, other: &Self) -> std::cmp::Ordering {
        let nearest_first = self.distance.total_cmp(&other.distance);
        let by_distance = if self.blends { nearest_first.reverse() } else { nearest_first };
        (self.layer, self.blends).cmp(&(other.layer, other.blends)).then(by_distance)
    }
}

impl Listing {
    fn clear(&mut self) {
        self.seen.clear();
        self.casters.iter_mut().for_each(Vec::clear);
        self.lights.clear();
        self.landscapes.clear();
        self.backdrops.clear();
        self.forests.clear();
        self.instanced.clear();
        self.animated.clear();
        self.streamed.clear();
    }
}

/// A shadow cascade, as a camera in its place.
struct Caster {
    cascade: Cascade,
    viewer: Viewer,
    view: View,
}

impl Caster {
    fn new(cascade: Cascade) -> Option<Self> {
        let Cascade { camera, to_world, .. } = cascade;
        let viewer = Viewer { camera, to_world, from_world: to_world.try_inverse()?, scope: u32::MAX, size: [1, 1] };
        Some(Self { cascade, view: viewer.view_of(&Matrix4::identity())?, viewer })
    }

    fn shows(&self, bounds: &Bounds) -> bool {
        bounds.half_size().max() > self.cascade.finest / 2.0 && self.view.sees(bounds)
    }
}

fn casts_shadow(appearance: &Appearance) -> bool {
    appearance.blend == Blend::Replace && appearance.lit && appearance.covering.is_none()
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
        Ok(Frame { scene: self, camera: viewer.camera, to_world: viewer.to_world, view, cascade: None })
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
        for &id in self.listing.landscapes.iter().chain(&self.listing.forests).chain(&self.listing.streamed) {
            let Some(entry) = self.entries.get_mut(id) else { continue };
            match (&mut entry.node.content, viewer.view_of(&entry.inherited.to_world)) {
                // It is mostly hidden, which cannot be known ahead.
                (Content::Landscape(landscape), _) if landscape.is_backdrop && landscape.lod.patches().is_empty() => {}
                (Content::Landscape(landscape), Some(view)) => landscape.lod.prepare(&view, surroundings, loading)?,
                (Content::StreamedMeshes(meshes), Some(view)) => meshes.prepare(&view, surroundings)?,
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
        let casters: Vec<Caster> = cascades(self.daylight.as_ref(), eye).filter_map(Caster::new).collect();
        listing.clear();
        for (id, entry) in &mut self.entries {
            let may_see = viewer.may_see(entry);
            let inherited = &entry.inherited;
            match (&mut entry.node.content, inherited.bounds) {
                (&mut Content::Light(light), _) if inherited.visible => {
                    listing.lights.push(PlacedLight { light, to_world: inherited.to_world, scope: entry.node.scope });
                }
                _ if !may_see => {}
                (Content::Mesh(mesh), Some(bounds)) => {
                    let listed = Listed::new(id, &mesh.appearance, (bounds.centre() - eye).norm());
                    listing.seen.extend(view.sees(&bounds).then_some(listed));
                    for (caster, casting) in casters.iter().zip(&mut listing.casters) {
                        casting.extend((casts_shadow(&mesh.appearance) && caster.shows(&bounds)).then_some(listed));
                    }
                }
                (Content::Landscape(landscape), _) if landscape.is_backdrop => listing.backdrops.push(id),
                (Content::Landscape(landscape), _) => {
                    let Some(view) = viewer.view_of(&inherited.to_world) else { continue };
                    landscape.lod.select(&view, loading)?;
                    listing.landscapes.push(id);
                    listing.seen.push(Listed::new(id, &landscape.appearance, TERRAIN_DISTANCE));
                }
                (Content::Particles(particles), _) => {
                    let to_clip = viewer.camera.to_clip(f64::from(viewer.size[0]) / f64::from(viewer.size[1]));
                    let distance = particles.select(&(to_clip * viewer.from_world), eye, &inherited.to_world);
                    listing.seen.extend(particles.seen_layers().map(|(level, appearance)| Listed {
                        level,
                        ..Listed::new(id, appearance, distance - level as f64 * LAYER_DISTANCE)
                    }));
                }
                (Content::Forest(_), _) => listing.forests.push(id),
                (Content::InstancedModel(_), _) => listing.instanced.push(id),
                (Content::AnimatedModel(_), _) => listing.animated.push(id),
                (Content::StreamedMeshes(_), _) => listing.streamed.push(id),
                _ => {}
            }
        }
        self.list_backdrops(viewer, loading, listing)?;
        // These come after the terrain, whose horizon hides most of them.
        for &id in listing.forests.iter().chain(&listing.instanced).chain(&listing.streamed) {
            let to_world = self.entries[id].inherited.to_world;
            let Some(view) = viewer.view_of(&to_world) else { continue };
            let hills = listing.landscapes.iter().find(|&&hills| self.entries[hills].inherited.to_world == to_world);
            let (entry, hills) = match hills.and_then(|&hills| self.entries.get_disjoint_mut([id, hills])) {
                Some([entry, hills]) => (entry, Some(&*hills)),
                None => (&mut self.entries[id], None),
            };
            let horizon = hills.and_then(horizon_of);
            let cascades =
                (casters.iter().zip(&mut listing.casters).enumerate()).filter_map(|(number, (caster, casting))| {
                    Some((number, caster, caster.viewer.view_of(&to_world)?, casting))
                });
            match &mut entry.node.content {
                Content::Forest(forest) => {
                    forest.select(&view, entry.inherited.alpha, horizon, loading)?;
                    listing.seen.extend((0..forest.tiers.len()).flat_map(|tier| list_tier(id, forest, tier, &view)));
                    for (number, caster, view, casting) in cascades {
                        let Some(level) = forest.tier_for(number, &caster.cascade) else { continue };
                        forest.casters[number].select_all(&view, loading)?;
                        let meshes = forest.tiers[level].shaped_meshes().enumerate();
                        casting.extend(meshes.map(|(at, (_, mesh))| Listed {
                            level,
                            mesh: at,
                            ..Listed::new(id, &mesh.appearance, 0.0)
                        }));
                    }
                }
                Content::StreamedMeshes(meshes) => {
                    meshes.select(&view, horizon, hills.map_or(&[], patches_of), &to_world, loading)?;
                    let shows = |_: &Appearance, bounds: &Bounds| {
                        view.sees(bounds) && !horizon.is_some_and(|horizon| horizon.hides(bounds))
                    };
                    listing.seen.extend(list_streamed(id, meshes, &view, shows));
                    for (_, _, view, casting) in cascades {
                        casting.extend(list_streamed(id, meshes, &view, |appearance, bounds| {
                            casts_shadow(appearance) && view.sees(bounds)
                        }));
                    }
                }
                Content::InstancedModel(model) => {
                    model.select(&view, horizon);
                    listing.seen.extend(list_levels(id, model, None, |_| true));
                    for (number, caster, view, casting) in cascades {
                        model.select_casters(number, &view, caster.cascade.finest);
                        casting.extend(list_levels(id, model, Some(number), casts_shadow));
                    }
                }
                _ => {}
            }
        }
        self.list_animated(view, &casters, loading, listing);
        listing.seen.sort_unstable_by(Listed::order);
        Ok(())
    }

    /// The first other terrain hides them.
    fn list_backdrops(&mut self, viewer: &Viewer, loading: Loading, listing: &mut Listing) -> Result<(), Error> {
        let hills = listing.landscapes.first().copied();
        for &id in &listing.backdrops {
            let (entry, hills) = match hills.and_then(|hills| self.entries.get_disjoint_mut([id, hills])) {
                Some([entry, hills]) => (entry, Some(&*hills)),
                None => (&mut self.entries[id], None),
            };
            let to_world = entry.inherited.to_world;
            let hiding =
                hills.and_then(|hills| Some((horizon_of(hills)?, hills.inherited.to_world.try_inverse()? * to_world)));
            let is_hidden = |bounds: &Bounds| {
                hiding.is_some_and(|(horizon, to_hills)| horizon.hides(&bounds.transformed(&to_hills)))
            };
            if let (Content::Landscape(landscape), Some(view)) = (&mut entry.node.content, viewer.view_of(&to_world)) {
                landscape.lod.select_unless(&view, loading, &is_hidden)?;
                listing.landscapes.push(id);
                listing.seen.push(Listed::new(id, &landscape.appearance, BACKDROP_DISTANCE));
            }
        }
        Ok(())
    }

    /// Only those that are seen, or cast a shadow, are posed.
    fn list_animated(&mut self, view: &View, casters: &[Caster], loading: Loading, listing: &mut Listing) {
        let time = self.time();
        let is_unmoved = |id: &&NodeId| self.entries[**id].inherited.to_world == Matrix4::identity();
        let hills = listing.landscapes.iter().find(is_unmoved).copied();
        for &id in &listing.animated {
            let Some(bounds) = self.entries[id].inherited.bounds else { continue };
            let horizon = hills.and_then(|hills| horizon_of(&self.entries[hills]));
            let is_seen = view.sees(&bounds) && !horizon.is_some_and(|horizon| horizon.hides(&bounds));
            let casts = |caster: &Caster| caster.shows(&bounds);
            let Entry { node, inherited, .. } = &mut self.entries[id];
            let Content::AnimatedModel(model) = &mut node.content else { continue };
            let distance = bounds.distance_to(view.eye());
            let pixel = distance / f64::from(view.distance_for(1.0));
            if !(is_seen || casters.iter().any(casts)) || !model.prepare(&inherited.to_world, pixel, time, loading) {
                continue;
            }
            for (at, appearance) in model.piece_appearances().enumerate() {
                let listed = Listed { mesh: at, ..Listed::new(id, appearance, distance) };
                listing.seen.extend(is_seen.then_some(listed));
                for (caster, casting) in casters.iter().zip(&mut listing.casters) {
                    casting.extend((casts_shadow(appearance) && casts(caster)).then_some(listed));
                }
            }
        }
    }
}

/// Only opaque ground hides things.
pub(crate) fn horizon_of(entry: &Entry) -> Option<&Horizon> {
    let Content::Landscape(landscape) = &entry.node.content else { return None };
    (landscape.appearance.blend == Blend::Replace && !landscape.appearance.wireframe).then(|| landscape.lod.horizon())
}

fn patches_of(entry: &Entry) -> &[Patch] {
    let Content::Landscape(landscape) = &entry.node.content else { return &[] };
    landscape.lod.patches()
}

fn list_tier(id: NodeId, forest: &Forest, level: usize, view: &View) -> impl Iterator<Item = Listed> {
    let first = forest.lod.batches()[level].instances().first();
    let distance = first.map(|tree| (forest.lod.origin() + Vector3::from(tree.position).cast() - view.eye()).norm());
    let meshes = forest.tiers[level].shaped_meshes().enumerate();
    meshes.filter_map(move |(at, (_, mesh))| {
        Some(Listed { level, mesh: at, ..Listed::new(id, &mesh.appearance, distance?) })
    })
}

fn list_streamed(
    id: NodeId,
    meshes: &StreamedMeshes,
    view: &View,
    is_wanted: impl Fn(&Appearance, &Bounds) -> bool,
) -> impl Iterator<Item = Listed> {
    let wanted = meshes.meshes().filter(move |(_, mesh, bounds)| is_wanted(&mesh.appearance, bounds));
    wanted.map(move |([level, at], mesh, bounds)| {
        let distance = match mesh.appearance.covering.map(|covering| covering.kind) {
            Some(CoveringKind::Road(finish)) => ROAD_DISTANCE - f64::from(finish as u8),
            _ => bounds.distance_to(view.eye()),
        };
        Listed { level, mesh: at, ..Listed::new(id, &mesh.appearance, distance) }
    })
}

fn list_levels(
    id: NodeId,
    model: &InstancedModel,
    cascade: Option<usize>,
    is_wanted: fn(&Appearance) -> bool,
) -> impl Iterator<Item = Listed> {
    model.levels_in_use(cascade).flat_map(move |(level, meshes, distance)| {
        let wanted = meshes.iter().enumerate().filter(move |(_, mesh)| is_wanted(&mesh.appearance));
        wanted.map(move |(at, mesh)| Listed { level, mesh: at, ..Listed::new(id, &mesh.appearance, distance) })
    })
}
