//! A bounding volume hierarchy over a model's instances, split at the median of the longest axis.

use std::ops::Range;

use nalgebra::{Point3, Similarity3};
use upland_mesh::Bounds;

/// The most instances in a leaf.
const LEAF: usize = 16;

#[derive(Clone, Copy, Debug)]
pub(super) struct Placed {
    pub(super) pose: Similarity3<f64>,
    pub(super) bounds: Bounds,
}

#[derive(Clone, Debug)]
struct Node {
    bounds: Bounds,
    greatest_scale: f64,
    contents: Contents,
}

#[derive(Clone, Debug)]
enum Contents {
    Instances(Range<usize>),
    /// Nodes, the first of which is lower along the axis.
    Halves {
        axis: usize,
        nodes: [usize; 2],
    },
}

#[derive(Clone, Debug, Default)]
pub(super) struct Hierarchy {
    instances: Vec<Placed>,
    /// The root is last.
    nodes: Vec<Node>,
}

impl Hierarchy {
    /// `model` is the box round the model, in its own space.
    pub(super) fn new(model: Bounds, poses: impl IntoIterator<Item = Similarity3<f64>>) -> Self {
        let placed = poses.into_iter().map(|pose| Placed { pose, bounds: model.transformed(&pose.to_homogeneous()) });
        let is_sound = |placed: &Placed| placed.pose.scaling() > 0.0 && placed.bounds.half_size().sum().is_finite();
        let mut hierarchy = Self { instances: placed.filter(is_sound).collect(), nodes: Vec::new() };
        hierarchy.split(0..hierarchy.instances.len());
        hierarchy
    }

    /// Adds the node for a range of instances, unless that is empty.
    fn split(&mut self, range: Range<usize>) -> Option<usize> {
        let instances = &mut self.instances[range.clone()];
        let bounds = instances.iter().map(|placed| placed.bounds).reduce(Bounds::union)?;
        let greatest_scale = instances.iter().map(|placed| placed.pose.scaling()).fold(0.0, f64::max);
        let contents = if instances.len() <= LEAF {
            Contents::Instances(range)
        } else {
            let axis = bounds.half_size().imax();
            let half = instances.len() / 2;
            instances.select_nth_unstable_by(half, |a, b| a.bounds.min[axis].total_cmp(&b.bounds.min[axis]));
            let middle = range.start + half;
            Contents::Halves { axis, nodes: [self.split(range.start..middle)?, self.split(middle..range.end)?] }
        };
        self.nodes.push(Node { bounds, greatest_scale, contents });
        Some(self.nodes.len() - 1)
    }

    pub(super) fn len(&self) -> usize {
        self.instances.len()
    }

    pub(super) fn bounds(&self) -> Option<Bounds> {
        self.nodes.last().map(|root| root.bounds)
    }

    /// Calls `each`, roughly nearest to `eye` first, with the instances of every leaf that `enters` accepts. That is
    /// given a box, and the greatest scale of the instances in it.
    pub(super) fn visit(
        &self,
        eye: Point3<f64>,
        enters: &impl Fn(&Bounds, f64) -> bool,
        each: &mut impl FnMut(&Placed),
    ) {
        self.nodes.last().into_iter().for_each(|root| self.visit_node(root, eye, enters, each));
    }

    fn visit_node(
        &self,
        node: &Node,
        eye: Point3<f64>,
        enters: &impl Fn(&Bounds, f64) -> bool,
        each: &mut impl FnMut(&Placed),
    ) {
        if !enters(&node.bounds, node.greatest_scale) {
            return;
        }
        match &node.contents {
            Contents::Instances(range) => self.instances[range.clone()].iter().for_each(each),
            &Contents::Halves { axis, nodes: [lower, higher] } => {
                let order =
                    if eye[axis] < self.nodes[higher].bounds.min[axis] { [lower, higher] } else { [higher, lower] };
                order.into_iter().for_each(|half| self.visit_node(&self.nodes[half], eye, enters, each));
            }
        }
    }
}
