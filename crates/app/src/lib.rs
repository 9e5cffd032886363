//! The Upland engine in one crate: window, input, cameras and looks.
