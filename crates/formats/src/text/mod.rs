//! Text as people save it: `fields` finds its lines, fields and numbers, and `table` its named columns.

pub(crate) mod fields;
pub(crate) mod table;
