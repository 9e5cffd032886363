//! Opening a world in the background, and again when its files change.

use std::collections::BTreeSet;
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
    /// The last good world's files. After a failure, also the file at fault and the folders of all, where a
    /// missing one may appear.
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
        let watched = match &outcome {
            Ok(world) => world.inputs().to_vec(),
            Err(error) => {
                let files = self.watched.iter().map(PathBuf::as_path).filter(|path| !path.is_dir()).chain(error.path());
                let with_folders = files.flat_map(|path| [path.to_owned(), path.with_file_name(".")]);
                with_folders.collect::<BTreeSet<_>>().into_iter().collect()
            }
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

#[cfg(test)]
mod tests {
    use upland_world::Overrides;

    use super::*;

    #[test]
    fn mending_a_newly_named_file_reloads_the_world() {
        let folder = tempfile::tempdir().unwrap();
        let save = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
        let grid = "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 9\n1 2\n3 4\n";
        save("a.asc", grid);
        save("b.asc", "ncols many");
        save("world.toml", "[terrain]\nheightmap = 'a.asc'");
        let path = folder.path().to_owned();
        let mut loader = Loader::start(Arc::new(move || World::open(&path, &Overrides::default())), true);
        let mut next = || {
            let mut polls = (0..2000).inspect(|_| std::thread::sleep(Duration::from_millis(10)));
            polls.find_map(|_| loader.poll()).expect("a reload")
        };
        assert!(next().is_ok());
        save("world.toml", "[terrain]\nheightmap = 'b.asc'\n");
        assert!(next().is_err());
        save("b.asc", grid);
        assert!(next().is_ok());
    }
}
