//! Terrain and trunk colliders and a steady walker, on rapier.
