//! What can go wrong.

use std::path::{Path, PathBuf};

/// A world that cannot be opened or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    In { path: PathBuf, cause: Box<Error> },
    #[error("line {line}: {problem}\n  {line} | {text}")]
    Line { line: usize, text: String, problem: String },
    #[error("{name} must be {expected}, but is {value}")]
    Setting { name: &'static str, expected: &'static str, value: String },
    #[error("{what} {found} is newer than this version of Upland, which reads up to {known}: update Upland")]
    Newer { what: &'static str, found: u32, known: u32 },
    #[error("the file is damaged or cut short ({0}): copy or make it again")]
    Damaged(&'static str),
    #[error("a pack's heights are fixed, so {0} cannot apply: pack its source again with that option")]
    FixedInPack(&'static str),
    #[error("the world has no file of this name: check the path")]
    NotInWorld,
    #[error("it is there already, and was left alone: choose another folder, or delete it")]
    Exists,
    #[error(
        "these edits are for a map of another size or cell size: undo them, or use the world that they were made in"
    )]
    OtherMap,
    #[error("the game was saved in another world, which has {0}: open the world that it was saved in")]
    OtherWorld(&'static str),
    #[error("it is not a saved game: check the path")]
    NotASave,
    #[error(
        "it is in use: another program, or another option of this one, is saving to it. End that, or name another file"
    )]
    InUse,
    #[error("there is no {what} `{name}`: {}", if known.is_empty() { "list one first".into() } else { format!("use one of {}", known.join(", ")) })]
    UnknownName { what: &'static str, name: String, known: Vec<String> },
    #[error(transparent)]
    Features(upland_features::Error),
    #[error(transparent)]
    Model(upland_mesh::Error),
    #[error(transparent)]
    Map(#[from] upland_maps::Error),
    #[error(transparent)]
    Format(#[from] upland_formats::Error),
    #[error(transparent)]
    Terrain(#[from] upland_heightfield::Error),
}

impl Error {
    /// The file that it is about, if it names one.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::In { path, .. } => Some(path),
            Self::Format(error) => error.path(),
            _ => None,
        }
    }

    /// What went wrong, without the file's name, for matching. A [`Format`](Self::Format) has a reason of its own.
    pub fn reason(&self) -> &Self {
        if let Self::In { cause, .. } = self { cause } else { self }
    }

    /// This error, with the file that it is about, unless it names one already.
    pub(crate) fn in_file(self, path: impl AsRef<Path>) -> Self {
        match self {
            Self::In { .. } | Self::Format(upland_formats::Error::In { .. }) => self,
            _ => Self::In { path: path.as_ref().into(), cause: Box::new(self) },
        }
    }

    pub(crate) fn require_known(what: &'static str, found: u32, known: u32) -> Result<(), Self> {
        if found > known { Err(Self::Newer { what, found, known }) } else { Ok(()) }
    }
}

impl From<upland_features::Error> for Error {
    fn from(error: upland_features::Error) -> Self {
        match error {
            upland_features::Error::Terrain(error) => Self::Terrain(error),
            _ => Self::Features(error),
        }
    }
}

impl From<upland_features::Fault> for Error {
    fn from(fault: upland_features::Fault) -> Self {
        match fault {
            upland_features::Fault::OutOfRange { key, expected, value } => Self::Setting { name: key, expected, value },
            _ => Self::Features(fault.into()),
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Format(error.into())
    }
}
