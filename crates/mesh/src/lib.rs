//! Terrain meshes within a stated error, level of detail and tree cards, as plain buffers.
