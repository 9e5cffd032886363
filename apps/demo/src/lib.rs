//! Walk in any heightmap or elevation survey.
