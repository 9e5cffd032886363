//! A world's ground and plants as nodes.

use std::sync::Arc;

use nalgebra::Vector3;
use rayon::prelude::*;
use upland_heightfield::Placements;
use upland_mesh::Painter;
use upland_scene::{Appearance, Filter, Forest, Form, GroundLayer, GroundLayers, Landscape, Texture, Tier};
use upland_world::World;
use upland_world::settings::Look;

use crate::foliage::{DOT_PIXELS, Species, is_undergrowth};
use crate::painter::GroundPainter;
use crate::shaded::{Shaded, Sun};
use crate::works::WorksPainter;
use crate::{Error, Style, art};

/// The share of each tier's range over which plants dissolve into the next.
const FADE: f32 = 0.15;

/// The pictures and meshes that a world's land is dressed in. Its backdrop shares them.
pub(crate) struct Dress {
    style: Style,
    /// For each kind of foliage.
    tiers: Vec<Vec<Tier>>,
    /// Only the rich look has them.
    layers: Option<Arc<GroundLayers>>,
}

impl Dress {
    pub(crate) fn of(world: &World, style: Style) -> Result<Self, Error> {
        let kinds = &world.settings().foliage;
        let species = kinds.par_iter().map(|kind| Species::load(world, kind)).collect::<Result<Vec<_>, _>>()?;
        let tiers =
            kinds.iter().zip(&species).map(|(kind, species)| species.tiers(kind, &style)).collect::<Result<_, _>>()?;
        let layers = (style.look == Look::Rich).then(|| ground_layers(world, &style, &species)).transpose()?;
        Ok(Self { style, tiers, layers: layers.map(Arc::new) })
    }

    /// Only the rich look has one.
    pub(crate) fn painter(&self, world: &World, sun: &Sun) -> Result<Option<Arc<dyn Painter>>, Error> {
        self.layers.clone().map(|layers| painter(world, layers, sun)).transpose()
    }

    /// `painter` is [the one](Self::painter) for that world.
    pub(crate) fn landscape(&self, world: &World, painter: Option<Arc<dyn Painter>>) -> Result<Landscape, Error> {
        let settings = world.settings();
        let mut landscape = Landscape::new(world.terrain().clone(), Appearance::default());
        landscape.lod.set_pixel_error(settings.view.pixel_error);
        landscape.lod.set_budget(memory(world, &self.style) / 16 * 9);
        let Some(first) = settings.terrain.layers.first() else { return Ok(landscape) };
        let texture = || art::ground(world, first).map(Texture::new);
        if let Some(painter) = painter {
            landscape.lod.set_painter(painter);
            landscape.layers.clone_from(&self.layers);
        } else if self.style.look == Look::Classic {
            landscape.appearance =
                Appearance::textured(texture()?.filtered(Filter::Nearest, Some(Filter::Nearest))).unlit();
            landscape.repeat = world.terrain().layout().cell_size();
        } else {
            landscape.appearance = Appearance::textured(texture()?);
            landscape.repeat = [first.tile.into(); 2];
        }
        Ok(landscape)
    }

    pub(crate) fn forests(&self, world: &World, sun: &Arc<Sun>) -> Vec<Forest> {
        let style = &self.style;
        let mut forests = Vec::new();
        for ((kind, tiers), plants) in world.settings().foliage.iter().zip(&self.tiers).zip(world.plants()) {
            if tiers.is_empty() || kind.density == Some(0.0) {
                continue;
            }
            let mut plants = Arc::clone(plants) as Arc<dyn Placements>;
            if style.look == Look::Rich {
                plants = Arc::new(Shaded { plants, world: world.clone(), sun: Arc::clone(sun) });
            }
            let mut forest = Forest::new(plants, world.terrain().layout(), tiers.clone());
            forest.lod().set_budget(memory(world, style) / 8 / world.plants().len());
            if style.look == Look::Rich {
                forest.fade = if is_undergrowth(kind) { 0.45 } else { FADE };
                forest.sway = kind.sway;
                // A billboard turned to the sun has the tree's outline, for a few triangles.
                let billboard = forest.tiers.iter().position(|tier| tier.form == Form::Billboard);
                forest.shadow_tier = billboard.map(|billboard| if style.reach() > 2.0 { 0 } else { billboard });
                forest.far_shadow_tier = billboard;
            }
            forests.push(forest);
        }
        forests
    }
}

/// Bytes.
pub(crate) fn memory(world: &World, style: &Style) -> usize {
    let mut view = world.settings().view.clone();
    view.look = style.look;
    view.budget()
}

pub(crate) fn painter(world: &World, layers: Arc<GroundLayers>, sun: &Sun) -> Result<Arc<dyn Painter>, Error> {
    Ok(Arc::new(WorksPainter { world: world.clone(), ground: GroundPainter::new(world, layers, sun.get().0)? }))
}

fn ground_layers(world: &World, style: &Style, species: &[Species]) -> Result<GroundLayers, Error> {
    let settings = world.settings();
    let mut ground = GroundLayers::default();
    let layers = settings.terrain.layers.par_iter().map(|from| {
        let mut layer = GroundLayer::new(art::ground(world, from)?, from.tile);
        layer.relief = from.relief;
        layer.normal_map = from.normal_map.as_ref().map(|name| art::file(world, name)).transpose()?;
        layer.roughness_map = from.roughness_map.as_ref().map(|name| art::file(world, name)).transpose()?;
        Ok(layer)
    });
    ground.layers = layers.collect::<Result<_, Error>>()?;
    // A photo has crags and crowns of its own.
    if settings.terrain.color_map.is_none() {
        let (crags, crowns) = rayon::join(art::crags, art::crowns);
        ground.crags = Some(crags?);
        ground.crowns = Some(crowns?);
    }
    let mut color = Vector3::zeros();
    let mut height = 0.0;
    let mut total = f32::MIN_POSITIVE;
    for ((kind, species), plants) in
        settings.foliage.iter().zip(species).zip(world.plants()).filter(|((kind, _), _)| kind.is_tree())
    {
        let share = kind.density.unwrap_or(100.0) as f32;
        color += species.mean_color() * share;
        height += plants.tallest() * 0.75 * share;
        total += share;
    }
    ground.canopy = (color / total).into();
    ground.canopy_height = height / total;
    ground.canopy_pixels = DOT_PIXELS / style.reach();
    Ok(ground)
}
