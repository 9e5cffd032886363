//! A world's nodes in a scene.

use std::sync::Arc;

use nalgebra::{Point3, UnitQuaternion, Vector3};
use rayon::prelude::*;
use upland_heightfield::Placements;
use upland_mesh::{Loading, Painter};
use upland_scene::particles::Environment;
use upland_scene::{
    Appearance, Content, Daylight, Filter, Forest, Form, GroundLayer, GroundLayers, Landscape, Light, LightKind, Node,
    NodeId, Scene, StreamedMeshes, Texture, Water,
};
use upland_world::World;
use upland_world::settings::{Look, Quality};

use crate::emitters::Emitters;
use crate::foliage::{DOT_PIXELS, Species, is_undergrowth};
use crate::overcast::Overcast;
use crate::painter::GroundPainter;
use crate::placed::Placed;
use crate::shaded::{Shaded, Sun};
use crate::structures::Structures;
use crate::works::WorksPainter;
use crate::{Error, Style, art};

/// The simpler looks' sky, the way to their sun, and the share of their light that is ambient.
const PLAIN_SKY: [f32; 3] = [140.0 / 255.0, 184.0 / 255.0, 235.0 / 255.0];
const PLAIN_SUN: Vector3<f64> = Vector3::new(0.48, 0.64, 0.6);
const PLAIN_AMBIENT: f32 = 0.35;

/// The share of each tier's range over which plants dissolve into the next.
const FADE: f32 = 0.15;

/// Metres a second in a breeze. It blows the way that plants bend.
const BREEZE: Vector3<f32> = Vector3::new(1.6, 0.0, 1.2);

/// A world's terrain, foliage, props and light, under one node of a scene.
pub struct Scenery {
    world: World,
    style: Style,
    node: NodeId,
    landscape: NodeId,
    sun: Arc<Sun>,
    placed: Placed,
    emitters: Emitters,
    overcast: Overcast,
}

impl Scenery {
    /// Adds the world under the scene's root, and sets the scene's background and daylight.
    pub fn new(scene: &mut Scene, world: &World, style: Style) -> Result<Self, Error> {
        let settings = world.settings();
        let style = style.sound();
        let species =
            settings.foliage.par_iter().map(|kind| Species::load(world, kind)).collect::<Result<Vec<_>, _>>()?;
        let daylight = (style.look == Look::Rich).then(|| daylight(world, &style)).transpose()?;
        let sun = Arc::new(Sun::default());
        sun.set(daylight.as_ref().map_or(Vector3::y(), |daylight| daylight.key_light().direction.into_inner()));
        let landscape = landscape(world, &style, &species, &sun)?;
        let forests = forests(world, &style, &species, &sun)?;
        let mut structures = StreamedMeshes::new(Arc::new(Structures::new(world, style.look, &sun)));
        structures.finest_pixels /= style.reach().sqrt();
        structures.set_budget(memory(world, &style) / 8);

        let node = scene.add(scene.root(), Node::group())?;
        let landscape = scene.add(node, landscape)?;
        forests.into_iter().try_for_each(|forest| scene.add(node, forest).map(drop))?;
        scene.add(node, structures)?;
        let mut placed = Placed::new(node, daylight.is_some(), style.reach());
        placed.follow(scene, world).inspect_err(|_| _ = scene.remove(node))?;
        let towards_sun = UnitQuaternion::face_towards(&PLAIN_SUN, &Vector3::y());
        scene.add(node, Light::new(LightKind::Ambient, [PLAIN_AMBIENT; 3]))?;
        scene.add(node, Node::new(Light::new(LightKind::Directional, [1.0 - PLAIN_AMBIENT; 3])).turned(towards_sun))?;
        let emitters = Emitters::new(node, daylight.is_some());
        (scene.background, scene.daylight) = (PLAIN_SKY, daylight);
        Ok(Self { world: world.clone(), style, node, landscape, sun, placed, emitters, overcast: Overcast::default() })
    }

    /// Moves the props and lamps that the world's [operations](World::apply) have changed. Call it before each frame.
    /// Everything else follows by itself.
    pub fn follow_world(&mut self, scene: &mut Scene) -> Result<(), Error> {
        self.placed.follow(scene, &self.world)
    }

    /// Runs the world's emitters that can be seen from `eye`, and moves all the scene's particles on by so many
    /// seconds, in the world's wind and over its ground and water. Rain and snow turn the daylight grey.
    pub fn advance_particles(
        &mut self,
        scene: &mut Scene,
        eye: Point3<f64>,
        seconds: f64,
        loading: Loading,
    ) -> Result<(), Error> {
        let daylight = scene.daylight.as_ref();
        let mut environment = Environment::default();
        environment.eye = eye;
        environment.wind = BREEZE * daylight.map_or(self.world.settings().view.wind, |daylight| daylight.wind);
        environment.sun = daylight.map(|daylight| daylight.key_light().direction.into_inner());
        environment.terrain = Some(self.world.terrain());
        environment.sea_level = self.world.water_level();
        environment.waters = Some(&self.world);
        environment.waits = loading == Loading::Wait;
        let overcast = self.emitters.follow(scene, &self.world, &environment, seconds)?;
        scene.advance_particles(seconds, &environment);
        if std::mem::replace(&mut self.overcast, overcast) != overcast
            && let Some(daylight) = &mut scene.daylight
        {
            set_weather(daylight, &self.world, self.style.hour, overcast);
        }
        Ok(())
    }

    /// Whether no emitter in view is still waiting for its turn or its ground.
    pub fn has_all_emitters(&self) -> bool {
        self.emitters.is_complete()
    }

    /// The group that holds it all.
    pub fn node(&self) -> NodeId {
        self.node
    }

    /// How it is drawn.
    pub fn style(&self) -> Style {
        self.style
    }

    /// Changes how it is drawn. A new hour is baked in the background; anything else makes new nodes.
    pub fn set_style(&mut self, scene: &mut Scene, style: Style) -> Result<(), Error> {
        let style = style.sound();
        if style != (Style { hour: style.hour, ..self.style }) {
            return self.replace(scene, &self.world.clone(), style);
        }
        let has_moved = std::mem::replace(&mut self.style, style).hour != style.hour;
        let Some(daylight) = scene.daylight.as_mut().filter(|_| has_moved) else { return Ok(()) };
        if self.overcast == Overcast::default() {
            set_hour(daylight, &self.world, style.hour);
        } else {
            set_weather(daylight, &self.world, style.hour, self.overcast);
        }
        self.sun.set(daylight.key_light().direction.into_inner());
        if let Content::Landscape(landscape) = &mut scene.node_mut(self.landscape)?.content
            && let Some(ground) = landscape.layers.clone()
        {
            landscape.lod.set_painter(painter(&self.world, ground, &self.sun)?);
        }
        Ok(())
    }

    /// Shows another world in its place. On an error the old one stays.
    pub fn replace(&mut self, scene: &mut Scene, world: &World, style: Style) -> Result<(), Error> {
        let old = std::mem::replace(self, Self::new(scene, world, style)?);
        Ok(scene.remove(old.node)?)
    }
}

impl std::fmt::Debug for Scenery {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scenery").field("style", &self.style).finish_non_exhaustive()
    }
}

fn memory(world: &World, style: &Style) -> usize {
    let mut view = world.settings().view.clone();
    view.look = style.look;
    view.budget()
}

fn set_hour(daylight: &mut Daylight, world: &World, hour: f32) {
    match world.sun(hour) {
        Some(real) => daylight.set_sun(real),
        None => daylight.set_hour(hour),
    }
    let view = &world.settings().view;
    // Dawn, dusk and night keep their own colours.
    let day = ((daylight.sun.y - 0.03) / 0.39).clamp(0.0, 1.0);
    for (own, color) in [(&mut daylight.zenith, view.sky_color), (&mut daylight.horizon, view.haze_color)] {
        for (own, part) in own.iter_mut().zip(color.into_iter().flatten()) {
            *own += ((f32::from(part) / 255.0).powi(2) - *own) * day;
        }
    }
}

fn set_weather(daylight: &mut Daylight, world: &World, hour: f32, overcast: Overcast) {
    let view = &world.settings().view;
    let extent = world.terrain().layout().extent();
    set_hour(daylight, world, hour);
    daylight.visibility = view.visibility.unwrap_or((extent[0].max(extent[1]) as f32 * 1.1).clamp(11_000.0, 45_000.0));
    daylight.clouds = view.clouds;
    overcast.dim(daylight);
}

fn daylight(world: &World, style: &Style) -> Result<Daylight, Error> {
    let settings = world.settings();
    let mut daylight = Daylight::at_hour(style.hour);
    set_weather(&mut daylight, world, style.hour, Overcast::default());
    daylight.noise = Some(art::noise()?);
    daylight.wind = settings.view.wind;
    daylight.edges = Some(world.terrain().layout().area());
    (daylight.shadow_range, daylight.shadow_cascades) = match style.quality {
        Quality::High => (700.0, 4),
        Quality::Medium => (200.0, 3),
        _ => (75.0, 1),
    };
    daylight.water = settings.water.as_ref().map(|from| {
        let mut water = Water::new(from.level);
        (water.color, water.clarity) = (from.color.map(|part| (f32::from(part) / 255.0).powi(2)), from.clarity);
        water
    });
    Ok(daylight)
}

fn landscape(world: &World, style: &Style, species: &[Species], sun: &Sun) -> Result<Landscape, Error> {
    let (settings, mut landscape) = (world.settings(), Landscape::new(world.terrain().clone(), Appearance::default()));
    landscape.lod.set_pixel_error(settings.view.pixel_error);
    landscape.lod.set_budget(memory(world, style) / 16 * 9);
    let Some(first) = settings.terrain.layers.first() else { return Ok(landscape) };
    let texture = || art::ground(world, first).map(Texture::new);
    match style.look {
        Look::Classic => {
            landscape.appearance =
                Appearance::textured(texture()?.filtered(Filter::Nearest, Some(Filter::Nearest))).unlit();
            landscape.repeat = world.terrain().layout().cell_size();
        }
        Look::Plain => {
            (landscape.appearance, landscape.repeat) = (Appearance::textured(texture()?), [first.tile.into(); 2])
        }
        _ => {
            let ground = Arc::new(ground_layers(world, style, species)?);
            landscape.lod.set_painter(painter(world, Arc::clone(&ground), sun)?);
            landscape.layers = Some(ground);
        }
    }
    Ok(landscape)
}

fn painter(world: &World, layers: Arc<GroundLayers>, sun: &Sun) -> Result<Arc<dyn Painter>, Error> {
    Ok(Arc::new(WorksPainter { world: world.clone(), ground: GroundPainter::new(world, layers, sun.get().0)? }))
}

fn ground_layers(world: &World, style: &Style, species: &[Species]) -> Result<GroundLayers, Error> {
    let (settings, mut ground) = (world.settings(), GroundLayers::default());
    let layers = settings.terrain.layers.par_iter().map(|from| {
        let mut layer = GroundLayer::new(art::ground(world, from)?, from.tile);
        layer.relief = from.relief;
        Ok(layer)
    });
    ground.layers = layers.collect::<Result<_, Error>>()?;
    let (mut color, mut height, mut total) = (Vector3::zeros(), 0.0, f32::MIN_POSITIVE);
    for ((kind, species), plants) in
        settings.foliage.iter().zip(species).zip(world.plants()).filter(|((kind, _), _)| kind.is_tree())
    {
        let share = kind.density.unwrap_or(100.0) as f32;
        (color, height, total) =
            (color + species.mean_color() * share, height + plants.tallest() * 0.75 * share, total + share);
    }
    (ground.canopy, ground.canopy_height, ground.canopy_pixels) =
        ((color / total).into(), height / total, DOT_PIXELS / style.reach());
    Ok(ground)
}

fn forests(world: &World, style: &Style, species: &[Species], sun: &Arc<Sun>) -> Result<Vec<Forest>, Error> {
    let mut forests = Vec::new();
    for ((kind, species), plants) in world.settings().foliage.iter().zip(species).zip(world.plants()) {
        let (tiers, mut plants) = (species.tiers(kind, style)?, Arc::clone(plants) as Arc<dyn Placements>);
        if tiers.is_empty() {
            continue;
        }
        if style.look == Look::Rich {
            plants = Arc::new(Shaded { plants, world: world.clone(), sun: Arc::clone(sun) });
        }
        let mut forest = Forest::new(plants, world.terrain().layout(), tiers);
        forest.lod().set_budget(memory(world, style) / 8 / world.plants().len());
        if style.look == Look::Rich {
            (forest.fade, forest.sway) = (if is_undergrowth(kind) { 0.45 } else { FADE }, kind.sway);
            // A billboard turned to the sun has the tree's outline, for a few triangles.
            let billboard = forest.tiers.iter().position(|tier| tier.form == Form::Billboard);
            forest.shadow_tier = billboard.map(|billboard| if style.reach() > 2.0 { 0 } else { billboard });
            forest.far_shadow_tier = billboard;
        }
        forests.push(forest);
    }
    Ok(forests)
}
