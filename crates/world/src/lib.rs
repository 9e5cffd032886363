//! Upland's worlds: world.toml, tree scatter, generation and packs.
