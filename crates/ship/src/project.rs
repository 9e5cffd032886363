//! Asking cargo about a project, and building it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::metadata::{Message, Metadata, Package};
use crate::{Error, icon, licences};

/// How a program is built.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// A target triple, such as `x86_64-pc-windows-gnu`. `None` is this computer's.
    pub target: Option<String>,
    /// One of cargo's profiles. `None` is `release`.
    pub profile: Option<String>,
    /// The package's features to turn on, besides its default ones.
    pub features: Vec<String>,
    /// A picture to build into a Windows program, as its icon.
    pub icon: Option<PathBuf>,
}

/// A Cargo package with a program in it.
#[derive(Debug)]
pub struct Project {
    cargo: Cargo,
    /// The triple that it is built for.
    target: String,
    metadata: Metadata,
    package: Package,
    program: String,
}

impl Project {
    /// The package whose `Cargo.toml` is in `folder`. Cargo may download its dependencies.
    ///
    /// # Errors
    ///
    /// If there is no such package, it has not just one program, or cargo is missing or fails.
    pub fn open(folder: impl AsRef<Path>, options: Options) -> Result<Self, Error> {
        let folder = folder.as_ref();
        let not_a_project = || Error::NotAProject(folder.into());
        let manifest = dunce::canonicalize(folder.join("Cargo.toml")).map_err(|_| not_a_project())?;
        let cargo = Cargo { folder: folder.into(), options };
        let target = cargo.options.target.clone().map_or_else(|| cargo.host(), Ok)?;
        let json = output(cargo.command("metadata").args(["--format-version=1", "--filter-platform", &target]))?;
        let metadata: Metadata = serde_json::from_str(&json)
            .map_err(|error| Error::Tool { command: "cargo metadata".into(), reason: error.to_string() })?;
        let is_wanted =
            |package: &&Package| dunce::canonicalize(&package.manifest_path).is_ok_and(|path| path == manifest);
        let package = metadata.packages.iter().find(is_wanted).ok_or_else(not_a_project)?.clone();
        let program = package.program().ok_or_else(|| Error::NotOneProgram(package.name.clone()))?.to_owned();
        Ok(Self { cargo, target, metadata, package, program })
    }

    /// Its program, version, system and processor, such as `my-game-0.1.0-windows-x86_64`.
    pub fn archive_name(&self) -> String {
        let systems = [("windows", "windows"), ("darwin", "macos"), ("linux", "linux")];
        let (processor, rest) = self.target.split_once('-').unwrap_or((&self.target, "other"));
        let system = systems.into_iter().find(|(word, _)| rest.contains(word)).map_or(rest, |(_, name)| name);
        format!("{}-{}-{system}-{processor}", self.program, self.package.version)
    }

    /// Where cargo builds it.
    pub fn target_folder(&self) -> &Path {
        &self.metadata.target_directory
    }

    /// Builds the program, with cargo's progress on standard error, and returns its path.
    ///
    /// # Errors
    ///
    /// If it does not compile, or its icon cannot be read or built in.
    pub fn build(&self) -> Result<PathBuf, Error> {
        let options = &self.cargo.options;
        let mut command = self.cargo.command("rustc");
        command.args(["--message-format=json-render-diagnostics", "--bin", &self.program]);
        command.arg(format!("--profile={}", options.profile.as_deref().unwrap_or("release")));
        command.args(options.target.iter().map(|target| format!("--target={target}")));
        let needs_link = self.target.ends_with("windows-gnu") && self.target_folder().to_string_lossy().contains(' ');
        let link = needs_link.then(|| Link::to(self.target_folder())).flatten();
        if let Some(link) = &link {
            command.arg("--target-dir").arg(&link.path);
        }
        if let Some(picture) = options.icon.as_ref().filter(|_| self.target.contains("windows")) {
            let mut argument = OsString::from("-Clink-arg=");
            argument.push(icon::for_linker(picture, &self.target, &self.target_folder().join("icons"))?);
            command.arg("--").arg(argument);
        }
        let lines = output(&mut command)?;
        let program = lines.lines().rev().find_map(|line| serde_json::from_str::<Message>(line).ok()?.executable);
        let program = program.ok_or_else(|| Error::NotOneProgram(self.package.name.clone()))?;
        let inside = link.as_ref().and_then(|link| program.strip_prefix(&link.path).ok());
        Ok(inside.map_or(program.clone(), |inside| self.target_folder().join(inside)))
    }

    /// Each crate in the program from outside its own workspace, with the licence files that it comes with.
    ///
    /// # Errors
    ///
    /// If cargo fails, or a licence file cannot be read.
    pub fn third_party_licences(&self) -> Result<String, Error> {
        // The metadata also lists what only tests, build scripts and other features need.
        let mut tree = self.cargo.command("tree");
        tree.args(["--edges=normal", "--prefix=none", "--color=never", "--target", &self.target]);
        let tree = output(tree.args(["--package", &self.package.id]))?;
        let is_used = |package: &&Package| {
            let words = [package.name.clone(), format!("v{}", package.version)];
            tree.lines().any(|line| line.split(' ').take(2).eq(&words))
        };
        let others =
            self.metadata.packages.iter().filter(|package| !self.metadata.workspace_members.contains(&package.id));
        licences::gather(others.filter(is_used))
    }
}

/// A passing name for a folder. MinGW's dlltool, which rustc runs, cannot write to a path with a space in it.
struct Link {
    path: PathBuf,
    _parent: tempfile::TempDir,
}

impl Link {
    /// `None` where none can be made, as on Windows without the privilege.
    fn to(folder: &Path) -> Option<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::symlink;
        #[cfg(windows)]
        use std::os::windows::fs::symlink_dir as symlink;

        let parent = tempfile::tempdir().ok()?;
        let path = parent.path().join("target");
        std::fs::create_dir_all(folder).and_then(|()| symlink(folder, &path)).ok()?;
        Some(Self { path, _parent: parent })
    }
}

/// Cargo, as it is run for one project.
#[derive(Debug)]
struct Cargo {
    folder: PathBuf,
    options: Options,
}

impl Cargo {
    fn bare(&self) -> Command {
        let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        // If cargo started this program, build scripts that watch these would run again.
        let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        for name in names.filter(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")) {
            command.env_remove(name);
        }
        // It was meant from the current folder, and cargo runs in another.
        let target = std::env::var_os("CARGO_TARGET_DIR").and_then(|folder| std::path::absolute(folder).ok());
        command.envs(target.map(|folder| ("CARGO_TARGET_DIR", folder)));
        command.current_dir(&self.folder);
        command
    }

    fn command(&self, name: &str) -> Command {
        let mut command = self.bare();
        command.arg(name).args(self.options.features.iter().map(|feature| format!("--features={feature}")));
        command
    }

    fn host(&self) -> Result<String, Error> {
        let version = output(self.bare().arg("-vV"))?;
        let host = version.lines().find_map(|line| line.strip_prefix("host: ")).map(String::from);
        host.ok_or_else(|| Error::Tool { command: "cargo -vV".into(), reason: "it names no host".into() })
    }
}

/// What it prints on standard output. Its standard error is ours.
pub(crate) fn output(command: &mut Command) -> Result<String, Error> {
    let program = Path::new(command.get_program()).file_stem().unwrap_or_default().display().to_string();
    let name = format!("{program} {}", command.get_args().next().unwrap_or_default().display());
    match command.stdin(Stdio::null()).stderr(Stdio::inherit()).output() {
        Ok(output) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into()),
        Ok(_) => Err(Error::Tool { command: name, reason: "its own message is above".into() }),
        Err(error) => Err(Error::Tool { command: name, reason: format!("{error}. Is {program} installed?") }),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_link_has_no_space_and_leaves_what_was_built_through_it() -> std::io::Result<()> {
        let parent = tempfile::tempdir()?;
        let folder = parent.path().join("Mon été/target");
        let link = Link::to(&folder).expect("a link");
        assert!(!link.path.to_string_lossy().contains("Mon été"));
        std::fs::write(link.path.join("game.exe"), "built")?;
        drop(link);
        assert_eq!(std::fs::read_to_string(folder.join("game.exe"))?, "built");
        Ok(())
    }
}
