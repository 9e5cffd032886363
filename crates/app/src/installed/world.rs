//! Where a game's world is, before and after it is shipped.

use std::path::PathBuf;

use crate::Error;

/// The folder of a game's project that holds its world.
pub const WORLD_FOLDER: &str = "world";

/// The pack that `upland ship` makes of that, and puts beside the program.
pub const WORLD_PACK: &str = "world.upland";

/// The world of the running game: the [pack](WORLD_PACK) beside the program, or else the [folder](WORLD_FOLDER) in
/// the project that cargo is running, or in the current folder.
///
/// # Errors
///
/// If there is neither, as when a player starts the program from inside its archive.
pub fn find_world() -> Result<PathBuf, Error> {
    let program = std::env::current_exe().unwrap_or_default();
    // macOS gives the link that was started, and not the program that it leads to.
    let target = program.is_symlink().then(|| program.canonicalize().ok()).flatten();
    let pack = target.unwrap_or(program).with_file_name(WORLD_PACK);
    if pack.is_file() {
        return Ok(pack);
    }
    let project = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    Some(project.join(WORLD_FOLDER)).filter(|folder| folder.is_dir()).ok_or(Error::NoWorld(pack))
}
