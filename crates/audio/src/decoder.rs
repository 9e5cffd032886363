//! Ogg Vorbis and WAV, a packet at a time.
//!
//! kira's own readers decode a file of any length into memory, refuse surround sound, and never return from a stream
//! that is shorter than its header claims.

use std::fs::File;
use std::io::{Cursor, ErrorKind};
use std::path::PathBuf;
use std::sync::Arc;

use kira::Frame;
use symphonia::core::codecs::CodecParameters;
use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::errors::Error as Failure;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream};
use symphonia::core::packet::Packet;

use crate::Error;

const MAX_CHANNELS: usize = 8;

/// Frames that stand in for a packet once a stream has failed.
const SILENT_PACKET: usize = 1024;

/// Where a sound's encoded bytes are.
#[derive(Clone)]
pub(crate) enum Source {
    File(PathBuf),
    Bytes(Arc<[u8]>),
}

pub(crate) struct Decoder {
    reader: Box<dyn FormatReader>,
    codec: Box<dyn AudioDecoder>,
    track: u32,
    pub(crate) sample_rate: u32,
    samples: Vec<f32>,
}

impl Decoder {
    pub(crate) fn open(source: &Source) -> Result<Self, Error> {
        let input: Box<dyn MediaSource> = match source {
            // Opening a pipe would wait for ever.
            Source::File(path) if !path.metadata()?.is_file() => return Err(Error::Format),
            Source::File(path) => Box::new(File::open(path)?),
            Source::Bytes(bytes) => Box::new(Cursor::new(Arc::clone(bytes))),
        };
        let input = MediaSourceStream::new(input, Default::default());
        let reader = symphonia::default::get_probe().probe(
            &Default::default(),
            input,
            Default::default(),
            Default::default(),
        )?;
        let track = reader.default_track(TrackType::Audio).ok_or(Error::Format)?;
        let Some(CodecParameters::Audio(parameters)) = &track.codec_params else { return Err(Error::Format) };
        let sample_rate = checked_rate(parameters.sample_rate.unwrap_or(0))?;
        let channels = parameters.channels.as_ref().map_or(1, |channels| channels.count());
        if channels > MAX_CHANNELS {
            return Err(Error::Channels(channels));
        }
        let codec = symphonia::default::get_codecs().make_audio_decoder(parameters, &Default::default())?;
        Ok(Self { track: track.id, reader, codec, sample_rate, samples: Vec::new() })
    }

    /// The frames that the file really holds, whatever its header says. It decodes none of them.
    pub(crate) fn count_frames(mut self) -> Result<usize, Error> {
        let mut count = 0_usize;
        while let Some(packet) = self.next_packet()? {
            count = count.saturating_add(packet.dur.get() as usize);
        }
        Ok(count)
    }

    /// Adds the next packet's frames. Returns false at the end.
    pub(crate) fn read(&mut self, frames: &mut Vec<Frame>) -> Result<bool, Error> {
        let Some(packet) = self.next_packet()? else { return Ok(false) };
        let decoded = self.codec.decode(&packet)?;
        let channels = decoded.num_planes().max(1);
        decoded.copy_to_vec_interleaved(&mut self.samples);
        frames.extend(self.samples.chunks_exact(channels).map(stereo));
        Ok(true)
    }

    fn next_packet(&mut self) -> Result<Option<Packet>, Error> {
        loop {
            return match self.reader.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.track => continue,
                // Programs that write to a pipe cannot go back to put the length in the header.
                Err(Failure::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => Ok(None),
                // Of Ogg files that were joined end to end, the first is played.
                Err(Failure::ResetRequired) => Ok(None),
                packet => Ok(packet?),
            };
        }
    }
}

pub(crate) fn checked_rate(rate: u32) -> Result<u32, Error> {
    if (1000..=384_000).contains(&rate) { Ok(rate) } else { Err(Error::SampleRate(rate)) }
}

/// One sample that is not finite would silence the mixer's filters for good.
pub(crate) fn checked_sample(sample: f32) -> f32 {
    if sample.is_nan() { 0.0 } else { sample.clamp(-4.0, 4.0) }
}

/// Channels after the first two are shared between the ears.
fn stereo(samples: &[f32]) -> Frame {
    match *samples {
        [left, right, ref others @ ..] => {
            let shared = others.iter().sum::<f32>() * 0.5;
            Frame::new(checked_sample(left + shared), checked_sample(right + shared))
        }
        _ => Frame::from_mono(checked_sample(samples[0])),
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Unsupported(_) => Self::Format,
            Failure::IoError(error) if error.kind() != ErrorKind::UnexpectedEof => Self::Io(error),
            _ => Self::Damaged(failure.to_string()),
        }
    }
}

/// A long sound, as kira's decoding thread reads it. Whatever cannot be read by then is silence.
pub(crate) struct Stream {
    source: Source,
    sample_rate: u32,
    length: usize,
    is_mono: bool,
    /// It is opened at the first read, so that the game's thread touches no file.
    decoder: Option<Result<Decoder, Error>>,
}

impl Stream {
    pub(crate) fn new(source: Source, sample_rate: u32, length: usize, is_mono: bool) -> Self {
        Self { source, sample_rate, length, is_mono, decoder: None }
    }
}

impl kira::sound::streaming::Decoder for Stream {
    type Error = std::convert::Infallible;

    fn sample_rate(&self) -> u32 {
        self.sample_rate
    }

    fn num_frames(&self) -> usize {
        self.length
    }

    fn decode(&mut self) -> Result<Vec<Frame>, Self::Error> {
        let mut frames = Vec::new();
        let decoder = self.decoder.get_or_insert_with(|| Decoder::open(&self.source));
        if !decoder.as_mut().is_ok_and(|decoder| decoder.read(&mut frames).unwrap_or(false)) {
            frames.resize(SILENT_PACKET, Frame::ZERO);
        }
        if self.is_mono {
            frames.iter_mut().for_each(|frame| *frame = frame.as_mono());
        }
        Ok(frames)
    }

    /// kira decodes onward from wherever this lands. Going back to the very start keeps a loop exact to the sample.
    fn seek(&mut self, _: usize) -> Result<usize, Self::Error> {
        self.decoder = None;
        Ok(0)
    }
}
