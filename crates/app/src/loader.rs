//! Opening a world in the background, and again when its files change.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant, SystemTime};

use upland_world::{Error, World};

use crate::app::Source;

const CHECK_INTERVAL: Duration = Duration::from_millis(300);

type Stamp = Option<(SystemTime, u64)>;

pub(crate) struct Loader {
    source: Source,
    reloads: bool,
    pending: Option<Receiver<Result<World, Error>>>,
    /// The last good world's files, and after a failure their folders too, where a missing file may appear.
    watched: Vec<PathBuf>,
    /// The stamps when loading last began, and at the last check.
    loaded: Vec<Stamp>,
    seen: Vec<Stamp>,
    checked: Instant,
}

impl Loader {
    pub(crate) fn start(source: Source, reloads: bool) -> Self {
        let (pending, watched, loaded, seen) = Default::default();
        let mut loader = Self { source, reloads, pending, watched, loaded, seen, checked: Instant::now() };
        loader.begin();
        loader
    }

    pub(crate) fn wait_briefly(&mut self) -> Option<Result<World, Error>> {
        self.receive(CHECK_INTERVAL)
    }

    /// A world or a failure, if one has just come.
    pub(crate) fn poll(&mut self) -> Option<Result<World, Error>> {
        if self.pending.is_none() && self.reloads && self.checked.elapsed() >= CHECK_INTERVAL {
            let stamps = self.stamps();
            // A file that is still changing is still being written.
            if std::mem::replace(&mut self.seen, stamps) == self.seen && self.seen != self.loaded {
                self.begin();
            }
            self.checked = Instant::now();
        }
        self.receive(Duration::ZERO)
    }

    fn stamps(&self) -> Vec<Stamp> {
        self.watched
            .iter()
            .map(|path| path.metadata().ok().and_then(|file| Some((file.modified().ok()?, file.len()))))
            .collect()
    }

    fn begin(&mut self) {
        let ((sender, receiver), source) = (channel(), Arc::clone(&self.source));
        (self.pending, self.loaded) = (Some(receiver), self.stamps());
        // Nobody listens once the game has ended.
        std::thread::spawn(move || _ = sender.send(source()));
    }

    fn receive(&mut self, patience: Duration) -> Option<Result<World, Error>> {
        let outcome = match self.pending.as_ref()?.recv_timeout(patience) {
            Ok(outcome) => outcome,
            Err(RecvTimeoutError::Timeout) => return None,
            Err(RecvTimeoutError::Disconnected) => Err(std::io::Error::other("opening the world panicked").into()),
        };
        let files = self.watched.iter().filter(|path| !path.is_dir());
        let watched = match &outcome {
            Ok(world) => world.inputs().to_vec(),
            Err(_) => files.flat_map(|path| [path.clone(), path.with_file_name(".")]).collect(),
        };
        let earlier: Vec<_> =
            std::mem::replace(&mut self.watched, watched).into_iter().zip(self.loaded.clone()).collect();
        // A file that was saved again while it loaded must still count as changed.
        let stamp =
            |(path, now): (&PathBuf, Stamp)| earlier.iter().find(|(old, _)| old == path).map_or(now, |(_, then)| *then);
        (self.pending, self.loaded) = (None, self.watched.iter().zip(self.stamps()).map(stamp).collect());
        Some(outcome)
    }
}
