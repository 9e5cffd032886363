//! Triangle meshes, pictures, materials and models in memory: what files are read into, and what is drawn. A model's
//! [`Rig`] has its skeleton, skins and clips. Knows no file, GL or level of detail.
//!
//! ```
//! use upland_model::{Geometry, Model, Part};
//!
//! let ball = Model::new(vec![Part::new(Geometry::ball(0.5))]);
//! assert!(ball.bounds().is_some());
//! ```

mod bake;
mod bounds;
mod card;
mod error;
mod geometry;
mod image;
mod material;
mod mipmaps;
mod model;
mod rig;
mod shapes;

pub use bounds::Bounds;
pub use card::CardShape;
pub use error::Error;
pub use geometry::{Geometry, Vertex};
pub use image::{Channels, Image};
pub use material::{Filter, Pbr, TextureMap, Wrap};
pub use model::{Model, Opacity, Part};
pub use rig::{
    Animatable, Bone, BoneId, BoneMatrices, BoneTransform, Channel, Clip, ClipEvent, Deformer, Influence,
    Interpolation, Keyframes, MorphOffset, PosedVertex, Rig, RigPart, Skeleton, SkeletonPose, Skin, Track,
};
