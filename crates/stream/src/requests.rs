//! What one pass over several caches found, and what it lacked.

use std::any::Any;
use std::hash::Hash;
use std::sync::Arc;
use std::task::Poll;

use crate::{Cache, Footprint};

type Held = Arc<dyn Any + Send + Sync>;

/// A value that has been queued, in a cache of any type.
trait Missing: Send + Sync {
    fn keep_wanted(&self);

    /// A failure stays in the cache, where the next pass finds it.
    fn load(self: Box<Self>) -> Option<Held>;
}

struct Queued<K, V, E, Job> {
    cache: Cache<K, V, E>,
    key: K,
    job: Job,
}

impl<K, V, E, Job> Missing for Queued<K, V, E, Job>
where
    K: Copy + Eq + Hash + Send + Sync + 'static,
    V: Footprint + Send + Sync + 'static,
    E: Clone + Send + 'static,
    Job: FnOnce() -> Result<Arc<V>, E> + Send + Sync,
{
    fn keep_wanted(&self) {
        self.cache.keep_wanted(self.key);
    }

    fn load(self: Box<Self>) -> Option<Held> {
        self.cache.get(self.key, self.job).ok().map(|value| value as Held)
    }
}

/// The values that one frame asks for, from any number of caches.
///
/// Everything found stays loaded until the frame after next, whatever the budgets. So a pass that
/// is repeated, with a [`wait`](Self::wait) between, always ends up complete.
#[derive(Default)]
pub struct Requests {
    missing: Vec<Box<dyn Missing>>,
    held: Vec<Held>,
    held_before: Vec<Held>,
    bytes: usize,
}

impl Requests {
    /// Starts a new frame.
    pub fn begin(&mut self) {
        std::mem::swap(&mut self.held, &mut self.held_before);
        self.held.clear();
        self.missing.clear();
        self.bytes = 0;
    }

    /// The value if it is loaded. If not, the job that `prepare` makes is queued, lowest `rank` first.
    pub fn fetch<K, V, E, Job>(
        &mut self,
        cache: &Cache<K, V, E>,
        key: K,
        rank: f32,
        prepare: impl Fn() -> Job,
    ) -> Result<Option<Arc<V>>, E>
    where
        K: Copy + Eq + Hash + Send + Sync + 'static,
        V: Footprint + Send + Sync + 'static,
        E: Clone + Send + 'static,
        Job: FnOnce() -> Result<Arc<V>, E> + Send + Sync + 'static,
    {
        let Poll::Ready(value) = cache.poll(key, rank, &prepare) else {
            self.missing.push(Box::new(Queued { cache: cache.clone(), key, job: prepare() }));
            return Ok(None);
        };
        let value = value?;
        self.bytes += value.bytes();
        self.held.push(Arc::clone(&value) as Held);
        Ok(Some(value))
    }

    /// How many values this pass has lacked.
    pub fn missing(&self) -> usize {
        self.missing.len()
    }

    /// Bytes of the values that this pass has found, counted each time that one was asked for.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Loads what is missing, side by side with the workers, and starts another pass of the same
    /// frame. Returns false, and does nothing, if the pass was complete.
    pub fn wait(&mut self) -> bool {
        if self.missing.is_empty() {
            return false;
        }
        self.missing.iter().for_each(|missing| missing.keep_wanted());
        // Workers begin at the other end.
        self.held.extend(self.missing.drain(..).rev().filter_map(Missing::load));
        self.bytes = 0;
        true
    }
}

impl std::fmt::Debug for Requests {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Requests").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Number(u32);

    impl Footprint for Number {
        fn bytes(&self) -> usize {
            100
        }
    }

    #[test]
    fn a_chain_of_values_completes_with_no_budget() {
        let (cache, mut requests) = (Cache::<u32, Number, ()>::new(0), Requests::default());
        loop {
            let mut key = 0;
            while key < 20 {
                let job = || move || Ok(Arc::new(Number(key + 1)));
                let Some(next) = requests.fetch(&cache, key, 0.0, job).unwrap() else { break };
                key = next.0;
            }
            if !requests.wait() {
                assert_eq!((key, requests.bytes()), (20, 2000));
                break;
            }
        }
    }
}
