//! Handing work to a software rasteriser in the middle of a frame.
//!
//! llvmpipe (Mesa 22.3) frees a finished batch's fence without taking its lock. If a rasterising thread
//! is paused while it signals that fence, it then writes to freed memory. So each fence is held here
//! until long after.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use glium::SyncFence;
use glium::backend::Context;

/// Twice the batches that llvmpipe can have in hand.
const FENCES_HELD: usize = 128;

#[derive(Default)]
pub(crate) struct Flusher(RefCell<VecDeque<SyncFence>>);

impl Flusher {
    pub(crate) fn flush(&self, gl: &Rc<Context>) {
        let mut fences = self.0.borrow_mut();
        fences.truncate(FENCES_HELD - 1);
        if let Ok(fence) = SyncFence::new(gl) {
            fences.push_front(fence);
        }
        gl.flush();
        // Its threads all wait for the last to wake, and that one may be queued behind this.
        std::thread::yield_now();
    }
}

/// Threads that were woken while the caller ran may be queued on one core. Linux moves one when another
/// core falls idle, unless it ran in the last half millisecond. So the caller's core falls idle twice.
pub(crate) fn spread_threads() {
    if cfg!(target_os = "linux") {
        std::thread::sleep(Duration::from_micros(700));
    }
}
