//! What is underfoot.

use std::task::Poll;

use nalgebra::{Point3, Vector3};
use upland_heightfield::Ray;
use upland_look::{Surface, Surfaces};
use upland_physics::Thing;
use upland_sim::Simulation;
use upland_world::Art;
use upland_world::features::Paving;
use upland_world::settings::Layer;

use crate::Error;

/// Metres: of water that is heard underfoot, above the ground at which something else must be holding one up, and
/// down to that.
const PUDDLE: f64 = 0.03;
const RAISED: f64 = 0.12;
const PROBE: f64 = 0.8;

/// What is underfoot, as far as sound and dust can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Footing {
    /// Any layer that is none of the others.
    Grass,
    /// A forest's floor.
    Leaves,
    /// Bare earth, and dirt roads.
    Dirt,
    /// Sand.
    Sand,
    /// Scree, and gravel roads.
    Gravel,
    /// Rock, boulders, walls and asphalt.
    Rock,
    /// Snow.
    Snow,
    /// Props and other fixtures.
    Wood,
    /// Water of any depth.
    Water,
}

/// What a word of a layer's name may start with.
const WORDS: [(Footing, &[&str]); 8] = [
    (Footing::Snow, &["snow", "glacier"]),
    (Footing::Gravel, &["gravel", "scree", "pebble", "shingle", "rubble"]),
    (Footing::Sand, &["sand", "beach", "dune", "desert"]),
    (Footing::Rock, &["rock", "stone", "cliff", "granite", "asphalt", "concrete", "cobble", "paving", "ice"]),
    (Footing::Leaves, &["forest", "leaf", "leaves", "needle", "woodland"]),
    (Footing::Wood, &["wood", "plank", "board"]),
    (Footing::Dirt, &["dirt", "mud", "earth", "soil", "clay", "path", "track"]),
    (Footing::Grass, &["grass", "meadow", "lawn", "moss", "heath"]),
];

impl Footing {
    /// The colour of the dust that it raises, in sRGB from 0 to 1, if it raises any.
    pub fn dust_color(self) -> Option<[f32; 3]> {
        match self {
            Self::Dirt => Some([0.7, 0.6, 0.47]),
            Self::Sand => Some([0.86, 0.79, 0.62]),
            Self::Gravel => Some([0.72, 0.69, 0.63]),
            Self::Snow => Some([1.0; 3]),
            _ => None,
        }
    }

    /// Its name decides, and failing that its texture's.
    fn of_layer(layer: &Layer) -> Self {
        let texture = match &layer.texture {
            Art::BuiltIn(item) => format!("{item:?}"),
            Art::File(path) => path.rsplit('/').next().unwrap_or_default().into(),
            _ => String::new(),
        };
        Self::named(&layer.name()).or_else(|| Self::named(&texture)).unwrap_or(Self::Grass)
    }

    fn named(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        let has_word =
            |start: &&str| name.split(|letter: char| !letter.is_alphabetic()).any(|word| word.starts_with(start));
        WORDS.iter().find(|(_, starts)| starts.iter().any(has_word)).map(|&(footing, _)| footing)
    }
}

#[derive(Default)]
pub(super) struct Footings {
    surfaces: Option<Surfaces>,
}

impl Footings {
    pub(super) fn at(&mut self, sim: &Simulation, position: Point3<f64>) -> Result<Option<Footing>, Error> {
        let world = sim.world();
        let Poll::Ready(Some(ground)) = world.terrain().poll_ground_at(position.x, position.z)? else {
            return Ok(None);
        };
        let water = world.features().water_at(position.xz().into(), ground.height);
        if water.is_some_and(|water| water.level > position.y + PUDDLE) {
            return Ok(Some(Footing::Water));
        }
        let surfaces = match &mut self.surfaces {
            Some(surfaces) => surfaces,
            none => none.insert(Surfaces::new(world)?),
        };
        let surface = surfaces.at(position.x, position.z)?;
        if position.y > ground.height + RAISED {
            let down = Ray::new(position + Vector3::y() * RAISED, -Vector3::y()).limited_to(PROBE);
            let support =
                sim.physics().cast_ray(&down, |thing| matches!(thing, Thing::Fixture(_) | Thing::Obstacle))?;
            match (support.map(|hit| hit.thing), surface) {
                (Some(Thing::Fixture(_)), _) => return Ok(Some(Footing::Wood)),
                (Some(_), Some(Surface::Layer(_))) => return Ok(Some(Footing::Rock)),
                _ => {}
            }
        }
        Ok(surface.map(|surface| match surface {
            Surface::Road(Paving::Dirt) => Footing::Dirt,
            Surface::Road(Paving::Gravel) => Footing::Gravel,
            Surface::Layer(at) => world.settings().terrain.layers.get(at).map_or(Footing::Grass, Footing::of_layer),
            _ => Footing::Rock,
        }))
    }
}
