//! Where the mix goes: to a [device], into a buffer, or nowhere.

#[cfg(any(feature = "device", windows, target_os = "macos"))]
mod device;

use std::convert::Infallible;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use kira::backend::{Backend, Renderer};

/// Hertz at which what nobody hears is mixed, so that it costs next to nothing.
const SILENT_RATE: u32 = 4000;

/// Seconds that one call may skip.
const LONGEST_SKIP: f64 = 10.0;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Destination {
    Device,
    Buffer { sample_rate: u32 },
    Nowhere,
}

pub(crate) struct Output {
    destination: Destination,
    mixer: Arc<Mixer>,
    /// The part of a frame that has passed in silence, but is not yet mixed.
    owed_frames: f64,
}

/// Its lock is all but never contended: the device takes it while there is one, and the game while there is not.
#[derive(Default)]
struct Mixer {
    renderer: Mutex<Option<Renderer>>,
    has_device: AtomicBool,
}

impl Mixer {
    fn lock(&self) -> MutexGuard<'_, Option<Renderer>> {
        self.renderer.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The samples of each frame lie together.
    fn mix(&self, samples: &mut [f32], channels: u16) {
        if let Some(renderer) = &mut *self.lock() {
            renderer.on_start_processing();
            renderer.process(samples, channels);
        }
    }
}

impl Backend for Output {
    type Settings = Destination;
    type Error = Infallible;

    fn setup(destination: Destination, _: usize) -> Result<(Self, u32), Infallible> {
        let sample_rate = if let Destination::Buffer { sample_rate } = destination { sample_rate } else { SILENT_RATE };
        Ok((Self { destination, mixer: Arc::default(), owed_frames: 0.0 }, sample_rate))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), Infallible> {
        *self.mixer.lock() = Some(renderer);
        #[cfg(any(feature = "device", windows, target_os = "macos"))]
        if self.destination == Destination::Device {
            device::keep_playing(Arc::downgrade(&self.mixer));
        }
        Ok(())
    }
}

impl Output {
    pub(crate) fn is_heard(&self) -> bool {
        self.is_buffered() || self.mixer.has_device.load(Ordering::Relaxed)
    }

    fn is_buffered(&self) -> bool {
        matches!(self.destination, Destination::Buffer { .. })
    }

    pub(crate) fn mix(&self, stereo: &mut [f32]) {
        if self.is_buffered() { self.mixer.mix(stereo, 2) } else { stereo.fill(0.0) }
    }

    pub(crate) fn pass_time(&mut self, seconds: f64) {
        if self.is_heard() {
            return;
        }
        self.owed_frames += if seconds > 0.0 { seconds.min(LONGEST_SKIP) * f64::from(SILENT_RATE) } else { 0.0 };
        let mut unheard = [0.0; 256];
        while self.owed_frames >= 1.0 {
            let count = (self.owed_frames as usize).min(unheard.len());
            self.mixer.mix(&mut unheard[..count], 1);
            self.owed_frames -= count as f64;
        }
    }
}
