//! Keeping a player's settings between runs.

use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use upland_formats::write_atomically;
use upland_sim::Outcome;

use super::settings::{FORMAT, PlayerSettings};

/// Bytes. A real file has a few hundred.
const LARGEST_FILE: u64 = 1 << 16;

/// Why a file gives no settings.
enum Failure {
    /// It can be of no use as it is.
    Damaged(String),
    /// It may be sound, so it must stay where it is.
    Unreadable(String),
}

#[derive(Debug)]
pub(super) struct SettingsFile {
    /// `None` if writing would replace a file that could not be read.
    path: Option<PathBuf>,
    /// What was last read or written, or failed to be.
    latest: PlayerSettings,
    /// What the player should be told.
    pub(super) problem: Option<String>,
}

impl SettingsFile {
    /// Whatever is wrong with the file, the game starts: with the defaults, and a [problem](Self::problem) to show.
    pub(super) fn open(path: PathBuf) -> (Self, PlayerSettings) {
        let shown = path.display().to_string();
        let left_alone = |reason: &str| Some(format!("Settings will not be saved. {shown} cannot be read: {reason}."));
        let mut file = Self { path: None, latest: PlayerSettings::default(), problem: None };
        match read(&path) {
            Ok(settings) => {
                file.latest = settings;
                file.path = Some(path);
            }
            Err(Failure::Unreadable(reason)) => file.problem = left_alone(&reason),
            Err(Failure::Damaged(reason)) => match set_aside(&path) {
                Some(kept) => {
                    let kept = kept.display();
                    file.problem = Some(format!("The settings were reset: {reason}. The old file is now {kept}."));
                    file.path = Some(path);
                }
                None => file.problem = left_alone(&reason),
            },
        }
        let settings = file.latest.clone();
        (file, settings)
    }

    /// Writes them if they have changed.
    pub(super) fn save(&mut self, settings: &PlayerSettings) {
        let Some(path) = self.path.as_ref().filter(|_| self.latest != *settings) else { return };
        self.latest = settings.clone();
        self.problem = write(path, settings).err().map(|error| format!("The settings were not saved: {error}."));
    }
}

fn read(path: &Path) -> Result<PlayerSettings, Failure> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }

    let mut bytes = Vec::new();
    match std::fs::File::open(path).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(PlayerSettings::default()),
        Err(error) => return Err(Failure::Unreadable(error.to_string())),
        Ok(length) if length as u64 > LARGEST_FILE => return Err(Failure::Damaged("the file is over 64 KiB".into())),
        Ok(_) => {}
    }
    if toml::from_slice(&bytes).is_ok_and(|version: Version| version.format > FORMAT) {
        return Err(Failure::Unreadable("it is from a newer version of the game".into()));
    }
    let settings: PlayerSettings = toml::from_slice(&bytes).map_err(|error| {
        let start = error.span().map_or(0, |span| span.start);
        let line = 1 + bytes.iter().take(start).filter(|&&byte| byte == b'\n').count();
        // What follows a comma lists all that would have been right.
        Failure::Damaged(format!("{} on line {line}", error.message().split(", expected").next().unwrap_or_default()))
    })?;
    settings.mistake().map_or(Ok(settings), |mistake| Err(Failure::Damaged(mistake)))
}

fn write(path: &Path, settings: &PlayerSettings) -> Outcome {
    let text = toml::to_string(settings)?;
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    write_atomically(path, &[], |out| Ok(out.write_all(text.as_bytes())?))
}

/// Gives the file a name that no other has, and returns that.
fn set_aside(path: &Path) -> Option<PathBuf> {
    let mut names = (1..1000).map(|number| path.with_extension(format!("damaged-{number}.toml")));
    let kept = names.find(|name| name.symlink_metadata().is_err())?;
    std::fs::rename(path, &kept).ok().map(|()| kept)
}

#[cfg(test)]
mod tests {
    use upland_world::settings::Quality;

    use super::*;
    use crate::Button;

    /// Every key of the first format. Files like it must always open.
    const FORMAT_1: &str = "format = 1\nfull_screen = true\nvertical_sync = false\nframe_limit = 60\n\
        render_scale = 0.75\nquality = \"medium\"\nmouse_sensitivity = 2.5\ninvert_mouse = true\n\n\
        [volume]\nmaster = 0.8\neffects = 0.7\nambience = 0.6\nmusic = 0.0\n\n\
        [buttons]\n\"look up\" = [\"MouseRight\", \"PadSouth\"]\n";

    #[test]
    fn settings_are_read_and_written_in_the_first_format() -> Outcome {
        let folder = tempfile::tempdir()?;
        std::fs::write(folder.path().join("old.toml"), FORMAT_1)?;
        let (_, settings) = SettingsFile::open(folder.path().join("old.toml"));
        assert_eq!((settings.quality, settings.picture_size([800, 1])), (Quality::Medium, [600, 1]));
        assert_eq!(settings.mouse_motion([2.0, 4.0]), [5.0, -10.0]);
        assert_eq!(settings.buttons["look up"], [Button::MouseRight, Button::PadSouth]);

        let path = folder.path().join("new folder/settings.toml");
        let (mut file, defaults) = SettingsFile::open(path.clone());
        file.save(&defaults);
        assert!(!path.exists(), "nothing has been chosen");
        file.save(&settings);
        assert_eq!((file.problem, std::fs::read_to_string(path)?), (None, FORMAT_1.into()));
        Ok(())
    }

    #[test]
    fn each_damaged_file_is_reported_and_kept() -> Outcome {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("settings.toml");
        let long = "#".repeat(100_000);
        let cases: [(&[u8], &str); _] = [
            (b"format = 1\nfull_scren = true", "`full_scren` on line 2"),
            (b"render_scale = nan", "render_scale must be"),
            (b"frame_limit = 0", "frame_limit must be"),
            (b"[buttons]\njump = ['Spice']", "`Spice` on line 2"),
            (b"\xff\0\0", "line 1"),
            (long.as_bytes(), "64 KiB"),
        ];
        for (number, (bytes, reason)) in (1..).zip(cases) {
            std::fs::write(&path, bytes)?;
            let (file, settings) = SettingsFile::open(path.clone());
            assert!(file.problem.as_ref().is_some_and(|problem| problem.contains(reason)), "{file:?}");
            assert_eq!(settings, PlayerSettings::default());
            assert_eq!(std::fs::read(folder.path().join(format!("settings.damaged-{number}.toml")))?, bytes);
        }
        Ok(())
    }

    #[test]
    fn a_newer_file_is_never_replaced() -> Outcome {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("settings.toml");
        std::fs::write(&path, "format = 2\nsmell = true")?;
        let (mut file, mut settings) = SettingsFile::open(path.clone());
        settings.full_screen = true;
        file.save(&settings);
        assert!(file.problem.is_some_and(|problem| problem.contains("newer")));
        assert_eq!(std::fs::read_to_string(path)?, "format = 2\nsmell = true");
        Ok(())
    }
}
