//! What a world's `[[areas]]` paint and plant, and its strokes over them.

use upland_features::{Feature, Features, Outlined, Zone};
use upland_heightfield::Area;

use crate::settings::{Foliage, Layer};
use crate::strokes::cover::Stroked;
use crate::{Channel, Error, Sampling, Settings, Strokes, World};

/// The layers that areas and strokes paint at one point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Painted {
    weights: [f32; 8],
    /// The share that is left to the layers' own rules.
    unpainted: f32,
}

impl Painted {
    pub(super) const NOTHING: Self = Self { weights: [0.0; 8], unpainted: 1.0 };

    /// Lays a share of one layer over all that is there.
    pub(super) fn cover(&mut self, layer: usize, share: f32) {
        self.weights.iter_mut().chain([&mut self.unpainted]).for_each(|weight| *weight *= 1.0 - share);
        self.weights[layer] += share;
    }

    /// Each layer's share of the ground, given those that the layers' own rules would give.
    #[inline]
    pub fn over(&self, natural: [f32; 8]) -> [f32; 8] {
        std::array::from_fn(|layer| self.weights[layer] + natural[layer] * self.unpainted)
    }
}

impl World {
    /// What river beds, areas and strokes paint at each point, whose steepness is not read. It is empty if they paint
    /// nothing.
    pub fn painted_layers(&self, sampling: &Sampling) -> Vec<Painted> {
        let features = self.features();
        let names: Vec<String> = self.settings().terrain.layers.iter().map(Layer::name).collect();
        let [xs, zs] = sampling.axes();
        let mut painted = Vec::new();
        super::beds::paint_beds(self, sampling, &mut painted);
        for zone in features.zones_in(sampling.area()) {
            let Some(layer) = zone.settings.layer.as_ref().and_then(|name| position(&names, name)) else { continue };
            painted.resize(xs.len() * zs.len(), Painted::NOTHING);
            zone.visit_weights(&xs, &zs, |at, weight| {
                let Painted { weights, unpainted } = &mut painted[at];
                weights.iter_mut().chain([unpainted]).for_each(|share| *share *= 1.0 - weight as f32);
                weights[layer] += weight as f32;
            });
        }
        let strokes = self.strokes();
        let mut by_hand: Vec<[f32; 8]> = Vec::new();
        for (layer, name) in names.iter().enumerate().filter(|(layer, name)| position(&names, name) == Some(*layer)) {
            let Some(stroked) = strokes.channel_in(Channel::Layer(name.clone()), sampling.area()) else { continue };
            by_hand.resize(xs.len() * zs.len(), [0.0; 8]);
            stroked.over(sampling).for_each(|(at, share)| by_hand[at][layer] = share);
        }
        painted.resize(painted.len().max(by_hand.len()), Painted::NOTHING);
        for (painted, shares) in painted.iter_mut().zip(by_hand) {
            let total: f32 = shares.iter().sum();
            let left = (1.0 - total).max(0.0);
            painted.weights =
                std::array::from_fn(|layer| painted.weights[layer] * left + shares[layer] / total.max(1.0));
            painted.unpainted *= left;
        }
        painted
    }
}

fn position(names: &[String], name: &str) -> Option<usize> {
    names.iter().position(|known| is_same(known, name))
}

fn is_same(a: &str, b: &str) -> bool {
    a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
}

/// Fails, with the key at fault, if a feature names a layer or a kind of foliage that `settings` lack.
pub(super) fn check_names(settings: &Settings, feature: &Feature) -> Result<(), (&'static str, Error)> {
    let Feature::Zone(zone) = feature else { return Ok(()) };
    let require = |what, name: &String, known: Vec<String>| match position(&known, name) {
        Some(_) => Ok(()),
        None => Err(Error::UnknownName { what, name: name.clone(), known }),
    };
    if let Some(name) = &zone.layer {
        let known = settings.terrain.layers.iter().map(Layer::name).collect();
        require("layer", name, known).map_err(|error| ("layer", error))?;
    }
    for name in &zone.plant {
        let known = settings.foliage.iter().map(Foliage::name).collect();
        require("foliage", name, known).map_err(|error| ("plant", error))?;
    }
    Ok(())
}

/// Takes from an area the layer and the kinds of foliage that `settings` lack.
pub(crate) fn drop_unknown_names(settings: &Settings, feature: &mut Feature) {
    if let Feature::Zone(zone) = feature {
        zone.layer.take_if(|name| !settings.terrain.layers.iter().any(|layer| is_same(&layer.name(), name)));
        zone.plant.retain(|name| settings.foliage.iter().any(|kind| is_same(&kind.name(), name)));
    }
}

/// What areas and strokes have decided for one kind of foliage at one point. All are shares from 0 to 1.
#[derive(Clone, Copy)]
pub(crate) struct Planting {
    /// Of its full density, which grows whatever its own rules say.
    pub(crate) planted: f32,
    /// Of those that its own rules give, which are left standing.
    pub(crate) kept: f32,
    /// How wooded areas have made it, and how much of the natural pattern of woods they have left.
    woods: f32,
    natural_woods: f32,
}

impl Planting {
    pub(crate) const WILD: Self = Self { planted: 0.0, kept: 1.0, woods: 0.0, natural_woods: 1.0 };

    /// From 0 in clearings to 1 deep in woods.
    #[inline]
    pub(crate) fn woods(&self, natural: f32) -> f32 {
        self.woods + natural * self.natural_woods
    }

    /// `stroke` is from −1, which clears, to 1, which plants.
    fn add_stroke(&mut self, stroke: f32) {
        if stroke > 0.0 {
            self.planted += (1.0 - self.planted) * stroke;
        } else {
            self.planted *= 1.0 + stroke;
            self.kept *= 1.0 + stroke;
        }
    }

    fn add(&mut self, zone: &Zone, is_planted: bool, weight: f32) {
        if let Some(is_woods) = zone.woods {
            self.woods += (f32::from(is_woods) - self.woods) * weight;
            self.natural_woods *= 1.0 - weight;
        }
        if is_planted || zone.clear {
            self.planted += (f32::from(is_planted) - self.planted) * weight;
        }
        if zone.clear {
            self.kept *= 1.0 - weight;
        }
    }
}

/// What matters to one kind of foliage in some part of the map.
pub(crate) struct Plantings<'a> {
    /// Each with whether it plants that kind.
    zones: Vec<(&'a Outlined<Zone>, bool)>,
    stroked: Option<Stroked<'a>>,
}

impl<'a> Plantings<'a> {
    pub(crate) fn new(features: &'a Features, strokes: &'a Strokes, area: Area, foliage: &str) -> Self {
        let zones =
            features.zones_in(area).into_iter().map(|zone| (zone, position(&zone.settings.plant, foliage).is_some()));
        let zones =
            zones.filter(|(zone, is_planted)| *is_planted || zone.settings.clear || zone.settings.woods.is_some());
        Self { zones: zones.collect(), stroked: strokes.channel_in(Channel::Foliage(foliage.into()), area) }
    }

    #[inline]
    pub(crate) fn at(&self, point: [f64; 2]) -> Planting {
        let mut planting = Planting::WILD;
        for (zone, is_planted) in &self.zones {
            planting.add(&zone.settings, *is_planted, zone.weight_at(point) as f32);
        }
        self.stroked.iter().for_each(|stroked| planting.add_stroke(stroked.at(point)));
        planting
    }
}

/// The areas that decide what grows over a grid, with the number and weight of each point that they cover.
pub(crate) struct GridPlantings<'a>(Vec<(&'a Zone, Vec<(usize, f32)>)>);

impl<'a> GridPlantings<'a> {
    pub(crate) fn new(features: &'a Features, sampling: &Sampling) -> Self {
        let [xs, zs] = sampling.axes();
        let decides = |zone: &&Outlined<Zone>| {
            zone.settings.clear || zone.settings.woods.is_some() || !zone.settings.plant.is_empty()
        };
        let weighed = |zone: &'a Outlined<Zone>| {
            let mut weights = Vec::new();
            zone.visit_weights(&xs, &zs, |at, weight| weights.push((at, weight as f32)));
            (&zone.settings, weights)
        };
        Self(features.zones_in(sampling.area()).into_iter().filter(decides).map(weighed).collect())
    }

    /// For each of the grid's points, or else empty if no area or stroke matters.
    pub(crate) fn of(&self, foliage: &str, strokes: &Strokes, sampling: &Sampling) -> Vec<Planting> {
        let stroked = strokes.channel_in(Channel::Foliage(foliage.into()), sampling.area());
        let count = if self.0.is_empty() && stroked.is_none() { 0 } else { sampling.size[0] * sampling.size[1] };
        let mut plantings = vec![Planting::WILD; count];
        for (zone, weights) in &self.0 {
            let is_planted = position(&zone.plant, foliage).is_some();
            weights.iter().for_each(|&(at, weight)| plantings[at].add(zone, is_planted, weight));
        }
        stroked
            .iter()
            .flat_map(|stroked| stroked.over(sampling))
            .for_each(|(at, stroke)| plantings[at].add_stroke(stroke));
        plantings
    }
}
