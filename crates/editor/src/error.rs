//! What can go wrong.

use std::path::{Path, PathBuf};

use upland_app::{formats, heightfield, world};

/// A change, an opening or a save that cannot be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("{}: a pack cannot be edited: open the world that it was made from", .0.display())]
    Pack(PathBuf),
    #[error("{}: another editor has it open: close that first", .0.display())]
    InUse(PathBuf),
    #[error("{}: it has been changed by another program since it was opened", .0.display())]
    ChangedOutside(PathBuf),
    #[error("{}: it is there already, and was left alone: choose another name", .0.display())]
    Exists(PathBuf),
    #[error("this world has no folder yet: save it as a new one")]
    NoFolder,
    #[error("a texture, trees or a climate from the command line cannot be saved: set them in the editor instead")]
    ArtOverride,
    #[error("the changes cannot be worked into world.toml ({0}), so nothing was written")]
    Rewrite(String),
    #[error("unsaved work cannot be recovered ({cause}): mend that, or delete {} to give the work up", work.display())]
    Recovery { work: PathBuf, cause: Box<world::Error> },
    #[error("{0}")]
    Value(String),
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: std::io::Error },
    #[error(transparent)]
    World(#[from] world::Error),
    #[error(transparent)]
    Feature(#[from] world::features::Error),
    #[error(transparent)]
    Format(#[from] formats::Error),
    #[error(transparent)]
    Terrain(#[from] heightfield::Error),
    #[error(transparent)]
    App(#[from] upland_app::Error),
}

/// For `map_err`: names the file that failed.
pub(crate) fn in_file(path: impl AsRef<Path>) -> impl FnOnce(std::io::Error) -> Error {
    move |cause| Error::File { path: path.as_ref().into(), cause }
}
