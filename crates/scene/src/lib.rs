//! A scene graph with M3G's alignment and appearances, terrain and forests.
