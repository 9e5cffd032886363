//! Upland's built-in world and textures.
