//! Where a new game gets Upland from.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use upland_app::sim::Outcome;

/// The crate that a game depends on, within the engine's source.
const APP: &str = "crates/app";

pub(super) enum Engine {
    /// The top of a checkout, as an absolute path.
    Folder(PathBuf),
    Git(String),
}

impl Engine {
    /// The one that `--engine` names, or else the source that this program was built from.
    pub(super) fn find(named: Option<&OsStr>) -> Outcome<Self> {
        let Some(named) = named else {
            return Ok(
                Self::own_source().ok_or("say where Upland's source is, with --engine PATH or --engine GIT-URL")?
            );
        };
        let text = named.to_str().unwrap_or_default();
        match (text.split_once("://"), text.strip_prefix("git@").and_then(|rest| rest.split_once(':'))) {
            (Some(("https" | "http" | "ssh" | "git" | "file", rest)), _) if !rest.is_empty() => {
                Ok(Self::Git(text.into()))
            }
            // Cargo does not take git's short form.
            (None, Some((host, path))) => Ok(Self::Git(format!("ssh://git@{host}/{}", path.trim_start_matches('/')))),
            _ => Self::in_folder(Path::new(named)).ok_or_else(|| {
                format!("--engine {} is neither a git URL nor a folder with Upland's {APP} in it", named.display())
                    .into()
            }),
        }
    }

    fn own_source() -> Option<Self> {
        Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).and_then(Self::in_folder)
    }

    fn in_folder(folder: &Path) -> Option<Self> {
        dunce::canonicalize(folder)
            .ok()
            .filter(|folder| folder.join(APP).join(super::MANIFEST).is_file())
            .map(Self::Folder)
    }

    /// What stands after `upland-app =` in a manifest.
    pub(super) fn dependency(&self) -> Outcome<toml::Value> {
        let (key, value) = match self {
            Self::Folder(folder) => {
                ("path", folder.join(APP).to_str().ok_or("cargo needs the engine's path to be Unicode")?.to_owned())
            }
            Self::Git(url) => ("git", url.clone()),
        };
        Ok(toml::Table::from_iter([(key.into(), value.into())]).into())
    }

    /// Its `Cargo.lock`, so that a game starts with the versions that the engine was tested with. For one in
    /// git, that of this program's own source stands in, and cargo changes whatever does not suit.
    pub(super) fn lock_file(&self) -> Option<Vec<u8>> {
        match self {
            Self::Folder(folder) => std::fs::read(folder.join("Cargo.lock")).ok(),
            Self::Git(_) => Self::own_source()?.lock_file(),
        }
    }
}
