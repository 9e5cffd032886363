//! Dresses a world as a scene: the classic, plain and rich looks.
