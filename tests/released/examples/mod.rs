//! The examples of 0.1, exactly as they were released.

mod alignment;
mod craters;
mod endless;
mod heights;
mod macroquad;
mod minimal;
mod server;
mod tutorial;
