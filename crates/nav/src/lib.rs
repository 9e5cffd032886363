//! Routes and sight lines straight from a heightfield.
