//! Sounds placed in 3D, music and volume groups.
