//! What can go wrong.

use std::path::PathBuf;

/// A sound that cannot be loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    In { path: PathBuf, cause: Box<Error> },
    #[error("it is not Ogg Vorbis or uncompressed WAV: convert it, as with `ffmpeg -i FILE -c:a libvorbis sound.ogg`")]
    Format,
    #[error("the sound is damaged or cut short ({0}): copy or export it again")]
    Damaged(String),
    #[error("the sound has no samples: export it again")]
    Empty,
    #[error("the sample rate must be from 1,000 to 384,000 Hz, but is {0}")]
    SampleRate(u32),
    #[error("a sound may have up to 8 channels, but this has {0}: mix it down to stereo")]
    Channels(usize),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl Error {
    /// This error, with the file that it is about.
    pub fn in_file(self, path: impl Into<PathBuf>) -> Self {
        Self::In { path: path.into(), cause: Box::new(self) }
    }
}
