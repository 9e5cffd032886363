//! A world's roads and layers, as tyres feel them.

use std::sync::{Mutex, PoisonError};

use upland_heightfield::Error;
use upland_look::{Surface, Surfaces};
use upland_physics::{GroundMaterial, GroundMaterials};
use upland_world::World;
use upland_world::features::Paving;

/// A layer has the first material one of whose words is in its name. With none, it is grass.
const WORDS: [(GroundMaterial, &[&str]); 7] = [
    (GroundMaterial::Snow, &["snow", "ice", "glacier"]),
    (GroundMaterial::Asphalt, &["asphalt", "tarmac", "concrete", "road", "paving"]),
    (GroundMaterial::Gravel, &["gravel", "scree", "shingle", "pebble"]),
    (GroundMaterial::Rock, &["rock", "stone", "cliff", "sandstone"]),
    (GroundMaterial::Sand, &["sand", "beach", "dune"]),
    (GroundMaterial::Dirt, &["dirt", "earth", "mud", "soil", "forest"]),
    (GroundMaterial::Grass, &["grass"]),
];

pub(crate) struct WorldMaterials {
    world: World,
    layers: Vec<GroundMaterial>,
    /// Made when a wheel first leaves the road.
    surfaces: Mutex<Option<Surfaces>>,
}

impl WorldMaterials {
    pub(crate) fn new(world: &World) -> Self {
        let layers = world.settings().terrain.layers.iter().map(|layer| material_named(&layer.name())).collect();
        Self { world: world.clone(), layers, surfaces: Mutex::default() }
    }
}

fn material_named(name: &str) -> GroundMaterial {
    let name = name.to_lowercase();
    let has = |word: &&str| name.split(|letter: char| !letter.is_alphabetic()).any(|part| part.starts_with(word));
    WORDS.iter().find(|(_, words)| words.iter().any(has)).map_or(GroundMaterial::Grass, |(material, _)| *material)
}

pub(crate) fn paved_with(paving: Paving) -> GroundMaterial {
    match paving {
        Paving::Dirt => GroundMaterial::Dirt,
        Paving::Gravel => GroundMaterial::Gravel,
        _ => GroundMaterial::Asphalt,
    }
}

impl GroundMaterials for WorldMaterials {
    fn road_at(&self, x: f64, z: f64) -> Option<GroundMaterial> {
        self.world.features().paving_at([x, z]).map(paved_with)
    }

    fn ground_at(&self, x: f64, z: f64) -> Result<GroundMaterial, Error> {
        let mut surfaces = self.surfaces.lock().unwrap_or_else(PoisonError::into_inner);
        let surfaces = match &mut *surfaces {
            Some(surfaces) => surfaces,
            none => none.insert(Surfaces::new(&self.world).map_err(Error::from_source)?),
        };
        Ok(match surfaces.at(x, z)? {
            Some(Surface::Road(paving)) => paved_with(paving),
            Some(Surface::Layer(at)) => self.layers.get(at).copied().unwrap_or(GroundMaterial::Grass),
            _ => GroundMaterial::Grass,
        })
    }
}
