//! Values by key, each loaded once and dropped when unused and over budget.

use std::hash::Hash;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::task::Poll;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use crate::workers;

/// How long a request outlives its last poll, and a failure is remembered before another try.
const PATIENCE: Duration = Duration::from_secs(1);

/// The memory that a cached value holds.
pub trait Footprint {
    /// Heap size in bytes. It must not change while the value is cached.
    fn bytes(&self) -> usize;
}

/// How long a value that was asked for is still wanted.
#[derive(Clone, Copy)]
enum Interest {
    /// For [`PATIENCE`] from then.
    Polled(Instant),
    /// Until it is taken, by a caller who is waiting for several.
    Awaited,
}

impl Interest {
    fn has_lapsed(self) -> bool {
        matches!(self, Self::Polled(at) if at.elapsed() > PATIENCE)
    }

    fn renewed(self) -> Self {
        if let Self::Polled(_) = self { Self::Polled(Instant::now()) } else { self }
    }
}

enum Entry<V, E> {
    Queued {
        interest: Interest,
        rank: f32,
    },
    Loading,
    /// `unclaimed` keeps a polled value until its caller has had the chance to take it.
    Ready {
        value: Arc<V>,
        used: u64,
        unclaimed: Option<Interest>,
    },
    Failed {
        error: E,
        at: Instant,
    },
}

struct State<K, V, E> {
    entries: FxHashMap<K, Entry<V, E>>,
    bytes: usize,
    budget: usize,
    clock: u64,
}

struct Shared<K, V, E> {
    state: Mutex<State<K, V, E>>,
    loaded: Condvar,
}

/// A shared cache. Clones are handles to the same values.
///
/// The least recently used values are dropped once the budget is passed, except those that a
/// caller still holds: dropping them would free nothing. However many are held, a quarter of the budget
/// is left for the rest, or each would be loaded again at every use. A loader may wait on this cache or
/// another, so long as no value needs itself.
pub struct Cache<K, V, E>(Arc<Shared<K, V, E>>);

impl<K, V, E> Clone for Cache<K, V, E> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<K, V, E> Cache<K, V, E>
where
    K: Copy + Eq + Hash + Send + 'static,
    V: Footprint + Send + Sync + 'static,
    E: Clone + Send + 'static,
{
    /// An empty cache that keeps up to `budget` bytes.
    pub fn new(budget: usize) -> Self {
        let state = State { entries: FxHashMap::default(), bytes: 0, budget, clock: 0 };
        Self(Arc::new(Shared { state: Mutex::new(state), loaded: Condvar::new() }))
    }

    /// Bytes held now.
    pub fn bytes(&self) -> usize {
        self.lock().bytes
    }

    /// The budget, in bytes.
    pub fn budget(&self) -> usize {
        self.lock().budget
    }

    /// The value if it is there. Nothing is loaded or requested.
    pub fn peek(&self, key: K) -> Option<Arc<V>> {
        self.lock().take_outcome(key)?.ok()
    }

    /// Changes the budget, in bytes.
    pub fn set_budget(&self, budget: usize) {
        let mut state = self.lock();
        state.budget = budget;
        state.trim();
    }

    /// The value, loaded on this thread unless it is there or another thread has begun.
    pub fn get(&self, key: K, load: impl FnOnce() -> Result<Arc<V>, E>) -> Result<Arc<V>, E> {
        let mut state = self.lock();
        loop {
            if let Some(outcome) = state.take_outcome(key) {
                return outcome;
            }
            if !matches!(state.entries.get(&key), Some(Entry::Loading)) {
                // Taking over a queued job, rather than waiting for it, is what rules out deadlock.
                return self.load(state, key, None, load);
            }
            state = self.0.loaded.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
    }

    /// The value if it is there. If not, the job that `prepare` makes is queued, lowest `rank`
    /// first. A request that is not repeated within a second is dropped, and one that is repeated at under
    /// half its rank moves up.
    pub fn poll<Job>(&self, key: K, rank: f32, prepare: impl FnOnce() -> Job) -> Poll<Result<Arc<V>, E>>
    where
        Job: FnOnce() -> Result<Arc<V>, E> + Send + 'static,
    {
        let mut state = self.lock();
        if let Some(outcome) = state.take_outcome(key) {
            return Poll::Ready(outcome);
        }
        match state.entries.get_mut(&key) {
            Some(Entry::Loading) => {}
            Some(Entry::Queued { interest, rank: queued_at }) if rank >= *queued_at / 2.0 => {
                *interest = interest.renewed()
            }
            // Of two jobs for one key, the later to run finds nothing to do.
            _ => {
                state.entries.insert(key, Entry::Queued { interest: Interest::Polled(Instant::now()), rank });
                drop(state);
                let cache = self.clone();
                let job = prepare();
                workers::spawn(rank, move || cache.run_queued(key, job));
            }
        }
        Poll::Pending
    }

    /// Keeps a polled value wanted until the caller [gets](Self::get) it, however long that is.
    pub(crate) fn keep_wanted(&self, key: K) {
        if let Some(Entry::Queued { interest, .. } | Entry::Ready { unclaimed: Some(interest), .. }) =
            self.lock().entries.get_mut(&key)
        {
            *interest = Interest::Awaited;
        }
    }

    fn run_queued(&self, key: K, job: impl FnOnce() -> Result<Arc<V>, E>) {
        let mut state = self.lock();
        let Some(&Entry::Queued { interest, .. }) = state.entries.get(&key) else { return };
        if interest.has_lapsed() {
            state.entries.remove(&key);
        } else {
            // The outcome is stored for the next poll.
            let _ = self.load(state, key, Some(interest), job);
        }
    }

    fn load(
        &self,
        mut state: MutexGuard<'_, State<K, V, E>>,
        key: K,
        unclaimed: Option<Interest>,
        load: impl FnOnce() -> Result<Arc<V>, E>,
    ) -> Result<Arc<V>, E> {
        state.entries.insert(key, Entry::Loading);
        drop(state);
        let mut claim = Claim { shared: &self.0, key, entry: None };
        let outcome = load();
        claim.entry = Some(match &outcome {
            Ok(value) => {
                Entry::Ready { value: Arc::clone(value), used: 0, unclaimed: unclaimed.map(Interest::renewed) }
            }
            Err(error) => Entry::Failed { error: error.clone(), at: Instant::now() },
        });
        outcome
    }

    fn lock(&self) -> MutexGuard<'_, State<K, V, E>> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Stores a load's outcome and wakes those who wait for it, even if the loader panicked.
struct Claim<'a, K: Copy + Eq + Hash, V: Footprint, E: Clone> {
    shared: &'a Shared<K, V, E>,
    key: K,
    entry: Option<Entry<V, E>>,
}

impl<K: Copy + Eq + Hash, V: Footprint, E: Clone> Drop for Claim<'_, K, V, E> {
    fn drop(&mut self) {
        let mut state = self.shared.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.entries.remove(&self.key);
        if let Some(mut entry) = self.entry.take() {
            if let Entry::Ready { value, used, .. } = &mut entry {
                *used = state.clock;
                state.bytes += value.bytes();
            }
            state.entries.insert(self.key, entry);
            state.trim();
        }
        self.shared.loaded.notify_all();
    }
}

impl<K: Copy + Eq + Hash, V: Footprint, E: Clone> State<K, V, E> {
    fn take_outcome(&mut self, key: K) -> Option<Result<Arc<V>, E>> {
        self.clock += 1;
        match self.entries.get_mut(&key)? {
            Entry::Ready { value, used, unclaimed } => {
                (*used, *unclaimed) = (self.clock, None);
                Some(Ok(Arc::clone(value)))
            }
            Entry::Failed { error, at } if at.elapsed() < PATIENCE => Some(Err(error.clone())),
            _ => None,
        }
    }

    fn trim(&mut self) {
        if self.bytes <= self.budget {
            return;
        }
        let mut spare: Vec<(u64, K, usize)> = (self.entries.iter())
            .filter_map(|(key, entry)| match entry {
                Entry::Ready { value, used, unclaimed }
                    if Arc::strong_count(value) == 1 && unclaimed.is_none_or(Interest::has_lapsed) =>
                {
                    Some((*used, *key, value.bytes()))
                }
                _ => None,
            })
            .collect();
        spare.sort_unstable_by_key(|(used, ..)| *used);
        let held = self.bytes - spare.iter().map(|(.., bytes)| bytes).sum::<usize>();
        // Going a little under spares the next few loads this search.
        let target = (self.budget - self.budget / 16).max(held + self.budget / 4);
        for (_, key, bytes) in spare {
            if self.bytes <= target {
                break;
            }
            self.entries.remove(&key);
            self.bytes -= bytes;
        }
    }
}

impl<K, V, E> std::fmt::Debug for Cache<K, V, E> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Cache").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::thread;

    use super::*;

    #[derive(Debug, PartialEq)]
    struct Block(usize);

    impl Footprint for Block {
        fn bytes(&self) -> usize {
            self.0
        }
    }

    type Blocks = Cache<u32, Block, &'static str>;

    fn block(bytes: usize) -> Result<Arc<Block>, &'static str> {
        Ok(Arc::new(Block(bytes)))
    }

    #[test]
    fn many_threads_load_a_value_once() {
        let (cache, loads) = (Blocks::new(100), AtomicUsize::new(0));
        let load = || {
            loads.fetch_add(1, Ordering::Relaxed);
            thread::sleep(Duration::from_millis(20));
            block(1)
        };
        thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(|| cache.get(1, load)))));
        assert_eq!(loads.into_inner(), 1);
    }

    #[test]
    fn the_budget_drops_old_values_but_not_held_ones() {
        let cache = Blocks::new(100);
        let held = cache.get(0, || block(30));
        for key in 1..20 {
            cache.get(key, || block(30)).unwrap();
            assert!(cache.bytes() <= 100);
        }
        assert_eq!(cache.get(0, || Err("dropped")), held);
        assert!(cache.get(19, || Err("dropped")).is_ok());
        assert_eq!(cache.get(1, || Err("dropped")), Err("dropped"));
    }

    #[test]
    fn held_values_do_not_crowd_out_all_others() {
        let cache = Blocks::new(100);
        let _held = cache.get(0, || block(150));
        (1..10).for_each(|key| drop(cache.get(key, || block(10))));
        assert_eq!([cache.peek(8), cache.peek(5)], [block(10).ok(), None]);
    }

    #[test]
    fn polled_values_arrive_with_no_budget_even_when_loaders_wait_on_each_other() {
        let cache = Blocks::new(0);
        let mut missing: Vec<u32> = (0..40).collect();
        while !missing.is_empty() {
            missing.retain(|&key| {
                let cache_for_job = cache.clone();
                let job = move || if key == 39 { block(5) } else { cache_for_job.get(39, || block(5)) };
                cache.poll(key, key as f32, || job).map(|value| assert_eq!(value, block(5))).is_pending()
            });
            thread::yield_now();
        }
    }

    #[test]
    fn a_request_is_queued_again_only_when_it_becomes_much_more_urgent() {
        let cache = Blocks::new(100);
        let gate = Arc::new(Mutex::new(()));
        let shut = gate.lock().unwrap();
        // These keep every worker from the request under test.
        for key in 1..=workers::MAX_THREADS as u32 {
            let gate = Arc::clone(&gate);
            let _ = cache.poll(key, -1.0, || move || gate.lock().map_or(Err("poisoned"), |_| block(1)));
        }
        let mut queued_at = Vec::new();
        for rank in [100.0, 100.0, 60.0, 40.0, 30.0, 900.0] {
            let _ = cache.poll(0, rank, || {
                queued_at.push(rank);
                || block(1)
            });
        }
        drop(shut);
        assert_eq!(queued_at, [100.0, 40.0]);
    }

    #[test]
    fn an_old_request_is_dropped_unless_someone_waits_for_it() {
        let cache = Blocks::new(0);
        let long_ago = Interest::Polled(Instant::now() - 2 * PATIENCE);
        cache.lock().entries.extend([1, 2].map(|key| (key, Entry::Queued { interest: long_ago, rank: 0.0 })));
        cache.keep_wanted(2);
        (1..=2).for_each(|key| cache.run_queued(key, || block(5)));
        assert_eq!([cache.peek(1), cache.peek(2)], [None, block(5).ok()]);
    }

    #[test]
    fn a_panicking_loader_leaves_the_key_free() {
        let cache = Blocks::new(100);
        assert!(thread::scope(|scope| scope.spawn(|| cache.get(1, || panic!("loader"))).join()).is_err());
        assert_eq!(cache.get(1, || block(2)), block(2));
    }
}
