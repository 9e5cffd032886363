//! Writing a file all at once or not at all.

use std::fs::{self, File};
use std::io::{BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::Error;

/// Has `write` fill a temporary file beside `path`, and then moves that into place. If anything
/// fails, or the program is stopped, what was at `path` is untouched.
///
/// # Errors
///
/// Those of `write` and [`check_writable`], or a full disk.
pub fn write_atomically<T, E: From<Error>>(
    path: impl AsRef<Path>,
    inputs: &[PathBuf],
    write: impl FnOnce(&mut dyn Write) -> Result<T, E>,
) -> Result<T, E> {
    let path = path.as_ref();
    let failed = |error: std::io::Error| Error::from(error).in_file(path);
    let fill = |file: &File| {
        let mut output = Output { file: BufWriter::with_capacity(1 << 18, file), failure: None };
        let outcome =
            write(&mut output).and_then(|value| output.flush().map(|()| value).map_err(|error| failed(error).into()));
        // Encoders wrap a failure to write in errors of their own, which do not name the file.
        output.failure.map_or(outcome, |kind| Err(failed(kind.into()).into()))
    };
    let Some((temporary, target)) = begin(path, inputs).map_err(|error| error.in_file(path))? else {
        return fill(&File::options().write(true).open(path).map_err(failed)?);
    };
    let value = fill(temporary.as_file())?;
    temporary.as_file().sync_all().map_err(failed)?;
    // On Windows only the standard library's rename replaces a file that is open, as a pack in use is.
    let (_, partial) = temporary.keep().map_err(|error| failed(error.error))?;
    fs::rename(&partial, target).inspect_err(|_| _ = fs::remove_file(&partial)).map_err(failed)?;
    Ok(value)
}

/// Tells ahead of time whether [`write_atomically`] could begin. It changes nothing.
///
/// # Errors
///
/// If `path` is one of `inputs`, a folder or read-only, or its folder is missing or read-only.
pub fn check_writable(path: impl AsRef<Path>, inputs: &[PathBuf]) -> Result<(), Error> {
    begin(path.as_ref(), inputs).map(drop).map_err(|error| error.in_file(path))
}

/// A temporary file, and the name that it is to take. `None` for a device or a pipe, which has
/// nothing to lose and must not be replaced.
fn begin(path: &Path, inputs: &[PathBuf]) -> Result<Option<(NamedTempFile, PathBuf)>, Error> {
    // A link is followed, so that it stays a link.
    let target = fs::canonicalize(path).or_else(|_| fs::read_link(path).map(|to| path.with_file_name("").join(to)));
    let target = target.unwrap_or_else(|_| path.into());
    if inputs.iter().any(|input| fs::canonicalize(input).is_ok_and(|input| input == target)) {
        return Err(Error::OverwritesInput);
    }
    let permissions = match fs::metadata(path) {
        Ok(existing) if existing.is_dir() => return Err(Error::Io(ErrorKind::IsADirectory.into())),
        Ok(existing) if !existing.is_file() => return Ok(None),
        Ok(existing) if existing.permissions().readonly() => return Err(Error::Io(ErrorKind::PermissionDenied.into())),
        existing => existing.ok().map(|existing| existing.permissions()),
    };
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let temporary = builder.prefix(".upland-").suffix(".partial").tempfile_in(folder)?;
    permissions.map_or(Ok(()), |permissions| temporary.as_file().set_permissions(permissions))?;
    Ok(Some((temporary, target)))
}

/// Remembers how writing failed.
struct Output<'a> {
    file: BufWriter<&'a File>,
    failure: Option<ErrorKind>,
}

impl Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.file.write_all(bytes).map(|()| bytes.len()).inspect_err(|error| self.failure = Some(error.kind()))
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.file.flush()
    }
}
