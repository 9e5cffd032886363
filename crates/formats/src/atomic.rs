//! Writing a file all at once or not at all.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::Error;

/// Has `write` fill a temporary file beside `path`, and then moves that into place. If anything
/// fails, or the program is stopped, what was at `path` is untouched. It refuses to replace any of `inputs`.
pub fn write_atomically<E: From<Error>>(
    path: impl AsRef<Path>,
    inputs: &[PathBuf],
    write: impl FnOnce(&mut dyn Write) -> Result<(), E>,
) -> Result<(), E> {
    let path = path.as_ref();
    let failed = |error: std::io::Error| Error::from(error).in_file(path);
    // A link is followed, so that it stays a link.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    if inputs.iter().any(|input| fs::canonicalize(input).is_ok_and(|input| input == target)) {
        return Err(Error::OverwritesInput.in_file(path).into());
    }
    let fill = |file: &File| {
        let mut output = Output { file: BufWriter::with_capacity(1 << 18, file), failure: None };
        let outcome = write(&mut output).and_then(|()| output.flush().map_err(|error| failed(error).into()));
        // Encoders wrap a failure to write in errors of their own, which do not name the file.
        output.failure.map_or(outcome, |kind| Err(failed(kind.into()).into()))
    };
    let existing = fs::metadata(&target).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        // A device or a pipe has nothing to lose, and must not be replaced.
        return fill(&File::options().write(true).open(path).map_err(failed)?);
    }
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let temporary = builder.prefix(".upland-").suffix(".partial").tempfile_in(folder).map_err(failed)?;
    fill(temporary.as_file())?;
    existing.map_or(Ok(()), |existing| temporary.as_file().set_permissions(existing.permissions())).map_err(failed)?;
    temporary.as_file().sync_all().map_err(failed)?;
    temporary.persist(&target).map(drop).map_err(|error| failed(error.error).into())
}

/// Remembers how writing failed.
struct Output<'a> {
    file: BufWriter<&'a File>,
    failure: Option<std::io::ErrorKind>,
}

impl Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.file.write_all(bytes).map(|()| bytes.len()).inspect_err(|error| self.failure = Some(error.kind()))
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.file.flush()
    }
}
