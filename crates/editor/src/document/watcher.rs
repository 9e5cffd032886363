//! Noticing that another program has written one of a world's files.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, SystemTime};

use upland_app::world::StrokeFile;

use super::Document;

const INTERVAL: Duration = Duration::from_millis(400);

/// Which of a world's files has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Changed {
    Settings,
    /// A heightmap, a picture or a model.
    Named,
}

/// Its thread ends when it is dropped.
#[derive(Debug)]
pub(crate) struct Watcher {
    changes: Receiver<Changed>,
    _stop: Sender<()>,
}

impl Watcher {
    /// Calls `wake` after each change.
    pub(crate) fn new(document: &Document, wake: impl Fn() + Send + 'static) -> Self {
        // Tiles of strokes are never rewritten.
        let is_stroke =
            |path: &PathBuf| path.file_name().is_some_and(|name| StrokeFile::is_name(&name.to_string_lossy()));
        let named = document.world.all_inputs().into_iter().filter(|path| *path != document.path && !is_stroke(path));
        let mut watched = [
            Watched::new(Changed::Settings, vec![document.path.clone()]),
            Watched::new(Changed::Named, named.filter(|path| !path.is_dir()).collect()),
        ];
        let (report, changes) = channel();
        let (stop, stopped) = channel();
        std::thread::spawn(move || {
            while stopped.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                for change in watched.iter_mut().filter_map(Watched::check) {
                    _ = report.send(change);
                    wake();
                }
            }
        });
        Self { changes, _stop: stop }
    }

    pub(crate) fn poll(&self) -> Option<Changed> {
        self.changes.try_recv().ok()
    }
}

type Stamps = Vec<Option<(SystemTime, u64)>>;

struct Watched {
    kind: Changed,
    paths: Vec<PathBuf>,
    reported: Stamps,
    seen: Stamps,
}

impl Watched {
    fn new(kind: Changed, paths: Vec<PathBuf>) -> Self {
        let seen = stamps(&paths);
        Self { kind, paths, reported: seen.clone(), seen }
    }

    fn check(&mut self) -> Option<Changed> {
        // A file that is still changing is still being written.
        let is_steady = std::mem::replace(&mut self.seen, stamps(&self.paths)) == self.seen;
        (is_steady && self.seen != self.reported).then(|| {
            self.reported = self.seen.clone();
            self.kind
        })
    }
}

fn stamps(paths: &[PathBuf]) -> Stamps {
    paths.iter().map(|path| path.metadata().ok().and_then(|file| Some((file.modified().ok()?, file.len())))).collect()
}
