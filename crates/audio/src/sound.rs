//! A recording, ready to be played.

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use kira::Frame;

use crate::Error;
use crate::decoder::{Decoder, Source, Stream, checked_rate, checked_sample};

/// The most frames that are kept decoded: 8 MiB, or 22 s at 48 kHz.
const MAX_DECODED: usize = 1 << 20;

/// A recording, which any number of voices can play at once. Clones are cheap, and share it.
///
/// One of more than 2²⁰ samples a channel, which is 22 s at 48 kHz, is streamed: it is decoded as it plays.
#[derive(Clone)]
pub struct Sound {
    pub(crate) sample_rate: u32,
    /// The frames of `samples` that it is made of. It is never empty.
    pub(crate) frames: Range<usize>,
    samples: Arc<Samples>,
}

enum Samples {
    Decoded { stereo: Arc<[Frame]>, mono: OnceLock<Arc<[Frame]>> },
    Encoded { source: Source, length: usize },
}

/// What one voice reads.
pub(crate) enum Input {
    Decoded(Arc<[Frame]>),
    Streamed(Stream),
}

impl Sound {
    /// Reads an Ogg Vorbis or WAV file, whatever its name. A long one is streamed from the file.
    ///
    /// # Errors
    ///
    /// If it is missing, damaged, empty or of another format. The error names the file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        // The current folder may have changed by the time that it is streamed.
        let source = std::path::absolute(path).map(Source::File).map_err(Error::from);
        source.and_then(Self::load).map_err(|error| error.in_file(path))
    }

    /// The same, from the bytes of such a file.
    pub fn from_bytes(bytes: impl Into<Arc<[u8]>>) -> Result<Self, Error> {
        Self::load(Source::Bytes(bytes.into()))
    }

    /// From one channel of samples, each from −1 to 1.
    ///
    /// # Errors
    ///
    /// If there are none, or the rate is not from 1,000 to 384,000 Hz.
    pub fn from_samples(sample_rate: u32, samples: impl IntoIterator<Item = f32>) -> Result<Self, Error> {
        let frames = samples.into_iter().map(checked_sample).map(Frame::from_mono);
        Self::decoded(checked_rate(sample_rate)?, frames.collect())
    }

    fn load(source: Source) -> Result<Self, Error> {
        let length = Decoder::open(&source)?.count_frames()?;
        let mut decoder = Decoder::open(&source)?;
        let sample_rate = decoder.sample_rate;
        let mut frames = Vec::new();
        if length > MAX_DECODED {
            decoder.read(&mut frames)?;
            return Ok(Self { sample_rate, frames: 0..length, samples: Arc::new(Samples::Encoded { source, length }) });
        }
        while frames.len() < MAX_DECODED && decoder.read(&mut frames)? {}
        Self::decoded(sample_rate, frames)
    }

    fn decoded(sample_rate: u32, frames: Vec<Frame>) -> Result<Self, Error> {
        if frames.is_empty() {
            return Err(Error::Empty);
        }
        let all = 0..frames.len();
        let samples = Samples::Decoded { stereo: frames.into(), mono: OnceLock::new() };
        Ok(Self { sample_rate, frames: all, samples: Arc::new(samples) })
    }

    /// Seconds that it lasts at a pitch of 1.
    pub fn duration(&self) -> f64 {
        self.frames.len() as f64 / f64::from(self.sample_rate)
    }

    /// Whether it is decoded as it plays.
    pub fn is_streamed(&self) -> bool {
        matches!(*self.samples, Samples::Encoded { .. })
    }

    /// What lies between two times in seconds, as when a file holds several takes. It copies nothing, and is at least
    /// one sample long.
    pub fn part(&self, seconds: Range<f64>) -> Self {
        let frame = |seconds: f64| (seconds * f64::from(self.sample_rate)).round() as usize;
        let start = frame(seconds.start).min(self.frames.len() - 1);
        let end = frame(seconds.end).clamp(start + 1, self.frames.len());
        Self { frames: self.frames.start + start..self.frames.start + end, ..self.clone() }
    }

    /// A sound that comes from one place must have the same in both channels.
    pub(crate) fn input(&self, is_mono: bool) -> Input {
        match &*self.samples {
            Samples::Decoded { stereo, .. } if !is_mono => Input::Decoded(Arc::clone(stereo)),
            Samples::Decoded { stereo, mono } => Input::Decoded(Arc::clone(mono.get_or_init(|| mixed_down(stereo)))),
            Samples::Encoded { source, length } => {
                Input::Streamed(Stream::new(source.clone(), self.sample_rate, *length, is_mono))
            }
        }
    }
}

fn mixed_down(frames: &Arc<[Frame]>) -> Arc<[Frame]> {
    if frames.iter().all(|frame| frame.left == frame.right) {
        Arc::clone(frames)
    } else {
        frames.iter().map(|frame| frame.as_mono()).collect()
    }
}

/// Clones are equal. Sounds that were loaded apart are not.
impl PartialEq for Sound {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.samples, &other.samples) && self.frames == other.frames
    }
}

impl std::fmt::Debug for Sound {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Sound").field("duration", &self.duration()).finish_non_exhaustive()
    }
}
