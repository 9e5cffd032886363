//! What can go wrong.

/// A picture that cannot be drawn.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("OpenGL is not available ({0}): install a graphics driver, or on Debian libegl1 and libgl1-mesa-dri")]
    NoOpenGl(String),
    #[error("OpenGL 3.3 is needed, but the driver offers less ({0}): update it, or use Mesa's software one")]
    OldOpenGl(String),
    #[error("a picture of {width} x {height} pixels cannot be drawn: each side takes 1 to {limit}")]
    Size { width: u32, height: u32, limit: u32 },
    #[error("the graphics driver failed: {0}")]
    Driver(String),
    #[error("the material {name:?}{}: {message}", line.map(|line| format!(", line {line}")).unwrap_or_default())]
    #[non_exhaustive]
    Material { name: String, line: Option<usize>, message: String },
}

/// Keeps glium's error types out of ours.
pub(crate) trait OrDriver<T> {
    fn or_driver(self) -> Result<T, Error>;
}

impl<T, E: std::fmt::Display> OrDriver<T> for Result<T, E> {
    fn or_driver(self) -> Result<T, Error> {
        self.map_err(|error| Error::Driver(error.to_string()))
    }
}
