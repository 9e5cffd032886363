//! A cache that loads on worker threads, most urgent first, within a memory budget.
//!
//! Tiles, meshes and forests all stream through [`Cache`]. A caller either waits for a value with
//! [`Cache::get`], or asks for it every frame with [`Cache::poll`] until it is there.
//!
//! ```
//! use std::sync::Arc;
//! use upland_stream::{Cache, Footprint};
//!
//! struct Page(Vec<u8>);
//! impl Footprint for Page {
//!     fn bytes(&self) -> usize {
//!         self.0.len()
//!     }
//! }
//!
//! let cache = Cache::<u32, Page, String>::new(1 << 20);
//! let page = cache.get(7, || Ok(Arc::new(Page(vec![0; 4096])))).unwrap();
//! assert_eq!(cache.bytes(), page.bytes());
//! ```

mod cache;
mod requests;
mod workers;

pub use cache::{Cache, Footprint};
pub use requests::Requests;
