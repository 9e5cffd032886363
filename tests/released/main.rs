//! What was written against 0.1 keeps compiling, and what 0.1 stored keeps its meaning.
//!
//! Nothing in this folder may be changed to suit the engine. If it fails to compile or to pass, the release is broken.

#[allow(dead_code, reason = "it only has to compile")]
mod api;
#[allow(dead_code, reason = "they only have to compile")]
mod examples;
mod stored;
