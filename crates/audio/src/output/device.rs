//! The system's default sound device, which may come, go or change at any time.
//!
//! kira's own backend needs a device at the start, takes only those that play floats, and panics if a new one fails.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Once, Weak};
use std::time::Duration;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{Device, DeviceId, ErrorKind, FromSample, I24, SampleFormat, SizedSample, Stream, StreamConfig};

use super::{Mixer, SILENT_RATE};

const CHECK_INTERVAL: Duration = Duration::from_secs(1);
const RETRY_INTERVAL: Duration = Duration::from_millis(50);

/// Frames that are mixed at a time, before they are turned into the device's format.
const BLOCK: usize = 512;

/// Plays the mix whenever there is a device, on a thread that ends once the mixer is dropped.
pub(super) fn keep_playing(mixer: Weak<Mixer>) {
    let watch = move || {
        let mut connection: Option<Connection> = None;
        while let Some(mixer) = mixer.upgrade() {
            hush_alsa();
            let device = cpal::default_host().default_output_device();
            // One that has just failed gets a rest before it is tried again.
            let has_failed = connection.take_if(|connection| connection.has_failed.load(Ordering::Relaxed)).is_some();
            connection.take_if(|connection| connection.device != device.as_ref().and_then(|device| device.id().ok()));
            if connection.is_none() && !has_failed {
                connection = device.and_then(|device| Connection::open(&device, &mixer));
            }
            if connection.is_none() {
                mixer.set_device_rate(None);
            }
            drop(mixer);
            std::thread::sleep(CHECK_INTERVAL);
        }
    };
    // Without the thread there is only no sound.
    _ = std::thread::Builder::new().name("upland-audio".into()).spawn(watch);
}

/// ALSA would print a screenful each time that it finds no card, and a line for each write to one that has gone. This
/// holds for the calling thread, and calling it again drops what has been gathered.
fn hush_alsa() {
    #[cfg(target_os = "linux")]
    drop(alsa::Output::local_error_handler());
}

impl Mixer {
    fn set_device_rate(&self, sample_rate: Option<u32>) {
        self.has_device.store(sample_rate.is_some(), Ordering::Relaxed);
        self.lock().iter_mut().for_each(|renderer| renderer.on_change_sample_rate(sample_rate.unwrap_or(SILENT_RATE)));
    }
}

struct Connection {
    _stream: Stream,
    device: Option<DeviceId>,
    has_failed: Arc<AtomicBool>,
}

impl Connection {
    fn open(device: &Device, mixer: &Arc<Mixer>) -> Option<Self> {
        let offer = device.default_output_config().ok()?;
        let config = offer.config();
        if config.channels == 0 || config.sample_rate < SILENT_RATE {
            return None;
        }
        let build = match offer.sample_format() {
            SampleFormat::U8 => stream::<u8>,
            SampleFormat::U16 => stream::<u16>,
            SampleFormat::I16 => stream::<i16>,
            SampleFormat::I24 => stream::<I24>,
            SampleFormat::I32 => stream::<i32>,
            _ => stream::<f32>,
        };
        let has_failed = Arc::new(AtomicBool::new(false));
        mixer.set_device_rate(Some(config.sample_rate));
        let stream = build(device, config, Arc::downgrade(mixer), Arc::clone(&has_failed)).ok()?;
        stream.play().ok()?;
        Some(Self { _stream: stream, device: device.id().ok(), has_failed })
    }
}

fn stream<T: SizedSample + FromSample<f32>>(
    device: &Device,
    config: StreamConfig,
    mixer: Weak<Mixer>,
    has_failed: Arc<AtomicBool>,
) -> Result<Stream, cpal::Error> {
    let mut block = vec![0.0; BLOCK * usize::from(config.channels)];
    let first_call = Once::new();
    let fill = move |samples: &mut [T], _: &_| {
        first_call.call_once(hush_alsa);
        let Some(mixer) = mixer.upgrade() else { return samples.fill(T::EQUILIBRIUM) };
        for samples in samples.chunks_mut(block.len()) {
            mixer.mix(&mut block[..samples.len()], config.channels);
            samples.iter_mut().zip(&block).for_each(|(sample, &mixed)| *sample = T::from_sample(mixed));
        }
    };
    let note = move |error: cpal::Error| {
        if !matches!(error.kind(), ErrorKind::Xrun | ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied) {
            has_failed.store(true, Ordering::Relaxed);
            // cpal tries again at once, which would take a whole core until the stream is dropped.
            std::thread::sleep(RETRY_INTERVAL);
        }
    };
    device.build_output_stream(config, fill, note, None)
}
