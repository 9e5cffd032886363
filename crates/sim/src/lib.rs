//! A running Upland world with no window: fixed step, actors, input and replay.
