//! Unsaved work, kept on disk in a hidden folder beside the world.
//!
//! The folder holds what a save would write: the tiles of the strokes, and then, all at once, the text that names
//! them. Its lock keeps a second editor out.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use upland_app::formats::write_atomically;

use super::rewrite::Snapshot;
use super::saving::{STROKES_FOLDER, remove_other_strokes, write_strokes};
use crate::Error;
use crate::error::in_file;

/// How long changes are gathered before they are written together.
const INTERVAL: Duration = Duration::from_millis(500);

const WORK: &str = "work";
const LOCK: &str = "lock";

/// Holds the checksum of the `world.toml` that a save is writing, from before that is in place until the work is gone.
const SAVING: &str = "saving";

/// The first line of the work. The checksum of the `world.toml` that it follows from comes after it.
const TITLE: &str = "# Unsaved work on the world.toml whose CRC-32 is ";

/// A state and the checksum of the file that it follows from, or `None` if nothing is unsaved.
type Work = Option<(Snapshot, u32)>;

#[derive(Debug)]
pub(super) struct Recovery {
    shared: Arc<Shared>,
    thread: Option<(Sender<()>, JoinHandle<()>)>,
    lock: Option<File>,
}

#[derive(Debug, Default)]
struct Shared {
    folder: PathBuf,
    pending: Mutex<Option<Work>>,
    writing: Mutex<()>,
    failure: Mutex<Option<String>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Recovery {
    /// For the `world.toml` at `path`. In a folder that cannot be written it keeps nothing, and says why.
    pub(super) fn open(path: &Path) -> Result<Self, Error> {
        let folder = folder_for(path);
        let file = fs::create_dir_all(&folder)
            .and_then(|()| fs::write(folder.join(".gitignore"), "*\n"))
            .and_then(|()| File::create(folder.join(LOCK)));
        // Some network drives have no locks, and editing without one is better than not at all.
        if let Ok(Err(TryLockError::WouldBlock)) = file.as_ref().map(File::try_lock) {
            return Err(Error::InUse(path.into()));
        }
        let failure = file.as_ref().err().map(|error| format!("{}: {error}", folder.display()));
        let shared = Arc::new(Shared { folder, failure: Mutex::new(failure), ..Shared::default() });
        let (wake, woken) = channel();
        let writer = Arc::clone(&shared);
        let thread = std::thread::spawn(move || writer.run(&woken));
        Ok(Self { shared, thread: Some((wake, thread)), lock: file.ok() })
    }

    /// The text that an earlier editor left, and the checksum of the file that it follows from. Work that is older
    /// than that editor's last save, which has the checksum `on_disk`, is forgotten instead.
    pub(super) fn left_over(&self, on_disk: u32) -> Option<(Vec<u8>, u32)> {
        let saving = self.shared.folder.join(SAVING);
        if fs::read_to_string(&saving).is_ok_and(|checksum| checksum == format!("{on_disk:08x}")) {
            self.clear();
        }
        _ = fs::remove_file(saving);
        let work = fs::read_to_string(self.work_path()).ok()?;
        let (checksum, text) = work.strip_prefix(TITLE)?.split_once('\n')?;
        Some((text.into(), u32::from_str_radix(checksum, 16).ok()?))
    }

    /// Call it just before `world.toml` is replaced by another with this checksum.
    pub(super) fn begin_save(&self, checksum: u32) {
        // Without the note, a crash at the wrong moment only makes the next editor ask which to keep.
        _ = fs::write(self.shared.folder.join(SAVING), format!("{checksum:08x}"));
    }

    pub(super) fn work_path(&self) -> PathBuf {
        self.shared.folder.join(WORK)
    }

    /// It never waits for the disk.
    pub(super) fn keep(&self, work: Work) {
        *lock(&self.shared.pending) = Some(work);
        self.thread.iter().for_each(|(wake, _)| _ = wake.send(()));
    }

    /// Forgets the work before it returns.
    pub(super) fn clear(&self) {
        *lock(&self.shared.pending) = Some(None);
        self.shared.write_pending();
        _ = fs::remove_file(self.shared.folder.join(SAVING));
    }

    pub(super) fn failure(&self) -> Option<String> {
        lock(&self.shared.failure).clone()
    }
}

impl Drop for Recovery {
    fn drop(&mut self) {
        if let Some((wake, thread)) = self.thread.take() {
            drop(wake);
            _ = thread.join();
        }
        // Closing alone frees the lock late while a child process is starting.
        self.lock.take().iter().for_each(|file| _ = file.unlock());
        if !self.work_path().exists() {
            _ = fs::remove_dir_all(&self.shared.folder);
        }
    }
}

impl Shared {
    fn run(&self, woken: &Receiver<()>) {
        while woken.recv().is_ok() {
            // After a failure, as on a full disk, it tries again.
            loop {
                let deadline = Instant::now() + INTERVAL;
                let mut waited = Ok(());
                while waited.is_ok() {
                    waited = woken.recv_timeout(deadline.saturating_duration_since(Instant::now()));
                }
                if self.write_pending() || waited == Err(RecvTimeoutError::Disconnected) {
                    break;
                }
            }
        }
    }

    /// Returns whether all is well.
    fn write_pending(&self) -> bool {
        let _writing = lock(&self.writing);
        let Some(work) = lock(&self.pending).take() else { return true };
        let failure = self.write(&work).err();
        *lock(&self.failure) = failure.as_ref().map(Error::to_string);
        if failure.is_some() {
            lock(&self.pending).get_or_insert(work);
        }
        failure.is_none()
    }

    fn write(&self, work: &Work) -> Result<(), Error> {
        let path = self.folder.join(WORK);
        let Some((snapshot, on_disk)) = work else {
            return if path.exists() { fs::remove_file(&path).map_err(in_file(&path)) } else { Ok(()) };
        };
        let files = snapshot.strokes.files()?;
        for file in &files {
            // A tile that has been saved need not be written again. If it has not, it is written next.
            let saved = self.folder.with_file_name(STROKES_FOLDER).join(&file.name);
            _ = fs::hard_link(saved, self.folder.join(&file.name));
        }
        let text = snapshot.text(write_strokes(&files, &self.folder)?)?;
        write_atomically(&path, &[], |out| write!(out, "{TITLE}{on_disk:08x}\n{text}").map_err(in_file(&path)))?;
        remove_other_strokes(&files, &self.folder);
        Ok(())
    }
}

/// `.world-toml-unsaved` for `world.toml`.
fn folder_for(path: &Path) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let plain: String = name.chars().map(|letter| if letter.is_alphanumeric() { letter } else { '-' }).collect();
    path.with_file_name(format!(".{plain}-unsaved"))
}

/// Whether an editor has left unsaved work on the `world.toml` at `path`.
pub(super) fn has_work(path: &Path) -> bool {
    folder_for(path).join(WORK).exists()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_outlives_a_save_that_was_cut_short_but_not_one_that_took_effect() -> Result<(), Box<dyn std::error::Error>>
    {
        const OLD: u32 = 0xa;
        const NEW: u32 = 0xb;
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("world.toml");
        for (on_disk, expected) in [(OLD, Some((b"seed = 2".to_vec(), OLD))), (NEW, None)] {
            let killed = Recovery::open(&path)?;
            fs::write(killed.work_path(), format!("{TITLE}{OLD:08x}\nseed = 2"))?;
            killed.begin_save(NEW);
            drop(killed);
            assert_eq!(Recovery::open(&path)?.left_over(on_disk), expected);
        }
        assert!(!has_work(&path));
        Ok(())
    }
}
