//! The process's loading threads.
//!
//! Jobs may block on a disk, a network or each other, which a work-stealing pool must not do.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, Once, PoisonError};
use std::thread;

pub(crate) const MAX_THREADS: usize = 8;

struct Job {
    rank: f32,
    run: Box<dyn FnOnce() + Send>,
}

impl Ord for Job {
    fn cmp(&self, other: &Self) -> Ordering {
        other.rank.total_cmp(&self.rank)
    }
}

impl PartialOrd for Job {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Job {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Job {}

static QUEUE: Mutex<BinaryHeap<Job>> = Mutex::new(BinaryHeap::new());
static QUEUED: Condvar = Condvar::new();

/// Runs `job` on a worker, after every waiting job of lower rank.
pub(crate) fn spawn(rank: f32, job: impl FnOnce() + Send + 'static) {
    static START: Once = Once::new();
    START.call_once(|| {
        let cores = thread::available_parallelism().map_or(2, usize::from);
        // One core is left to whoever asked, who is drawing or loading too.
        for _ in 0..(cores - 1).clamp(1, MAX_THREADS) {
            // Without threads, `Cache::get` still loads on the caller's.
            let _ = thread::Builder::new().name("upland-loader".into()).spawn(work);
        }
    });
    QUEUE.lock().unwrap_or_else(PoisonError::into_inner).push(Job { rank, run: Box::new(job) });
    QUEUED.notify_one();
}

fn work() {
    loop {
        let queue = QUEUE.lock().unwrap_or_else(PoisonError::into_inner);
        let job = QUEUED.wait_while(queue, |queue| queue.is_empty()).unwrap_or_else(PoisonError::into_inner).pop();
        if let Some(job) = job {
            // A loader that panics is run again by whoever waits for it, and panics there.
            let _ = catch_unwind(AssertUnwindSafe(job.run));
        }
    }
}
