//! The tools, with their names, icons and keys.

use egui::Key;
use egui_phosphor::regular as icon;
use upland_app::world::features::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Tool {
    Select,
    Place,
    Raise,
    Lower,
    Smooth,
    Flatten,
    Ramp,
    Noise,
    Terrace,
    Erode,
    Stamp,
    Restore,
    Hole,
    Paint,
    Plant,
    Clear,
    Fell,
    Draw(Kind),
}

/// Tools that lie together in the toolbar.
pub(crate) struct Group {
    pub(crate) title: &'static str,
    pub(crate) tools: &'static [Tool],
}

impl Tool {
    pub(crate) const GROUPS: [Group; 4] = [
        Group { title: "Objects", tools: &[Self::Select, Self::Place] },
        Group {
            title: "Sculpt",
            tools: &[
                Self::Raise,
                Self::Lower,
                Self::Smooth,
                Self::Flatten,
                Self::Ramp,
                Self::Noise,
                Self::Terrace,
                Self::Erode,
                Self::Stamp,
                Self::Hole,
                Self::Restore,
            ],
        },
        Group { title: "Paint", tools: &[Self::Paint, Self::Plant, Self::Clear, Self::Fell] },
        Group {
            title: "Draw",
            tools: &[
                Self::Draw(Kind::Road),
                Self::Draw(Kind::River),
                Self::Draw(Kind::Lake),
                Self::Draw(Kind::Pad),
                Self::Draw(Kind::Building),
                Self::Draw(Kind::Row),
                Self::Draw(Kind::Zone),
            ],
        },
    ];

    /// The digits go by their place on the keyboard.
    pub(crate) const KEYS: [(Key, Self); 10] = [
        (Key::Num1, Self::Raise),
        (Key::Num2, Self::Lower),
        (Key::Num3, Self::Smooth),
        (Key::Num4, Self::Flatten),
        (Key::Num5, Self::Paint),
        (Key::Num6, Self::Plant),
        (Key::Num7, Self::Draw(Kind::Road)),
        (Key::Num8, Self::Draw(Kind::River)),
        (Key::Num9, Self::Place),
        (Key::Num0, Self::Select),
    ];

    pub(crate) fn key(self) -> Option<Key> {
        Self::KEYS.into_iter().find(|(_, tool)| *tool == self).map(|(key, _)| key)
    }

    pub(crate) fn is_brush(self) -> bool {
        !matches!(self, Self::Select | Self::Place | Self::Fell | Self::Draw(_))
    }

    pub(crate) fn name(self) -> &'static str {
        self.description().0
    }

    pub(crate) fn icon(self) -> &'static str {
        self.description().1
    }

    /// How it is used, for the status line and its tooltip.
    pub(crate) fn hint(self) -> &'static str {
        self.description().2
    }

    fn description(self) -> (&'static str, &'static str, &'static str) {
        const CURVE: &str = "Click along it. Double-click or Enter ends it, Backspace takes a point back.";
        const OUTLINE: &str = "Click round it. Click the first point, double-click or Enter to close it.";
        match self {
            Self::Select => ("Select", icon::CURSOR, "Click or drag a box to select. Shift adds to the selection."),
            Self::Place => {
                ("Place", icon::CUBE, "Click to place, or drag to turn it too. Drop a model file to add it.")
            }
            Self::Raise => ("Raise", icon::ARROW_FAT_LINES_UP, "Drag to raise the ground. Ctrl lowers, Shift smooths."),
            Self::Lower => {
                ("Lower", icon::ARROW_FAT_LINES_DOWN, "Drag to lower the ground. Ctrl raises, Shift smooths.")
            }
            Self::Smooth => ("Smooth", icon::WAVE_SINE, "Drag to even out bumps."),
            Self::Flatten => ("Flatten", icon::ARROW_LINE_DOWN, "Drag to level the ground. Ctrl+click picks a height."),
            Self::Ramp => ("Ramp", icon::TREND_UP, "Drag from one end of the ramp to the other."),
            Self::Noise => ("Noise", icon::WAVEFORM, "Drag to roughen the ground. Shift smooths."),
            Self::Terrace => ("Terrace", icon::STAIRS, "Drag to cut the slope into steps. Shift smooths."),
            Self::Erode => ("Erode", icon::CLOUD_RAIN, "Drag over a slope to carve gullies. Shift smooths."),
            Self::Stamp => ("Stamp", icon::STAMP, "Click to add the shape, or drag it into place. Ctrl sinks it."),
            Self::Restore => ("Restore", icon::ERASER, "Drag to take sculpting away, back to the heightmap."),
            Self::Hole => ("Hole", icon::CIRCLE_DASHED, "Drag to cut a hole in the ground. Ctrl fills it."),
            Self::Paint => {
                ("Paint", icon::PAINT_BRUSH, "Drag to paint the layer. Ctrl erases, and the rules come back.")
            }
            Self::Plant => ("Plant", icon::TREE, "Drag to plant. Shift clears. Ctrl erases, and the rules come back."),
            Self::Clear => ("Clear", icon::BROOM, "Drag to clear plants. Ctrl erases, and the rules come back."),
            Self::Fell => ("Remove a tree", icon::AXE, "Click a tree, a bush or a boulder to remove it."),
            Self::Draw(Kind::Road) => ("Road", icon::ROAD_HORIZON, CURVE),
            Self::Draw(Kind::River) => {
                ("River", icon::WAVES, "Click from source to mouth. Double-click or Enter ends it.")
            }
            Self::Draw(Kind::Row) => ("Row", icon::WALL, CURVE),
            Self::Draw(Kind::Lake) => {
                ("Lake", icon::DROP, "Click round its shore, or double-click in a hollow to fill it.")
            }
            Self::Draw(Kind::Pad) => ("Pad", icon::SQUARE_HALF_BOTTOM, OUTLINE),
            Self::Draw(Kind::Zone) => ("Area", icon::POLYGON, OUTLINE),
            Self::Draw(Kind::Building) => ("Building", icon::HOUSE_LINE, OUTLINE),
            Self::Draw(Kind::Prop) => ("Prop", icon::CUBE, ""),
            Self::Draw(Kind::Lamp) => ("Light", icon::LIGHTBULB, ""),
            Self::Draw(Kind::Marker) => ("Marker", icon::MAP_PIN, ""),
            Self::Draw(Kind::SoundSource) => ("Sound", icon::SPEAKER_HIGH, ""),
            Self::Draw(Kind::Emitter) => ("Emitter", icon::FIRE, ""),
            Self::Draw(kind) => (kind.table(), icon::SHAPES, ""),
        }
    }
}
