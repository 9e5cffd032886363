//! The parts of cargo's JSON that are used.

use std::path::PathBuf;

use serde::Deserialize;

/// What `cargo metadata` prints.
#[derive(Debug, Deserialize)]
pub(crate) struct Metadata {
    pub(crate) packages: Vec<Package>,
    pub(crate) workspace_members: Vec<String>,
    pub(crate) target_directory: PathBuf,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Package {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) authors: Vec<String>,
    pub(crate) repository: Option<String>,
    pub(crate) license: Option<String>,
    pub(crate) license_file: Option<PathBuf>,
    pub(crate) manifest_path: PathBuf,
    pub(crate) default_run: Option<String>,
    pub(crate) targets: Vec<Target>,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Target {
    pub(crate) name: String,
    pub(crate) kind: Vec<String>,
}

/// A line that `cargo build` prints.
#[derive(Deserialize)]
pub(crate) struct Message {
    pub(crate) executable: Option<PathBuf>,
}

impl Package {
    /// The name of the program that `cargo run` would start.
    pub(crate) fn program(&self) -> Option<&str> {
        let mut programs = self.targets.iter().filter(|target| target.kind == ["bin"]);
        let only = programs.next().filter(|_| programs.next().is_none());
        self.default_run.as_deref().or(only.map(|target| target.name.as_str()))
    }
}
