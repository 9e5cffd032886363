//! What can go wrong.

use std::path::{Path, PathBuf};

/// A project that cannot be shipped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("{} is no Cargo project: it needs a Cargo.toml with a [package]", .0.display())]
    NotAProject(PathBuf),
    #[error("{0} must have just one program, or name the one to ship with `default-run` in its Cargo.toml")]
    NotOneProgram(String),
    #[error("`{command}` failed: {reason}")]
    Tool { command: String, reason: String },
    #[error("{}: {source}", path.display())]
    File { path: PathBuf, source: std::io::Error },
    #[error(transparent)]
    Format(#[from] upland_formats::Error),
}

impl Error {
    /// For `map_err`.
    pub(crate) fn in_file<E: Into<std::io::Error>>(path: &Path) -> impl Fn(E) -> Self {
        move |source| Self::File { path: path.into(), source: source.into() }
    }
}
