//! A world on disk: the files that it names, packs, and the chunks of binary files.

pub(crate) mod chunk;
pub(crate) mod files;
pub(crate) mod pack;
pub(crate) mod save;
pub(crate) mod sounds;
pub(crate) mod tile_codec;
