//! A file that one program holds, and appends to in the background.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use same_file::Handle;
use upland_formats::{check_writable, write_atomically};

use crate::Error;

/// How long changes are gathered before they are written and synced together.
const INTERVAL: Duration = Duration::from_millis(500);

/// How long a change after a pause waits for others that belong with it.
const SETTLING: Duration = Duration::from_millis(10);

/// A file that is locked against other journals, and that a thread keeps on disk.
///
/// Changes reach the disk in order, within about half a second, and the caller never waits for
/// them. A crash may tear the last, so what is appended must show where it ends.
///
/// The lock belongs to the file and not to its name, so it holds through links, and it ends with
/// the process. On Windows it keeps out readers too. Dropping a journal writes what is pending.
#[derive(Debug)]
pub struct Journal {
    path: PathBuf,
    // Fields drop in order: the thread is told to end, then awaited, and then the lock goes.
    changes: Sender<Change>,
    thread: Awaited,
    file: Arc<Locked>,
    failure: Arc<Mutex<Option<ErrorKind>>>,
}

enum Change {
    Append(Box<dyn FnOnce() -> io::Result<Vec<u8>> + Send>),
    Truncate(u64),
}

impl Journal {
    /// Locks a file, which is made if it is not there. Also returns what it holds.
    ///
    /// # Errors
    ///
    /// [`Error::InUse`] if another journal has it; or it is one of `inputs`, or no regular file that can be written.
    pub fn open(path: impl AsRef<Path>, inputs: &[PathBuf]) -> Result<(Self, Vec<u8>), Error> {
        let path = path.as_ref();
        check_writable(path, inputs)?;
        Self::start(path).map_err(|error| error.in_file(path))
    }

    fn start(path: &Path) -> Result<(Self, Vec<u8>), Error> {
        let file = Arc::new(Locked::open(path)?);
        let mut contents = Vec::new();
        file.0.as_file().read_to_end(&mut contents)?;
        let failure = Arc::default();
        let writer = Writer {
            file: Arc::clone(&file),
            failure: Arc::clone(&failure),
            written: contents.len() as u64,
            pending: Vec::new(),
            must_cut: false,
        };
        let (changes, receiver) = channel();
        let thread = std::thread::Builder::new().name("journal".into()).spawn(move || writer.run(&receiver))?;
        Ok((Self { path: path.into(), changes, thread: Awaited(Some(thread)), file, failure }, contents))
    }

    /// Adds the bytes that `encode` gives. It runs on the journal's thread. If it fails, nothing more is written.
    pub fn append(&self, encode: impl FnOnce() -> io::Result<Vec<u8>> + Send + 'static) {
        // If the thread has given up, `check` says why.
        _ = self.changes.send(Change::Append(Box::new(encode)));
    }

    /// Drops all but the first `length` bytes.
    pub fn truncate(&self, length: u64) {
        _ = self.changes.send(Change::Truncate(length));
    }

    /// Whether all is well.
    ///
    /// # Errors
    ///
    /// If the last write failed, as on a full disk. It is kept, and tried again.
    pub fn check(&self) -> Result<(), Error> {
        let failure = *self.failure.lock().unwrap_or_else(PoisonError::into_inner);
        failure.map_or(Ok(()), |kind| Err(Error::from(io::Error::from(kind)).in_file(&self.path)))
    }

    /// Replaces the file with what `write` gives, all at once, and only then unlocks it.
    ///
    /// # Errors
    ///
    /// Those of [`write_atomically`]. The journal is then left as a crash would leave it.
    pub fn close(self, write: impl FnOnce(&mut dyn Write) -> Result<(), Error>) -> Result<(), Error> {
        let Self { path, changes, thread, file, .. } = self;
        drop(changes);
        drop(thread);
        let outcome = write_atomically(path, &[], write);
        drop(file);
        outcome
    }
}

#[derive(Debug)]
struct Locked(Handle);

impl Locked {
    fn open(path: &Path) -> Result<Self, Error> {
        if path.metadata().is_ok_and(|file| !file.is_file()) {
            return Err(io::Error::other("it is a device or a pipe: name a file").into());
        }
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        // Some network drives have no locks, and saving without one is better than not at all.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::InUse);
        }
        let locked = Self(Handle::from_file(file)?);
        // Its last holder may have closed it, and so replaced it, between our opening and locking.
        if locked.0 == Handle::from_path(path)? { Ok(locked) } else { Err(Error::InUse) }
    }
}

impl Drop for Locked {
    fn drop(&mut self) {
        // Closing alone frees it late on Windows, and while a child process is starting.
        _ = self.0.as_file().unlock();
    }
}

/// Waits for its thread when dropped.
#[derive(Debug)]
struct Awaited(Option<JoinHandle<()>>);

impl Drop for Awaited {
    fn drop(&mut self) {
        _ = self.0.take().map(JoinHandle::join);
    }
}

struct Writer {
    file: Arc<Locked>,
    failure: Arc<Mutex<Option<ErrorKind>>>,
    /// The bytes of the file that are final, and what is to follow them.
    written: u64,
    pending: Vec<u8>,
    /// Whether the file has yet to be cut to `written`.
    must_cut: bool,
}

impl Writer {
    fn run(mut self, changes: &Receiver<Change>) {
        let mut next_write = Instant::now();
        loop {
            let gathered = self.gather(changes, next_write);
            let written = self.write();
            next_write = Instant::now() + INTERVAL;
            let failure = gathered.as_ref().err().or(written.as_ref().err()).map(io::Error::kind);
            *self.failure.lock().unwrap_or_else(PoisonError::into_inner) = failure;
            if !gathered.unwrap_or(false) {
                return;
            }
        }
    }

    /// Sleeps until there is something to write, and takes the changes up to `next_write`. Returns
    /// whether more may come.
    fn gather(&mut self, changes: &Receiver<Change>, next_write: Instant) -> io::Result<bool> {
        if self.is_up_to_date() {
            let Ok(change) = changes.recv() else { return Ok(false) };
            self.take(change)?;
        }
        let deadline = next_write.max(Instant::now() + SETTLING);
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            match changes.recv_timeout(left) {
                Ok(change) => self.take(change)?,
                Err(RecvTimeoutError::Timeout) => break,
                Err(RecvTimeoutError::Disconnected) => return Ok(false),
            }
        }
        Ok(true)
    }

    fn take(&mut self, change: Change) -> io::Result<()> {
        match change {
            Change::Append(encode) => self.pending.extend(encode()?),
            Change::Truncate(length) => {
                self.pending.truncate(length.saturating_sub(self.written).try_into().unwrap_or(usize::MAX));
                self.must_cut |= length < self.written;
                self.written = self.written.min(length);
            }
        }
        Ok(())
    }

    fn is_up_to_date(&self) -> bool {
        self.pending.is_empty() && !self.must_cut
    }

    fn write(&mut self) -> io::Result<()> {
        if self.is_up_to_date() {
            return Ok(());
        }
        let mut file = self.file.0.as_file();
        // This also drops whatever a failed write left.
        file.set_len(self.written)?;
        file.seek(SeekFrom::Start(self.written))?;
        file.write_all(&self.pending)?;
        file.sync_data()?;
        self.written += std::mem::take(&mut self.pending).len() as u64;
        self.must_cut = false;
        Ok(())
    }
}
