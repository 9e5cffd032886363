//! Turns a Cargo project into a zip that someone else can run.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("my-game.zip");
//! let mut archive = upland_ship::Archive::new("my-game");
//! archive.add_text("README.txt", "Start the program, and find the four beacons.");
//! archive.write(&path)?;
//! assert!(std::fs::read(path)?.starts_with(b"PK"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Project`] builds the program, and gathers the licences of all that is in it:
//!
//! ```no_run
//! use upland_ship::{Archive, Options, Project};
//!
//! let project = Project::open("my-game", Options::default())?;
//! let mut archive = Archive::new(project.archive_name());
//! archive.add_program(project.build()?);
//! archive.add_text("THIRD-PARTY.txt", project.third_party_licences()?);
//! archive.write("my-game.zip")?;
//! # Ok::<(), upland_ship::Error>(())
//! ```

mod archive;
mod error;
mod icon;
mod licences;
mod metadata;
mod project;

pub use archive::Archive;
pub use error::Error;
pub use project::{Options, Project};
