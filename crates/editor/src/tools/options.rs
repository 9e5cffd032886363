//! The settings of each tool.

use std::collections::{BTreeMap, BTreeSet};

use egui::Modifiers;
use upland_app::world::Settings;
use upland_app::world::features::{Building, Feature, Kind, Lake, Pad, River, Road, Row, Zone};
use upland_app::world::settings::{Foliage, Layer};

use super::Tool;
use super::placing::Placeable;
use crate::{Brush, Document, Effect, Filter, Stamp};

#[derive(Debug)]
pub(crate) struct Options {
    /// Its filter is left empty, and `filter` is used for paint and plants.
    pub(crate) brush: Brush,
    pub(crate) filter: Filter,
    /// Whether a brush that is held still goes on working.
    pub(crate) builds_up: bool,
    /// Metres.
    pub(crate) flatten_height: Option<f64>,
    pub(crate) noise_scale: f64,
    pub(crate) terrace_step: f64,
    pub(crate) stamps: Vec<Stamp>,
    pub(crate) stamp: usize,
    pub(crate) stamp_height: f64,
    /// Degrees to the left.
    pub(crate) stamp_yaw: f64,
    pub(crate) layer: String,
    /// The kinds of foliage that are planted, and those that clearing leaves.
    pub(crate) planted: BTreeSet<String>,
    pub(crate) spared: BTreeSet<String>,
    /// What the next one drawn of each kind is like.
    pub(crate) templates: BTreeMap<Kind, Feature>,
    pub(crate) placeable: Placeable,
    /// Whether each prop gets a turn and a size of its own.
    pub(crate) varies: bool,
    pub(crate) follows_slope: bool,
}

impl Options {
    pub(super) fn new(document: &Document) -> Self {
        let settings = document.settings();
        let layout = document.world().terrain().layout();
        let size = Brush::default().size.max(8.0 * layout.spacing(0)).min(layout.extent()[0] / 4.0);
        let layers: Vec<String> = settings.terrain.layers.iter().map(Layer::name).collect();
        let mut lake = Lake::default();
        lake.smooth = true;
        let templates: [Feature; 7] = [
            Road::default().into(),
            River::default().into(),
            lake.into(),
            Pad::default().into(),
            Building::default().into(),
            Row::default().into(),
            Zone::default().into(),
        ];
        Self {
            brush: Brush { size, ..Brush::default() }.limited(layout),
            filter: Filter::default(),
            builds_up: true,
            flatten_height: None,
            noise_scale: 20.0,
            terrace_step: 4.0,
            stamps: Stamp::built_in(),
            stamp: 0,
            stamp_height: 20.0,
            stamp_yaw: 0.0,
            layer: layers.iter().find(|name| *name == "dirt").or(layers.last()).cloned().unwrap_or_default(),
            planted: settings.foliage.iter().take(1).map(Foliage::name).collect(),
            spared: settings.foliage.iter().filter(|kind| kind.height[1] < 1.0).map(Foliage::name).collect(),
            templates: templates.into_iter().map(|feature| (feature.kind(), feature)).collect(),
            placeable: Placeable::House,
            varies: false,
            follows_slope: false,
        }
    }

    pub(crate) fn brush_for(&self, tool: Tool) -> Brush {
        match tool {
            Tool::Paint | Tool::Plant | Tool::Clear => Brush { filter: self.filter, ..self.brush },
            // A stamp brings its own shape, and a hole has no soft edge.
            Tool::Stamp => Brush { falloff: 0.2, ..self.brush },
            Tool::Hole => Brush { falloff: 0.0, ..self.brush },
            _ => self.brush,
        }
    }

    /// Ctrl does the opposite or erases, and Shift smooths or clears.
    pub(crate) fn effect(&self, tool: Tool, modifiers: Modifiers, settings: &Settings) -> Option<Effect> {
        let is_inverted = modifiers.command;
        let kinds = || settings.foliage.iter().map(Foliage::name).collect::<BTreeSet<_>>();
        let cleared = || kinds().difference(&self.spared).cloned().collect();
        Some(match tool {
            Tool::Select | Tool::Place | Tool::Fell | Tool::Draw(_) => return None,
            Tool::Paint if is_inverted => Effect::ErasePaint,
            Tool::Paint => Effect::Paint(self.layer.clone()),
            Tool::Plant | Tool::Clear if is_inverted => Effect::EraseFoliage(kinds().into_iter().collect()),
            Tool::Plant if !modifiers.shift => Effect::Plant(kinds().intersection(&self.planted).cloned().collect()),
            Tool::Plant | Tool::Clear => Effect::Clear(cleared()),
            Tool::Hole if is_inverted => Effect::FillHole,
            Tool::Hole => Effect::CutHole,
            _ if modifiers.shift => Effect::Smooth,
            Tool::Raise | Tool::Lower if (tool == Tool::Raise) == is_inverted => Effect::Lower,
            Tool::Raise | Tool::Lower => Effect::Raise,
            Tool::Smooth => Effect::Smooth,
            Tool::Flatten => Effect::Flatten { height: self.flatten_height },
            Tool::Ramp => Effect::Ramp,
            Tool::Noise => Effect::Noise { scale: self.noise_scale },
            Tool::Terrace => Effect::Terrace { step: self.terrace_step },
            Tool::Erode => Effect::Erode,
            Tool::Restore => Effect::Restore,
            Tool::Stamp => Effect::Stamp {
                stamp: self.stamps.get(self.stamp)?.clone(),
                height: if is_inverted { -self.stamp_height } else { self.stamp_height },
                yaw: self.stamp_yaw,
            },
        })
    }
}
