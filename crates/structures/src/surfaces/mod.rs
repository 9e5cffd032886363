//! What lies over the ground: the paving of `roads`, and `water`.

pub(crate) mod roads;
pub(crate) mod water;

pub use roads::RoadVertex;
pub use water::WaterVertex;

/// Indexed triangles, whose fronts are counter-clockwise.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sheet<V> {
    /// The vertex buffer.
    pub vertices: Vec<V>,
    /// The index buffer.
    pub triangles: Vec<[u32; 3]>,
}

impl<V> Sheet<V> {
    /// Whether it has no triangles.
    pub fn is_empty(&self) -> bool {
        self.triangles.is_empty()
    }
}

impl<V> Default for Sheet<V> {
    fn default() -> Self {
        Self { vertices: Vec::new(), triangles: Vec::new() }
    }
}
