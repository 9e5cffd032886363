//! How each kind of foliage is drawn, from near to far.

use std::sync::Arc;

use nalgebra::{Matrix4, Vector3};
use rayon::prelude::*;
use upland_mesh::{CardShape, Geometry, Image, Model};
use upland_scene::{Appearance, Blend, Filter, Form, Mesh, Shading, Texture, Tier};
use upland_world::settings::{Foliage, Look, Season, Solid, TreeShape};
use upland_world::{Art, BuiltIn, World};

use crate::art::{self, Memo};
use crate::layers::winter_snow_line;
use crate::{Error, Style, recolor};

/// Pixels along a baked card.
const CARD_PIXELS: u32 = 256;

/// The least height on screen of a tree's mesh, crossed cards, billboard and dot, at low quality.
const MESH_PIXELS: f32 = 200.0;
const CROSSED_PIXELS: f32 = 90.0;
const BILLBOARD_PIXELS: f32 = 14.0;
pub(crate) const DOT_PIXELS: f32 = 6.0;

/// The same for boulders' meshes, and for undergrowth. Undergrowth with many triangles goes sooner.
const BOULDER_PIXELS: f32 = 22.0;
const UNDERGROWTH_PIXELS: f32 = 9.0;
const PIXELS_PER_TRIANGLE: f32 = 0.8;

/// One kind of foliage, ready to draw. It has at least one shape.
#[derive(Clone)]
pub(crate) struct Species(Vec<Shape>);

#[derive(Clone)]
struct Shape {
    /// 1 tall.
    model: Option<Arc<Model>>,
    card: Arc<Image>,
}

/// Those in their own colours.
static BUILT_IN: Memo<BuiltIn, Species> = Memo::new();

impl Species {
    pub(crate) fn load(world: &World, kind: &Foliage) -> Result<Self, Error> {
        let season = world.settings().season;
        let color = kind.color_in(season);
        if let Some(name) = &kind.texture {
            let card = art::file(world, name)?;
            let card = color.map(|color| Arc::new(recolor::image(&card, color))).unwrap_or(card);
            return Ok(Self(vec![Shape { model: None, card }]));
        }
        let art = kind.model.as_ref().unwrap_or(&Art::BuiltIn(BuiltIn::Spruce));
        let is_winter = season == Season::Winter;
        let fades = color != kind.color;
        let is_bare = is_winter
            && fades
            && matches!(art, Art::BuiltIn(BuiltIn::Oak | BuiltIn::Birch | BuiltIn::Bush | BuiltIn::Spruce));
        let lowest = kind.altitude.map_or(f32::MIN, |[lowest, _]| lowest).max(world.provenance().height_span[0]);
        let is_snowy = winter_snow_line(world).is_some_and(|line| line <= lowest) && matches!(art, Art::BuiltIn(_));
        let make = || {
            let mut model = art::model(world, art)?;
            if let Some(color) = color {
                model = Arc::new(recolor::model(&model, |image| recolor::image(image, color)));
            }
            if is_bare {
                let twigs = art::twigs()?;
                model = Arc::new(recolor::model(&model, |_| Image::clone(&twigs)));
            } else if is_snowy {
                model = Arc::new(recolor::model(&model, recolor::snowy));
            }
            let others = art::other_shapes(art, &model)?;
            let shapes: Vec<&Model> = std::iter::once(&*model).chain(&others).collect();
            shapes.into_par_iter().map(Shape::from_model).collect::<Result<_, _>>().map(Self)
        };
        match (art, color, is_winter) {
            (&Art::BuiltIn(item), None, false) => BUILT_IN.get(item, make),
            _ => make(),
        }
    }

    /// Its linear colour from afar.
    pub(crate) fn mean_color(&self) -> Vector3<f32> {
        let [red, green, blue, _] = self.0[0].card.resized(1, 1).sample([0.5; 2]);
        Vector3::new(red, green, blue).map(|part| part * part)
    }

    /// Nearest first. The simpler looks have one shape, and no tiers for undergrowth.
    pub(crate) fn tiers(&self, kind: &Foliage, style: &Style) -> Result<Vec<Tier>, Error> {
        let mut tiers = self.0[0].tiers(kind, style)?;
        for shape in self.0[1..].iter().filter(|_| style.look == Look::Rich) {
            tiers = tiers
                .into_iter()
                .zip(shape.tiers(kind, style)?)
                .map(|(tier, own)| tier.with_shape(own.meshes))
                .collect();
        }
        Ok(tiers)
    }
}

impl Shape {
    fn from_model(model: &Model) -> Result<Self, Error> {
        let matrix = model.bounds().map_or(Matrix4::identity(), |bounds| {
            // Roots may reach under the origin. A model that is far from its origin stands on its lowest point.
            let is_rooted =
                (-0.45 * bounds.max.y..=0.0).contains(&bounds.min.y) && bounds.distance_to([0.0; 3].into()) == 0.0;
            let foot = if is_rooted {
                Vector3::zeros()
            } else {
                Vector3::new(bounds.centre().x, bounds.min.y, bounds.centre().z)
            };
            Matrix4::new_translation(&-foot).append_scaling((bounds.max.y - foot.y).max(1e-6).recip()).cast()
        });
        let model = model.transformed(&matrix)?;
        let is_wide = model.bounds().is_some_and(|bounds| bounds.half_size().x > 0.6);
        Ok(Self {
            card: Arc::new(model.bake_card(if is_wide { CARD_PIXELS / 2 } else { CARD_PIXELS })),
            model: Some(Arc::new(model)),
        })
    }

    fn tiers(&self, kind: &Foliage, style: &Style) -> Result<Vec<Tier>, Error> {
        let shape = if style.trees.unwrap_or(kind.shape) == TreeShape::Billboard {
            CardShape::Billboard
        } else {
            CardShape::Crossed
        };
        let texture = Texture::new(Arc::clone(&self.card)).clamped();
        let mut appearance = Appearance::textured(texture.clone()).cut_out().unlit();
        Ok(match style.look {
            Look::Classic | Look::Plain if is_undergrowth(kind) => Vec::new(),
            Look::Classic => {
                (appearance.blend, appearance.alpha_threshold) = (Blend::Alpha, 0.02);
                appearance.texture = Some(texture.filtered(Filter::Nearest, Some(Filter::Nearest)));
                vec![Tier::cards(&appearance, shape, 1.0)]
            }
            Look::Plain => {
                // A second mipmap would cost as much again, and cannot be seen on a cut-out.
                appearance.texture = Some(texture.filtered(Filter::Linear, Some(Filter::Nearest)));
                appearance.shading = Shading::Flat;
                Tier::cards_and_dots(&appearance, shape)
            }
            _ => self.rich_tiers(kind, style, shape)?,
        })
    }

    fn rich_tiers(&self, kind: &Foliage, style: &Style, shape: CardShape) -> Result<Vec<Tier>, Error> {
        let (reach, mipmaps) =
            (style.reach(), Some(if style.reach() > 2.0 { Filter::Linear } else { Filter::Nearest }));
        let appearance =
            Appearance::textured(Texture::new(Arc::clone(&self.card)).clamped().filtered(Filter::Linear, mipmaps))
                .cut_out();
        let cards = |shape, form, pixels| {
            Ok::<_, Error>(Tier::new(vec![Mesh::new(rounded(&self.card, shape)?, appearance.clone())], form, pixels))
        };
        let model = |pixels: f32| {
            let mut meshes: Vec<Mesh> = self.model.as_ref()?.parts.iter().map(Mesh::from).collect();
            for appearance in meshes.iter_mut().map(|mesh| &mut mesh.appearance) {
                appearance.texture.iter_mut().for_each(|texture| texture.mipmaps = mipmaps);
                // Instances cannot be sorted leaf by leaf, so blended leaves become cut-outs.
                if appearance.blend != Blend::Replace {
                    (appearance.blend, appearance.alpha_threshold) = (Blend::Replace, 0.5);
                }
            }
            Some(Tier::new(meshes, Form::Fixed, pixels / reach))
        };
        let crossed = |pixels: f32| cards(CardShape::Crossed, Form::Fixed, pixels);
        if is_undergrowth(kind) {
            let triangles: usize =
                self.model.iter().flat_map(|model| &model.parts).map(|part| part.geometry.triangles().len()).sum();
            // A log is long for its height, and shows from further off.
            let width = self.card.width() as f32 / self.card.height() as f32;
            let pixels = UNDERGROWTH_PIXELS + PIXELS_PER_TRIANGLE * triangles.min(40) as f32;
            return Ok(vec![
                model(pixels / (width / 2.0).max(1.0).powi(2))
                    .map_or_else(|| crossed(UNDERGROWTH_PIXELS / reach), Ok)?,
            ]);
        }
        let near = match kind.solid {
            Solid::Boulder => [model(BOULDER_PIXELS), None],
            _ => [
                model(MESH_PIXELS).filter(|_| style.trees.is_none()),
                (shape == CardShape::Crossed).then(|| crossed(CROSSED_PIXELS / reach)).transpose()?,
            ],
        };
        let (billboard, dot) = (BILLBOARD_PIXELS / reach, DOT_PIXELS / reach);
        Ok(near
            .into_iter()
            .flatten()
            .chain([
                cards(CardShape::Billboard, Form::Billboard, billboard)?,
                cards(CardShape::Billboard, Form::Dot, dot)?,
            ])
            .collect())
    }
}

pub(crate) fn is_undergrowth(kind: &Foliage) -> bool {
    kind.solid == Solid::None && kind.positions.is_none() && kind.height[1] < 1.0
}

/// Cards whose normals bulge as a crown does, so that they take light as the mesh did.
fn rounded(image: &Image, shape: CardShape) -> Result<Geometry, Error> {
    let (flat, half_width) = (Geometry::card(image, shape), image.width() as f32 / image.height() as f32 / 2.0);
    let towards_eye = if shape == CardShape::Billboard { 0.62 } else { 0.0 };
    let bulged = flat.vertices().iter().map(|vertex| {
        let [x, y, z] = vertex.position;
        vertex.with_normal(Vector3::new(x / half_width, 0.3 + 0.6 * y, z / half_width + towards_eye).normalize().into())
    });
    Ok(Geometry::new(bulged.collect(), flat.triangles().to_vec())?)
}
