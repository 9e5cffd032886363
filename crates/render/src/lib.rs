//! Draws an Upland scene through glium, to a window or offscreen.
