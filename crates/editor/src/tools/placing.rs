//! Things that are placed with one click.

use std::path::Path;

use egui::Pos2;
use nalgebra::Point3;
use upland_app::world::features::{
    Building, BuiltInSound, Emitter, EmitterKind, Feature, FeatureId, Lamp, LampKind, Marker, Operation, Prop,
    SoundFile, SoundSource,
};
use upland_app::world::{BuiltIn, Noise};

use super::gizmo::Transform;
use super::{Gesture, Pointer, Workbench, place_of, rounded};
use crate::Error;

/// Points that the cursor moves before a thing turns to face it.
const TURNING_DRAG: f32 = 14.0;

pub(crate) const MODELS_FOLDER: &str = "models";
pub(crate) const SOUNDS_FOLDER: &str = "sounds";

/// A model that comes with Upland. It is copied into the world's folder when it is first placed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct StockModel {
    pub(crate) item: BuiltIn,
    pub(crate) name: &'static str,
    /// Metres. The model itself is 1 tall.
    height: f64,
}

pub(crate) const STOCK_MODELS: [StockModel; 6] = [
    StockModel { item: BuiltIn::Oak, name: "oak", height: 12.0 },
    StockModel { item: BuiltIn::Pine, name: "pine", height: 14.0 },
    StockModel { item: BuiltIn::Spruce, name: "spruce", height: 15.0 },
    StockModel { item: BuiltIn::Birch, name: "birch", height: 10.0 },
    StockModel { item: BuiltIn::Bush, name: "bush", height: 1.8 },
    StockModel { item: BuiltIn::Boulder, name: "boulder", height: 1.5 },
];

/// The file of a picture or a model that comes with Upland.
pub(crate) fn built_in_bytes(item: BuiltIn) -> &'static [u8] {
    match item {
        BuiltIn::Grass => upland_assets::GRASS,
        BuiltIn::Heath => upland_assets::HEATH,
        BuiltIn::ForestFloor => upland_assets::FOREST_FLOOR,
        BuiltIn::Dirt => upland_assets::DIRT,
        BuiltIn::Sand => upland_assets::SAND,
        BuiltIn::Scree => upland_assets::SCREE,
        BuiltIn::Rock => upland_assets::ROCK,
        BuiltIn::Snow => upland_assets::SNOW,
        BuiltIn::Spruce => upland_assets::SPRUCE,
        BuiltIn::Pine => upland_assets::PINE,
        BuiltIn::Oak => upland_assets::OAK,
        BuiltIn::Birch => upland_assets::BIRCH,
        BuiltIn::Bush => upland_assets::BUSH,
        BuiltIn::Boulder => upland_assets::BOULDER,
        BuiltIn::Tuft => upland_assets::TUFT,
        BuiltIn::Flowers => upland_assets::FLOWERS,
        BuiltIn::Kapok => upland_assets::KAPOK,
        BuiltIn::Palm => upland_assets::PALM,
        BuiltIn::Fern => upland_assets::FERN,
        BuiltIn::Cactus => upland_assets::CACTUS,
        _ => &[],
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Placeable {
    House,
    Lamp,
    Spot,
    Marker,
    Fire,
    Smoke,
    Sound,
    Stock(StockModel),
    /// As `world.toml` names it.
    Model(String),
}

impl Placeable {
    pub(crate) fn name(&self) -> &str {
        match self {
            Self::House => "house",
            Self::Lamp => "lamp",
            Self::Spot => "spotlight",
            Self::Marker => "marker",
            Self::Fire => "fire",
            Self::Smoke => "smoke",
            Self::Sound => "sound",
            Self::Stock(model) => model.name,
            Self::Model(file) => Path::new(file).file_stem().and_then(|stem| stem.to_str()).unwrap_or(file),
        }
    }
}

impl Workbench {
    pub(super) fn place(&mut self, pointer: Pointer) -> Result<(), Error> {
        let Some(foot) = self.ground_under(pointer.view, pointer.at) else { return Ok(()) };
        let id = self.place_at(place_of(foot))?;
        self.gesture = Some(Gesture::Turning { id, from: pointer.at, foot });
        Ok(())
    }

    /// Takes a model into the world's folder, and has it in hand. It is placed `at` once if that is given.
    pub(crate) fn add_model(&mut self, path: &Path, at: Option<Point3<f64>>) -> Result<(), Error> {
        self.choose(super::Tool::Place)?;
        self.options.placeable = Placeable::Model(self.document.import(path, MODELS_FOLDER)?);
        let Some(at) = at else { return Ok(()) };
        self.place_at(place_of(at))?;
        self.document.commit(format!("Place {}", self.options.placeable.name()))
    }

    /// Takes a sound into the world's folder, and has it play `at` a place, or everywhere.
    pub(crate) fn add_sound(&mut self, path: &Path, at: Option<Point3<f64>>) -> Result<(), Error> {
        self.choose(super::Tool::Select)?;
        let mut sound = SoundSource::at([0.0; 2], SoundFile::File(self.document.import(path, SOUNDS_FOLDER)?));
        sound.position = at.map(place_of);
        let ids = self.document.perform("Place sound", Operation::add(sound))?;
        self.select(ids);
        Ok(())
    }

    fn place_at(&mut self, at: [f64; 2]) -> Result<FeatureId, Error> {
        let [turn, size, ..] = Noise::new(1).draws(at.map(|at| (at * 100.0) as i64)).map(f64::from);
        let prop = |model: String, scale: f64| {
            let mut prop = Prop::at(at, model);
            prop.scale = scale;
            prop.follow_slope = self.options.follows_slope;
            if self.options.varies {
                prop.yaw = (turn * 360.0 - 180.0).round();
                prop.scale = rounded(scale * (0.8 + 0.4 * size));
            }
            Feature::from(prop)
        };
        let feature = match &self.options.placeable {
            Placeable::House => house(at, 0.0).into(),
            Placeable::Lamp => Lamp::at(at).into(),
            Placeable::Spot => {
                let mut spot = Lamp::at(at);
                spot.kind = LampKind::Spot;
                spot.pitch = -40.0;
                spot.lift = 5.0;
                spot.into()
            }
            Placeable::Marker => Marker::at(at, "").into(),
            Placeable::Fire => Emitter::at(at, EmitterKind::Fire).into(),
            Placeable::Smoke => Emitter::at(at, EmitterKind::Smoke).into(),
            Placeable::Sound => SoundSource::at(at, SoundFile::BuiltIn(BuiltInSound::Birds)).into(),
            Placeable::Stock(model) => {
                let file = (format!("{}.glb", model.name), built_in_bytes(model.item).to_vec());
                prop(self.document.add_files(MODELS_FOLDER, &[file])?, model.height)
            }
            Placeable::Model(name) => prop(name.clone(), 1.0),
        };
        let ids = self.document.apply(Operation::Add(feature))?;
        self.select(ids.iter().copied());
        Ok(ids[0])
    }

    pub(super) fn turn_placed(
        &mut self,
        id: FeatureId,
        from: Pos2,
        foot: Point3<f64>,
        pointer: Pointer,
    ) -> Result<(), Error> {
        let towards = pointer.view.on_level(pointer.at, foot.y).filter(|_| from.distance(pointer.at) > TURNING_DRAG);
        let (Some(towards), Some(mut feature)) = (towards, self.document.world().features().get(id).cloned()) else {
            return Ok(());
        };
        let step = if pointer.modifiers.command { 15.0 } else { 1.0 };
        let yaw = ((foot.x - towards.x).atan2(foot.z - towards.z).to_degrees() / step).round() * step + 0.0;
        match &mut feature {
            Feature::Building(building) => *building = house(place_of(foot), yaw),
            Feature::Prop(Prop { yaw: own, .. }) | Feature::Marker(Marker { yaw: own, .. }) => *own = yaw,
            Feature::Lamp(lamp) if lamp.kind == LampKind::Spot => lamp.yaw = yaw,
            _ => return Ok(()),
        }
        self.document.apply(Operation::Replace(id, feature)).map(drop)
    }
}

/// Its long side faces `yaw` degrees left of north. Its place decides its size, so that a street is not all alike.
pub(crate) fn house([x, z]: [f64; 2], yaw: f64) -> Building {
    let [length, depth, storeys, _] = Noise::new(2).draws([x, z].map(|at| (at * 100.0) as i64)).map(f64::from);
    let [east, south] = [4.5 + 2.0 * length, 3.3 + 0.9 * depth];
    let turn = Transform { turn: yaw, ..Transform::about([x, z]) };
    let corners = [[-east, -south], [east, -south], [east, south], [-east, south]];
    let mut house = Building::within(corners.map(|[east, south]| turn.point([x + east, z + south]).map(rounded)));
    house.storeys = (storeys < 0.35).then_some(1);
    house
}
