//! Turning nodes to face each other, as M3G specifies it.

use std::f64::consts::{FRAC_1_SQRT_2, PI};

use nalgebra::{Point3, Quaternion, UnitQuaternion, UnitVector3, Vector3};

use crate::{Error, NodeId, Scene};

/// What of a reference node an axis is turned to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// Point at it.
    Origin,
    /// Run parallel to its X axis.
    XAxis,
    /// Run parallel to its Y axis.
    YAxis,
    /// Run parallel to its Z axis.
    ZAxis,
}

/// Where one axis should point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Aim {
    /// `None` stands for the reference given to [`Scene::align`].
    pub reference: Option<NodeId>,
    /// What of it.
    pub target: Target,
}

/// How [`Scene::align`] turns a node. The default leaves it alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Alignment {
    z: Option<Aim>,
    y: Option<Aim>,
    is_upright: bool,
}

impl Alignment {
    /// One axis takes the shortest turn to its aim. With both, Z is exact and Y as near as it can be.
    pub fn new(z: Option<Aim>, y: Option<Aim>) -> Self {
        Self { z, y, is_upright: false }
    }

    /// Y stays upright, and +Z turns towards the node `viewer`, even from straight overhead.
    pub fn upright_billboard(viewer: Option<NodeId>) -> Self {
        Self { z: Some(Aim { reference: viewer, target: Target::Origin }), y: None, is_upright: true }
    }
}

impl Scene {
    /// Records how a node is to be aligned. Nothing turns until [`align`](Self::align) is called.
    pub fn set_alignment(&mut self, id: NodeId, alignment: Alignment) -> Result<(), Error> {
        self.entry(id)?;
        for reference in [alignment.z, alignment.y].into_iter().flatten().filter_map(|aim| aim.reference) {
            self.entry(reference)?;
            if reference == id {
                return Err(Error::AlignedToItself);
            }
        }
        if alignment.z.is_some() && alignment.z == alignment.y {
            return Err(Error::SameTarget);
        }
        self.entries[id].alignment = alignment;
        Ok(())
    }

    /// Overwrites the rotation of every aligned node at and under `top`, parents first and children
    /// oldest first. `reference` serves the aims that name none, and is `top` if left out. An error
    /// stops the walk, and leaves the nodes before it turned.
    pub fn align(&mut self, top: NodeId, reference: Option<NodeId>) -> Result<(), Error> {
        let reference = reference.unwrap_or(top);
        self.entry(top).and(self.entry(reference))?;
        if self.lineage(top).last() != self.lineage(reference).last() {
            return Err(Error::SeparateTrees);
        }
        let mut pending = vec![top];
        while let Some(id) = pending.pop() {
            if let Some(rotation) = self.aligned_rotation(id, reference)? {
                self.node_mut(id)?.transform.rotation = rotation;
            }
            pending.extend(self.entries[id].children.iter().rev());
        }
        Ok(())
    }

    fn aligned_rotation(&self, id: NodeId, fallback: NodeId) -> Result<Option<UnitQuaternion<f64>>, Error> {
        let Alignment { z, y, is_upright } = self.entries[id].alignment;
        let vector = |aim: Option<Aim>| {
            aim.map(|aim| self.aim_vector(id, aim.reference.unwrap_or(fallback), aim.target)).transpose()
        };
        Ok(match (vector(z)?, vector(y)?) {
            (Some(facing), _) if is_upright => {
                let top = self.lineage(id).last().unwrap_or(id);
                // Z up and Y facing, then a half turn that swaps the two.
                let swap = UnitQuaternion::new_unchecked(Quaternion::new(0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2));
                Some(both_axes(self.aim_vector(id, top, Target::YAxis)?, facing) * swap)
            }
            (Some(z), Some(y)) => Some(both_axes(z, y)),
            (Some(z), None) => Some(shortest_turn(Vector3::z_axis(), z, Vector3::y_axis())),
            (None, Some(y)) => Some(shortest_turn(Vector3::y_axis(), y, Vector3::z_axis())),
            (None, None) => None,
        })
    }

    /// The target in the parent's space, shifted to the node's translation.
    fn aim_vector(&self, id: NodeId, reference: NodeId, target: Target) -> Result<Vector3<f64>, Error> {
        self.entry(reference)?;
        if self.lineage(reference).any(|ancestor| ancestor == id) {
            return Err(Error::AlignedToItself);
        }
        let to_parent = self.transform_between(reference, self.entries[id].parent.ok_or(Error::SeparateTrees)?)?;
        Ok(match target {
            Target::Origin => {
                to_parent.transform_point(&Point3::origin()).coords - self.entries[id].node.transform.translation
            }
            Target::XAxis => to_parent.column(0).xyz(),
            Target::YAxis => to_parent.column(1).xyz(),
            Target::ZAxis => to_parent.column(2).xyz(),
        })
    }
}

fn both_axes(z: Vector3<f64>, y: Vector3<f64>) -> UnitQuaternion<f64> {
    let first = shortest_turn(Vector3::z_axis(), z, Vector3::y_axis());
    let rest = first.inverse_transform_vector(&y);
    // A Y target along Z says nothing about the roll.
    let roll = if rest.xy().norm() > 1e-9 * rest.norm() { (-rest.x).atan2(rest.y) } else { 0.0 };
    first * UnitQuaternion::from_axis_angle(&Vector3::z_axis(), roll)
}

/// No turn for a target of no length, and a half turn about `spare` for an opposite one.
fn shortest_turn(axis: UnitVector3<f64>, target: Vector3<f64>, spare: UnitVector3<f64>) -> UnitQuaternion<f64> {
    let (across, along) = (axis.cross(&target), axis.dot(&target));
    match UnitVector3::try_new(across, 1e-12 * along.abs()).filter(|pivot| pivot.iter().all(|part| part.is_finite())) {
        Some(pivot) => UnitQuaternion::from_axis_angle(&pivot, across.norm().atan2(along)),
        None if along < 0.0 => UnitQuaternion::from_axis_angle(&spare, PI),
        None => UnitQuaternion::identity(),
    }
}
