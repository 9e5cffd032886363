//! A zip that unpacks into one folder.

use std::fs::File;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use upland_formats::write_atomically;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::Error;

/// Bytes from which a file needs Zip64. It is under 4 GiB because deflating may make a pack a little larger.
const LARGE_FILE: u64 = 3 << 30;

/// A list of what goes into a zip. Files are read when it is [written](Self::write).
#[derive(Debug)]
pub struct Archive {
    folder: String,
    entries: Vec<(String, Content)>,
}

#[derive(Debug)]
enum Content {
    Text(String),
    File(PathBuf),
    Program(PathBuf),
}

impl Archive {
    /// An empty one, whose files will all be in a folder of this name.
    pub fn new(folder: impl Into<String>) -> Self {
        Self { folder: folder.into(), entries: Vec::new() }
    }

    /// Adds a program under its own name, marked as one that can be run.
    pub fn add_program(&mut self, path: impl Into<PathBuf>) {
        let path = path.into();
        self.entries.push((path.file_name().unwrap_or_default().to_string_lossy().into(), Content::Program(path)));
    }

    /// Adds a file as `name`, which has `/` between its folders.
    pub fn add_file(&mut self, name: impl Into<String>, path: impl Into<PathBuf>) {
        self.entries.push((name.into(), Content::File(path.into())));
    }

    /// Adds a file that holds this text.
    pub fn add_text(&mut self, name: impl Into<String>, text: impl Into<String>) {
        self.entries.push((name.into(), Content::Text(text.into())));
    }

    /// Writes it, whole or not at all.
    ///
    /// # Errors
    ///
    /// If a file cannot be read, two have one name, or `path` is one of them or cannot be written.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        // A zip's headers are filled in afterwards, and it may be too large for memory.
        let scratch = tempfile::tempfile_in(path.with_file_name(".")).map_err(Error::in_file(path))?;
        let mut zip = ZipWriter::new(scratch);
        let mut inputs = Vec::new();
        for (name, content) in &self.entries {
            let name = format!("{}/{name}", self.folder);
            let mode = if matches!(content, Content::Program(_)) { 0o755 } else { 0o644 };
            let options = SimpleFileOptions::default().unix_permissions(mode);
            match content {
                Content::Text(text) => {
                    zip.start_file(name, options).map_err(Error::in_file(path))?;
                    zip.write_all(text.as_bytes()).map_err(Error::in_file(path))?;
                }
                Content::File(source) | Content::Program(source) => {
                    let mut file = File::open(source).map_err(Error::in_file(source))?;
                    let is_large = file.metadata().map_err(Error::in_file(source))?.len() >= LARGE_FILE;
                    zip.start_file(name, options.large_file(is_large)).map_err(Error::in_file(path))?;
                    std::io::copy(&mut file, &mut zip).map_err(Error::in_file(path))?;
                    inputs.push(source.clone());
                }
            }
        }
        let mut scratch = zip.finish().map_err(Error::in_file(path))?;
        write_atomically(path, &inputs, |out| {
            scratch.rewind().and_then(|()| std::io::copy(&mut scratch, out)).map(drop).map_err(Error::in_file(path))
        })
    }
}
