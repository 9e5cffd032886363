//! Handing work to a software rasteriser in the middle of a frame.
//!
//! llvmpipe (Mesa 22.3) frees a finished batch's fence without taking its lock. If a rasterising thread
//! is paused while it signals that fence, it then writes to freed memory. So each fence is held here
//! until long after.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use glium::SyncFence;
use glium::backend::Context;

/// Twice the batches that llvmpipe can have in hand.
const FENCES_HELD: usize = 128;

/// Triangles are set up on the caller's thread, and the rasteriser's own stay idle until a flush.
/// Each flush costs them their caches, so they should not come too often.
pub(super) const TRIANGLES: usize = 2500;

#[derive(Default)]
pub(super) struct Flusher {
    fences: RefCell<VecDeque<SyncFence>>,
    /// Since the last flush.
    triangles: Cell<usize>,
}

impl Flusher {
    /// Counts triangles that are about to be drawn, after a flush if enough are waiting.
    pub(super) fn count(&self, gl: &Rc<Context>, triangles: usize) {
        if self.triangles.get() >= TRIANGLES {
            self.flush(gl);
        }
        self.triangles.update(|waiting| waiting + triangles);
    }

    pub(super) fn flush(&self, gl: &Rc<Context>) {
        self.triangles.set(0);
        let mut fences = self.fences.borrow_mut();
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
pub(super) fn spread_threads() {
    if cfg!(target_os = "linux") {
        std::thread::sleep(Duration::from_micros(700));
    }
}
