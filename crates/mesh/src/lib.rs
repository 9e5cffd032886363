//! Level of detail for terrain and forests, as plain buffers that any renderer can draw. Knows no GL.
//!
//! ```
//! use nalgebra::{Point3, UnitQuaternion};
//! use upland_heightfield::{Heightfield, Layout};
//! use upland_mesh::{Loading, TerrainLod, View};
//!
//! let layout = Layout::new(513, 513, [2.0, 2.0])?;
//! let hills = Heightfield::from_fn(layout, |x, z| (x as f32 / 40.0).sin() * (z as f32 / 50.0).cos() * 30.0)?;
//! let mut lod = TerrainLod::new(hills.into());
//!
//! let view = View::new(Point3::new(500.0, 60.0, 900.0), UnitQuaternion::identity(), 1.0, [1280, 720]);
//! for patch in lod.select(&view, Loading::Wait)? {
//!     let triangles = &patch.mesh.indices()[patch.indices.clone()];
//!     assert!(triangles.iter().all(|&index| usize::from(index) < patch.mesh.vertices().len()));
//! }
//! # Ok::<(), upland_heightfield::Error>(())
//! ```
//!
//! [`TerrainLod`] and [`ForestLod`] choose what to draw each frame. [`simplify`] makes one mesh of a whole map.

mod extremes;
mod forest;
mod horizon;
mod loading;
mod simplify;
mod terrain;
mod view;

pub use forest::crown::Crown;
pub use forest::grove::Instance;
pub use forest::{Batch, ForestLod, Order};
pub use horizon::Horizon;
pub use loading::{Loading, Surroundings};
pub use simplify::fit::Effort;
pub use simplify::{simplify, simplify_terrain};
pub use terrain::paint::{NormalPainter, Paint, Painter};
pub use terrain::patch::{PatchMesh, PatchVertex};
pub use terrain::{Patch, TerrainLod};
pub use upland_model::{
    Animatable, Bone, BoneId, BoneMatrices, BoneTransform, Bounds, CardShape, Channel, Channels, Clip, ClipEvent,
    Deformer, Error, Filter, Geometry, Image, Influence, Interpolation, Keyframes, Model, MorphOffset, Opacity, Part,
    Pbr, PosedVertex, Rig, RigPart, Skeleton, SkeletonPose, Skin, TextureMap, Track, Vertex, Wrap,
};
pub use view::View;
