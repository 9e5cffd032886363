//! What can go wrong.

/// A request that the graph cannot meet. The graph is unchanged, except where a method says otherwise.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("the node has been removed from the scene")]
    NoSuchNode,
    #[error("the root cannot be removed or given a parent")]
    Root,
    #[error("a node cannot be put under itself")]
    Cycle,
    #[error("the nodes are in separate trees")]
    SeparateTrees,
    #[error("a transform on the way has no inverse: is a scale zero?")]
    Singular,
    #[error("Z and Y cannot both be aligned to the same target")]
    SameTarget,
    #[error("a node cannot be aligned to itself or to a node under it")]
    AlignedToItself,
    #[error("the node is not a camera")]
    NotACamera,
    #[error("the node is not a particle system")]
    NotParticles,
    #[error("the camera sees nothing: its field of view takes 0 to 180 degrees, and 0 < near < far")]
    Projection,
    #[error("the node is not an animated model")]
    NotAnimated,
    #[error("the node has no such setting to animate: the track is for another kind of node")]
    NoSuchSetting,
    #[error(transparent)]
    Model(#[from] upland_mesh::Error),
    #[error(transparent)]
    Terrain(#[from] upland_heightfield::Error),
}
