//! Where a game may write.

use std::path::{Path, PathBuf};

use crate::Error;

/// Bytes. File systems allow 255.
const LONGEST_NAME: usize = 100;

/// A game's own folders, in the places that the player's system keeps for them.
///
/// | System | Settings | Saved games and `crash.log` |
/// |---|---|---|
/// | Linux | `~/.config/NAME` | `~/.local/share/NAME` |
/// | Windows | `%APPDATA%\NAME` | the same |
/// | macOS | `~/Library/Application Support/NAME` | the same |
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GameFolders {
    config: PathBuf,
    data: PathBuf,
}

impl GameFolders {
    /// Those of the game with this name. Nothing is made yet.
    ///
    /// # Errors
    ///
    /// If the name is not one that every system allows for a folder, or the player has no home folder.
    pub fn of(name: &str) -> Result<Self, Error> {
        let is_forbidden = |character: char| character.is_control() || r#"/\<>:"|?*"#.contains(character);
        if !(1..=LONGEST_NAME).contains(&name.len()) || name.contains(is_forbidden) || name.ends_with(['.', ' ']) {
            return Err(Error::GameName(name.into()));
        }
        let within = |folder: Option<PathBuf>| folder.map(|folder| folder.join(name)).ok_or(Error::NoHome);
        Ok(Self { config: within(dirs::config_dir())?, data: within(dirs::data_dir())? })
    }

    /// The folder for saved games, which is made if it is not there.
    ///
    /// # Errors
    ///
    /// If it cannot be made.
    pub fn saves(&self) -> Result<&Path, Error> {
        std::fs::create_dir_all(&self.data).map_err(|source| Error::Folder { path: self.data.clone(), source })?;
        Ok(&self.data)
    }

    pub(crate) fn settings_file(&self) -> PathBuf {
        self.config.join("settings.toml")
    }
}
