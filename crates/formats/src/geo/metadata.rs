//! All that a file, or a sidecar, says of its samples.

use super::definition::Definition;
use super::system::CoordinateSystem;
use super::units::length_named;
use super::vertical::Vertical;
use crate::Warning;

/// From a stored value to metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scaling {
    /// Metres for each step of the value.
    pub scale: f64,
    /// Metres at a value of 0.
    pub offset: f64,
}

impl Scaling {
    /// The height that `value` stands for.
    #[inline]
    pub fn metres(self, value: f32) -> f32 {
        (f64::from(value) * self.scale + self.offset) as f32
    }

    /// `None` if they would change nothing.
    pub(crate) fn stated(scale: Option<f64>, offset: Option<f64>) -> Option<Self> {
        Some(Self { scale: scale.unwrap_or(1.0), offset: offset.unwrap_or(0.0) }).filter(|own| *own != Self::default())
    }
}

impl Default for Scaling {
    /// Values are metres.
    fn default() -> Self {
        Self { scale: 1.0, offset: 0.0 }
    }
}

/// Where a grid lies, in the units of its system, with x east and y north.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placing {
    /// The first stored sample.
    pub(crate) origin: [f64; 2],
    /// To the next column and row. The second is negative when north comes first.
    pub(crate) step: [f64; 2],
    /// Where it truly lies, if its rows do not run along x.
    pub(crate) turned: Option<Affine>,
}

/// From a column and row, or any other pair of measures along a grid, to a position in its system.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Affine {
    pub(crate) origin: [f64; 2],
    /// The moves for one more of the first, and of the second.
    pub(crate) across: [f64; 2],
    pub(crate) down: [f64; 2],
}

impl Affine {
    /// From the positions of `[0, 0]`, `[1, 0]` and `[0, 1]`.
    pub(crate) fn through(origin: [f64; 2], next_column: [f64; 2], next_row: [f64; 2]) -> Self {
        let [across, down] = [next_column, next_row].map(|next| [next[0] - origin[0], next[1] - origin[1]]);
        Self { origin, across, down }
    }

    pub(crate) fn position(&self, [column, row]: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.origin[axis] + column * self.across[axis] + row * self.down[axis])
    }

    pub(crate) fn inverse(&self, position: [f64; 2]) -> [f64; 2] {
        let [x, y] = [0, 1].map(|axis| position[axis] - self.origin[axis]);
        [x * self.down[1] - y * self.down[0], y * self.across[0] - x * self.across[1]]
            .map(|part| part / self.determinant())
    }

    /// The same grid, starting at one of its columns and rows.
    pub(crate) fn moved(self, to: [f64; 2]) -> Self {
        Self { origin: self.position(to), ..self }
    }

    /// The same with steps this many times as long.
    pub(crate) fn scaled(self, [across, down]: [f64; 2]) -> Self {
        Self { across: self.across.map(|part| part * across), down: self.down.map(|part| part * down), ..self }
    }

    /// Of one cell.
    pub(crate) fn area(&self) -> f64 {
        self.determinant().abs()
    }

    pub(crate) fn is_invertible(&self) -> bool {
        self.determinant().is_normal() && self.origin.iter().all(|part| part.is_finite())
    }

    fn determinant(&self) -> f64 {
        self.across[0] * self.down[1] - self.across[1] * self.down[0]
    }
}

impl Placing {
    /// From a position at some `[column, row]`, which may be fractional, and the moves to the next column
    /// and row. A turned grid keeps its own axes, and takes only their lengths. `None` if it has no size.
    pub(crate) fn new(position: [f64; 2], at: [f64; 2], across: [f64; 2], down: [f64; 2]) -> Option<Self> {
        let step =
            [libm::hypot(across[0], across[1]).copysign(across[0]), libm::hypot(down[0], down[1]).copysign(down[1])];
        let origin = [0, 1].map(|axis| position[axis] - at[axis] * step[axis]);
        let exact = Affine { origin: position, across, down }.moved(at.map(|at| -at));
        let turned = (across[1] != 0.0 || down[0] != 0.0).then_some(exact);
        (step.iter().all(|step| step.is_normal()) && origin.iter().all(|at| at.is_finite())).then_some(Self {
            origin,
            step,
            turned,
        })
    }

    /// The same for a grid with north first, and cells of this size.
    pub(crate) fn north_up(position: [f64; 2], at: [f64; 2], cell: [f64; 2]) -> Option<Self> {
        Self::new(position, at, [cell[0], 0.0], [0.0, -cell[1]])
    }

    /// A grid whose rows run along x.
    pub(crate) fn upright(origin: [f64; 2], step: [f64; 2]) -> Self {
        Self { origin, step, turned: None }
    }

    /// From its stored columns and rows.
    pub(crate) fn affine(&self) -> Affine {
        self.turned.unwrap_or(Affine { origin: self.origin, across: [self.step[0], 0.0], down: [0.0, self.step[1]] })
    }

    /// The middle of a map with this many columns and rows.
    pub(crate) fn middle(&self, size: [u32; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.origin[axis] + self.step[axis] * (f64::from(size[axis]) - 1.0) / 2.0)
    }
}

/// The column and row of a grid's outer corner, half a cell before its first sample.
pub(crate) const CORNER: [f64; 2] = [-0.5; 2];

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Metadata {
    pub(crate) placing: Option<Placing>,
    pub(crate) system: Option<CoordinateSystem>,
    pub(crate) vertical: Vertical,
    /// The name of the values' unit, which counts only if no vertical system gives one.
    pub(crate) unit_name: Option<String>,
    /// From stored values to that unit.
    pub(crate) scaling: Option<Scaling>,
    /// What it says that cannot be understood.
    pub(crate) warnings: Vec<Warning>,
}

impl Metadata {
    /// From the text of a `.prj` file.
    pub(crate) fn from_definition(text: &str) -> Self {
        match Definition::parse(text) {
            Some(Definition { system, vertical }) => Self { system, vertical, ..Self::default() },
            None => Self { warnings: vec![Warning::UnreadableSystem], ..Self::default() },
        }
    }

    /// This, with what it leaves unsaid taken from `other`.
    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            placing: self.placing.or(other.placing),
            system: self.system.or(other.system),
            vertical: self.vertical.or(other.vertical),
            unit_name: self.unit_name.or(other.unit_name),
            scaling: self.scaling.or(other.scaling),
            warnings: [self.warnings, other.warnings].concat(),
        }
    }

    /// The metres in a unit of height, if it is known.
    pub(crate) fn height_unit(&self) -> Option<f64> {
        self.vertical.metres_per_unit.or_else(|| length_named(self.unit_name.as_ref()?))
    }

    /// From stored values to metres upwards, if a unit of height has this many metres.
    pub(crate) fn scaling_to_metres(&self, unit: f64) -> Scaling {
        let Scaling { scale, offset } = self.scaling.unwrap_or_default();
        let factor = if self.vertical.is_depth { -unit } else { unit };
        // Adding zero turns −0 into 0.
        Scaling { scale: scale * factor, offset: offset * factor + 0.0 }
    }
}
