//! A forest as a node.

use std::ops::Range;
use std::sync::Arc;

use upland_heightfield::{Error, Layout, Placements};
use upland_mesh::{CardShape, Crown, ForestLod, Geometry, Horizon, Loading, Order, View};

use crate::shadow::{Cascade, MAX_CASCADES};
use crate::{Appearance, Blend, Culling, Mesh, Texture};

/// Pixels. Smaller trees are one point each, which costs a third of a card.
const DOT_PIXELS: f32 = 16.0;

/// Tree heights at which a tree counts as one pixel, at most. A narrow view would otherwise load a whole country's.
const FARTHEST: f32 = 4000.0;

/// Bytes of trees kept for each shadow cascade, besides those in it.
const CASTER_BUDGET: usize = 1 << 20;

/// How each tree's meshes are set up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Form {
    /// Turned by the tree's own yaw.
    Fixed,
    /// Upright, with +Z turned to the camera as [`Alignment::upright_billboard`](crate::Alignment::upright_billboard) turns it.
    Billboard,
    /// The mesh's texture on a single point, for trees a few pixels tall.
    Dot,
}

/// One way to draw a tree, for one range of sizes on screen.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tier {
    /// A tree 1 tall, with the middle of its foot at the origin.
    pub meshes: Vec<Mesh>,
    /// How they are set up.
    pub form: Form,
    /// Trees shorter than this many pixels go to the next tier, or are left out.
    pub least_pixels: f32,
    /// If it was made as cards: those, and their solid part.
    cards: Option<(Mesh, Crown)>,
    /// Meshes for the trees that do not have the first shape.
    other_shapes: Vec<Vec<Mesh>>,
}

impl Tier {
    /// A tier.
    pub fn new(meshes: Vec<Mesh>, form: Form, least_pixels: f32) -> Self {
        Self { meshes, form, least_pixels, cards: None, other_shapes: Vec::new() }
    }

    /// With another shape, which a share of the trees take. Every tier of a forest needs as many.
    pub fn with_shape(mut self, meshes: Vec<Mesh>) -> Self {
        self.other_shapes.push(meshes);
        self
    }

    /// The meshes of all its shapes, each with its shape's number.
    pub(crate) fn shaped_meshes(&self) -> impl Iterator<Item = (usize, &Mesh)> {
        let shapes = std::iter::once(&self.meshes).chain(&self.other_shapes).enumerate();
        shapes.flat_map(|(shape, meshes)| meshes.iter().map(move |mesh| (shape, mesh)))
    }

    /// Cards of the appearance's texture. Without a texture there is nothing to draw.
    pub fn cards(appearance: &Appearance, shape: CardShape, least_pixels: f32) -> Self {
        let cards = appearance.texture.as_ref().map(|Texture { image, .. }| {
            (Mesh::new(Geometry::card(image, shape), appearance.clone()), Crown::of(image, shape))
        });
        let form = if shape == CardShape::Billboard { Form::Billboard } else { Form::Fixed };
        Self {
            meshes: cards.iter().map(|(mesh, _)| mesh.clone()).collect(),
            form,
            least_pixels,
            cards,
            other_shapes: Vec::new(),
        }
    }

    /// `None` unless it is still the opaque cards that it was made as.
    fn crown(&self) -> Option<Crown> {
        let ((made, crown), [Mesh { geometry, appearance: now, .. }]) = (self.cards.as_ref()?, &self.meshes[..]) else {
            return None;
        };
        let images = made.appearance.texture.as_ref().zip(now.texture.as_ref());
        let is_same =
            Arc::ptr_eq(&made.geometry, geometry) && images.is_some_and(|(a, b)| Arc::ptr_eq(&a.image, &b.image));
        let is_opaque = now.blend == Blend::Replace && now.color[3] >= 1.0 && now.alpha_threshold <= 0.5;
        let is_whole = now.culling == Culling::None && now.depth_write && now.depth_test && !now.wireframe;
        (is_same && is_opaque && is_whole).then_some(*crown)
    }

    /// Cards, then dots, down to trees one pixel tall.
    pub fn cards_and_dots(appearance: &Appearance, shape: CardShape) -> Vec<Self> {
        let cards = Self::cards(appearance, shape, DOT_PIXELS);
        let dots = Self::new(cards.meshes.clone(), Form::Dot, 1.0);
        vec![cards, dots]
    }
}

/// Any number of trees of one kind. Each tier takes one draw call for each of its meshes.
#[derive(Debug)]
#[non_exhaustive]
pub struct Forest {
    pub(crate) lod: ForestLod,
    /// Nearest first.
    pub tiers: Vec<Tier>,
    /// The share of each tier's range over which it dissolves into the next; the last shrinks away.
    pub fade: f32,
    /// How far its tops move in a breeze, in heights.
    pub sway: f32,
    /// The tier whose shape casts shadows in daylight, if any does.
    pub shadow_tier: Option<usize>,
    /// The tier that takes its place beyond the nearest shadow cascade, if another does.
    pub far_shadow_tier: Option<usize>,
    /// For each cascade.
    pub(crate) casters: [ForestLod; MAX_CASCADES],
    tallest: f32,
}

impl Forest {
    /// Trees on a map of `layout`. They may later be given other tiers, but no wider ones.
    pub fn new(placements: Arc<dyn Placements>, layout: Layout, tiers: Vec<Tier>) -> Self {
        let corners = tiers.iter().flat_map(Tier::shaped_meshes).flat_map(|(_, mesh)| mesh.geometry.vertices());
        let width = 2.0 * corners.map(|vertex| vertex.position[0].hypot(vertex.position[2])).fold(0.0, f32::max);
        let new_lod = || ForestLod::new(Arc::clone(&placements), layout, width);
        let casters: [ForestLod; MAX_CASCADES] = std::array::from_fn(|_| new_lod());
        casters.iter().for_each(|casters| casters.set_budget(CASTER_BUDGET));
        Self {
            lod: new_lod(),
            tiers,
            fade: 0.0,
            sway: 0.0,
            shadow_tier: None,
            far_shadow_tier: None,
            casters,
            tallest: placements.tallest(),
        }
    }

    /// The tier that casts shadows in a cascade, unless the trees are too small to matter there.
    pub(crate) fn tier_for(&self, number: usize, cascade: &Cascade) -> Option<usize> {
        let near = self.shadow_tier.filter(|_| number == 0 || f64::from(self.tallest) > 4.0 * cascade.finest)?;
        Some(self.far_shadow_tier.filter(|_| number > 0).unwrap_or(near)).filter(|&tier| tier < self.tiers.len())
    }

    /// What chooses its trees.
    pub fn lod(&self) -> &ForestLod {
        &self.lod
    }

    pub(crate) fn select(
        &mut self,
        view: &View,
        alpha: f32,
        horizon: Option<&Horizon>,
        loading: Loading,
    ) -> Result<(), Error> {
        let blends =
            self.tiers.iter().flat_map(|tier| &tier.meshes).any(|mesh| mesh.appearance.blend != Blend::Replace);
        self.lod.set_order(if blends { Order::FarthestFirst } else { Order::NearestFirst });
        let shapes = self.tiers.iter().map(|tier| 1 + tier.other_shapes.len()).min().unwrap_or(1);
        self.casters.iter_mut().chain([&mut self.lod]).for_each(|lod| lod.set_shapes(shapes));
        let is_still = shapes == 1 && self.fade == 0.0 && self.sway == 0.0 && alpha >= 1.0;
        self.lod.set_crown(self.tiers.first().filter(|_| is_still).and_then(Tier::crown));
        let ranges = (0..self.tiers.len()).map(|tier| {
            let [appears, vanishes] = fades(&self.tiers, self.fade, tier, view.distance_for(1.0));
            appears.start..vanishes.end
        });
        self.lod.select(view, horizon, ranges, loading).map(drop)
    }
}

/// The distances, in tree heights, over which a tier appears and vanishes.
pub(crate) fn fades(tiers: &[Tier], fade: f32, tier: usize, one_pixel: f32) -> [Range<f32>; 2] {
    let end_of = |tier: usize| {
        let end = one_pixel.min(FARTHEST) / tiers[tier].least_pixels.max(0.25);
        // A dot looks just like the card before it.
        let is_sharp = tiers.get(tier + 1).is_some_and(|next| next.form == Form::Dot);
        end * if is_sharp { 1.0 } else { 1.0 - fade.clamp(0.0, 1.0) }..end
    };
    [tier.checked_sub(1).map_or(0.0..0.0, end_of), end_of(tier)]
}
