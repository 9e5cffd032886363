//! The unit and direction of heights.

use super::units::{length_coded, length_in_name};

/// EPSG's vertical systems that count downwards.
const DEPTHS: [u16; 29] = [
    5336, 5612, 5614, 5706, 5715, 5734, 5739, 5789, 5831, 5861, 5862, 5863, 5864, 5865, 5866, 5867, 5873, 6357, 6358,
    6359, 7976, 8051, 8053, 8358, 8378, 8897, 9287, 9288, 9672,
];

/// The code of each unit but the metre, and EPSG's vertical systems that use it.
const NOT_IN_METRES: [(u16, &[u16]); 3] = [
    (9002, &[5614, 6130, 6131, 6132, 8050, 8051, 8228, 8897]),
    (9003, &[5702, 6358, 6359, 6360, 8052, 8053]),
    (9095, &[5754]),
];

/// Those lists are from version 10.076 of the EPSG dataset, and are complete up to this code.
const LAST_LISTED: u16 = 9927;

/// What a file says of its heights.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Vertical {
    pub(crate) metres_per_unit: Option<f64>,
    /// Whether values count downwards.
    pub(crate) is_depth: bool,
}

impl Vertical {
    pub(crate) const METRES: Self = Self { metres_per_unit: Some(1.0), is_depth: false };

    /// `None` for a code that is newer than our lists.
    pub(crate) fn from_code(code: u16) -> Option<Self> {
        let unit = NOT_IN_METRES.iter().find(|(_, systems)| systems.contains(&code));
        (1..=LAST_LISTED).contains(&code).then(|| Self {
            metres_per_unit: unit.map_or(Some(1.0), |&(unit, _)| length_coded(unit)),
            is_depth: DEPTHS.contains(&code),
        })
    }

    /// From a name in EPSG's style, such as "MSL depth (ft)".
    pub(crate) fn from_name(name: &str) -> Self {
        let lower = name.to_lowercase();
        let is_in_metres = lower.ends_with("height") || lower.ends_with("depth") || lower.ends_with("(m)");
        Self {
            metres_per_unit: length_in_name(name).or(is_in_metres.then_some(1.0)),
            is_depth: lower.contains("depth"),
        }
    }

    /// This, with what it leaves unsaid taken from `other`.
    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            metres_per_unit: self.metres_per_unit.or(other.metres_per_unit),
            is_depth: self.is_depth || other.is_depth,
        }
    }
}
